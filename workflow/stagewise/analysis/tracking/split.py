"""The groups of `report.split_by` that get a report of their own."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from stagewise.analysis.tracking.breakdowns import encode_groups, list_groups
from stagewise.errors import InputError
from stagewise.limits import MAX_LEVELS
from stagewise.preprocessing.wave import Wave
from stagewise.survey.respondents import Respondents
from stagewise.survey.tabulation import estimate_group_shares


class Split(NamedTuple):
    """`omitted_count` groups have respondents, but are under the minimum base."""

    groups: list[str]
    omitted_count: int

    def describe_omissions(self) -> list[str]:
        """Return a message that counts the omitted groups without naming them, if there are any."""
        total = len(self.groups) + self.omitted_count
        message = (
            f"report.split_by: no report for {self.omitted_count} of the {total} groups, whose "
            "base is under `report.minimum_base`."
        )
        return [message] if self.omitted_count else []


def find_split(wave: Wave, split_by: str, minimum_base: int) -> Split:
    """Return the groups that reach `minimum_base` among those who answered `wave.outcome`.

    Raise `InputError` if there is nothing to compare, or if the groups are too many.
    """
    sample = wave.select_rows(wave.get_level_codes(wave.outcome) >= 0)
    groups, design = list_groups(sample, split_by), Respondents(sample, minimum_base).design
    codes = encode_groups(sample, split_by, groups)
    shares = estimate_group_shares(sample, wave.outcome, codes, len(groups), design)
    reported = list(compress(groups, ~shares.is_below(minimum_base)))
    group_count = np.count_nonzero(shares.base)
    subject = f"report.split_by: in wave {wave.name}, '{split_by}' has"
    if group_count < 2:
        raise InputError(f"{subject} fewer than 2 groups. Remove the key, or name a variable.")
    if not reported:
        raise InputError(
            f"{subject} no group that reaches the minimum base of {minimum_base}. Name a variable "
            "with larger groups."
        )
    if len(reported) > MAX_LEVELS:
        raise InputError(
            f"{subject} {len(reported)} groups, and the limit is {MAX_LEVELS}. Name a variable "
            "whose `levels` combine them."
        )
    return Split(reported, int(group_count) - len(reported))
