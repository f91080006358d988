"""Each measure by each breakdown, with tests between the groups and against the previous wave."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from stagewise.analysis.statistics import Statistic
from stagewise.analysis.tracking.breakdowns import encode_groups, has_breakdown, list_groups
from stagewise.analysis.tracking.estimates import tabulate_change, tabulate_means
from stagewise.analysis.trends.history import WaveHistory
from stagewise.analysis.trends.share_changes import find_notable_rows
from stagewise.analysis.trends.wave_pair import Change
from stagewise.arrays import BoolArray, FloatArray
from stagewise.name_lists import join_names
from stagewise.schemas.table import Row
from stagewise.survey.design import SurveyDesign
from stagewise.survey.means import MeanEstimates, estimate_means


def build_crosstabs_table(
    history: WaveHistory,
    statistics: Sequence[Statistic],
    breakdowns: Iterable[str],
    outcomes: Collection[str],
    split_by: str | None,
) -> pd.DataFrame:
    """Return a row for each of `statistics` in each group of the `breakdowns` that the wave has.

    The groups of `split_by`, one of the `breakdowns`, are also compared with the whole sample.
    """
    table = pd.DataFrame(
        row
        for breakdown in breakdowns
        if has_breakdown(history.wave, breakdown)
        for statistic in statistics
        if statistic.variable != breakdown
        for row in _tabulate_groups(history, statistic, breakdown, breakdown == split_by)
    )
    return table if table.empty else adjust_tests(table.assign(wave=history.wave.name), outcomes)


def adjust_tests(table: pd.DataFrame, outcomes: Collection[str]) -> pd.DataFrame:
    """Set `notable`, `above_whole` and `below_whole` by Holm's correction of the p-values.

    A change's family is the breakdown's groups. A difference's family is the group's questions
    with the same measure, except that each of the `outcomes` was chosen in advance.
    """
    keys = [table[column] for column in ("wave", "breakdown", "measure")]
    own_family = table["variable"].where(table["variable"].isin(outcomes), "")
    differs = find_notable_rows(table["difference_p_value"], [*keys, table["group"], own_family])
    return table.assign(
        notable=find_notable_rows(table["p_value"], [*keys, table["variable"]]),
        above_whole=differs & (table["difference"] > 0),
        below_whole=differs & (table["difference"] < 0),
    )


def list_lower_groups(
    means: MeanEstimates, groups: Sequence[str], is_compared: BoolArray
) -> list[str]:
    """Return the column `higher_than`, from tests among the `groups` in `is_compared`."""
    return [join_names(compress(groups, row)) for row in means.compare_groups(is_compared)]


def _tabulate_groups(
    history: WaveHistory, statistic: Statistic, breakdown: str, is_split: bool
) -> Iterator[Row]:
    sample, groups = history.get_sample(statistic.variable), list_groups(history.wave, breakdown)
    scores, codes = statistic.score_rows(sample.wave), encode_groups(sample.wave, breakdown, groups)
    design, minimum_base = sample.weighting.design, history.minimum_base
    means = estimate_means(scores, statistic.is_share, design, codes, len(groups))
    lower_groups = list_lower_groups(means, groups, ~means.domains.is_below(minimum_base))
    changes, previous = [Change()] * len(groups), ""
    if pair := history.find_previous((statistic.variable, "by", breakdown)):
        pair_codes = [encode_groups(wave, breakdown, groups) for wave in pair.waves]
        changes = pair.estimate_mean_changes(statistic, pair_codes, len(groups))
        previous = pair.earlier.wave.name
    rows = tabulate_means(means, minimum_base)
    for index, (row, estimate) in enumerate(zip(rows, means.estimates, strict=True)):
        if not row["hidden"] and is_split:
            row |= _compare_with_rest(scores, statistic, design, codes == index, minimum_base)
        if not row["hidden"] and means.domains.df[index]:
            row |= {"standard_error": estimate.standard_error, "df": estimate.df}
        yield {
            **dict.fromkeys(["standard_error", "df", "difference", "difference_p_value"], np.nan),
            **statistic._asdict(),
            **row,
            **tabulate_change(changes[index]),
            "breakdown": breakdown,
            "group": groups[index],
            "higher_than": lower_groups[index],
            "previous": previous,
        }


def _compare_with_rest(
    scores: FloatArray,
    statistic: Statistic,
    design: SurveyDesign,
    is_member: BoolArray,
    minimum_base: int,
) -> Row:
    """Return a group's difference from the whole sample, and the test of it against the rest.

    The group is part of the whole, so the two differ exactly if the group and the rest do. There
    is no test if the rest is under `minimum_base`.
    """
    means = estimate_means(scores, statistic.is_share, design, is_member.astype(np.intp), 2)
    whole_mean = np.average(means.scores, weights=means.domains.design.total_weight)
    is_tested = not means.domains.is_below(minimum_base).any()
    p_value = means.estimate_difference(1, 0).compute_p_value() if is_tested else np.nan
    return {"difference": means.values[1] - whole_mean, "difference_p_value": p_value}
