"""Protect the groups of `report.split_by` that are too small for a report of their own."""

import numpy as np

from stagewise.analysis.tracking.breakdowns import encode_groups, has_breakdown, list_groups
from stagewise.arrays import FloatArray
from stagewise.limits import get_max_difference
from stagewise.preprocessing.wave import Wave
from stagewise.survey.respondents import Respondents
from stagewise.survey.tabulation import estimate_group_shares


def compute_audit_counts(
    whole_wave: Wave, respondents: Respondents, split_by: str | None
) -> FloatArray:
    """Return the number of respondents that the differencing audit sees in each of their rows.

    The audit lets no difference isolate a few respondents. A reader who has every group's report
    can subtract them all from the whole, so the rest of `whole_wave` counts as a few whenever it is
    under the minimum base. Failing that, its suppressed groups do.
    """
    counts, minimum_base = respondents.design.count.astype(np.float64), respondents.minimum_base
    if not (split_by and has_breakdown(whole_wave, split_by)):
        return counts
    wave, groups = respondents.wave, list_groups(whole_wave, split_by)
    has_answer = whole_wave.get_level_codes(wave.outcome) >= 0
    codes = encode_groups(whole_wave, split_by, groups)[has_answer]
    shares = estimate_group_shares(wave, wave.outcome, codes, len(groups), respondents.design)
    is_suppressed = np.append(shares.is_below(minimum_base), False)[codes]
    for is_protected in (is_suppressed | (codes < 0), is_suppressed):
        if 0 < (size := counts @ is_protected) < minimum_base:
            factor = min(1, get_max_difference(minimum_base) / size)
            return np.where(is_protected, factor * counts, counts)
    return counts
