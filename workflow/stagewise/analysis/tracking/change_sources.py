"""Where a change took place: each group's part in it, by place and by each breakdown.

A group's part is its term of Kitagawa's rate effect: its mean size times its own change. The parts
add up to the whole change, less what a different mix of the groups explains.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stagewise.analysis.statistics import Statistic
from stagewise.analysis.trends.history import SamplePair, WaveHistory
from stagewise.arrays import IndexArray, divide_or_nan, sum_by_code
from stagewise.geography.countries import get_country_name
from stagewise.limits import get_max_difference
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind
from stagewise.survey.estimators import ALPHA

# A group that accounts for less than this is not where the change happened.
_MIN_LEADING_SHARE = 0.25


class _Partition(NamedTuple):
    breakdown: str
    names: Sequence[str]
    codes: list[IndexArray]  # for each of the two waves
    is_split: bool  # whether it is that of `report.split_by`


def build_change_sources_table(
    history: WaveHistory,
    statistics: Iterable[Statistic],
    breakdowns: Sequence[str],
    split_by: str | None,
) -> pd.DataFrame:
    """Return the groups' parts in the changes of `statistics`, which must all be significant."""
    rows = []
    for statistic in statistics:
        if pair := history.find_previous(statistic.variable):
            rows += _locate_change(pair, statistic, breakdowns, split_by)
    return pd.DataFrame(rows)


def _locate_change(
    pair: SamplePair, statistic: Statistic, breakdowns: Sequence[str], split_by: str | None
) -> list[Row]:
    """Tabulate all groups. The largest part among those that stand out is `leading`.

    A group stands out if its change exceeds everyone else's, with Bonferroni's correction.
    """
    total_change = pair.estimate_mean_changes(statistic)[0].difference.value
    others = [name for name in breakdowns if name != statistic.variable]
    rows: list[Row] = [
        row | statistic._asdict() | {"previous": pair.earlier.wave.name, "leading": False}
        for partition in _list_partitions(pair, others, split_by)
        for row in _compare_groups(pair, statistic, partition, total_change)
    ]
    candidates = [row for row in rows if row["p_value"] * len(rows) < ALPHA]
    if candidates:
        max(candidates, key=lambda row: row["share_of_change"] - row["size"])["leading"] = True
    return rows


def _list_partitions(
    pair: SamplePair, breakdowns: Iterable[str], split_by: str | None
) -> Iterator[_Partition]:
    """Yield the countries, or a single country's regions, then the breakdowns of both waves."""
    earlier, later = pair.waves
    kind = AreaKind.COUNTRY if pair.common_country_count > 1 else AreaKind.REGION
    if kind in earlier.design and kind in later.design:
        areas = pd.Index(sorted(later.design[kind].dropna().unique()))
        names = [later.region_names.get(code) or get_country_name(code) for code in areas]
        yield _Partition(
            "",
            names,
            [areas.get_indexer(pd.Index(w.design[kind])) for w in pair.waves],
            kind == split_by,
        )
    for name in breakdowns:
        if name in earlier.variables and name in later.variables:
            codes = [wave.get_level_codes(name) for wave in pair.waves]
            yield _Partition(name, later.variables[name].levels, codes, name == split_by)


def _pool_remainder(pair: SamplePair, statistic: Statistic, partition: _Partition) -> _Partition:
    """Count the respondents without a published group with the heaviest one, if they are a few.

    Disclosure control pools their answers there, which that group's exact change would undo. For
    the split, it does so whenever they are under the minimum base.
    """
    minimum_base = pair.minimum_base
    max_remainder = minimum_base - 1 if partition.is_split else get_max_difference(minimum_base)
    pooled_codes, designs = [], pair.get_designs(like_for_like=True)
    for wave, design, codes in zip(pair.waves, designs, partition.codes, strict=True):
        is_scored = ~np.isnan(statistic.score_rows(wave)) & (design.count > 0)
        weights, squared_weights = (
            sum_by_code(codes + 1, values * is_scored, len(partition.names) + 1)[1:]
            for values in (design.total_weight, design.total_squared_weight)
        )
        is_shown = divide_or_nan(weights**2, squared_weights) >= minimum_base - 1e-9
        is_remainder = is_scored & ~np.append(is_shown, False)[codes]
        if is_shown.any() and design.count @ is_remainder <= max_remainder:
            pooled_codes.append(np.where(is_remainder, (weights * is_shown).argmax(), codes))
        else:
            pooled_codes.append(codes)
    return partition._replace(codes=pooled_codes)


def _compare_groups(
    pair: SamplePair, statistic: Statistic, partition: _Partition, total_change: float
) -> Iterator[Row]:
    """Yield each group that reaches the minimum base. Only a large part is tested."""
    partition = _pool_remainder(pair, statistic, partition)
    changes = pair.estimate_mean_changes(statistic, partition.codes, len(partition.names))
    for index, (name, group) in enumerate(zip(partition.names, changes, strict=True)):
        if np.isnan(share := group.size * group.difference.value / total_change):
            continue
        other_change = p_value = np.nan
        if share >= max(_MIN_LEADING_SHARE, group.size):
            others = [np.where(codes == index, -1, 0) for codes in partition.codes]
            (rest,) = pair.estimate_mean_changes(statistic, others)
            other_change = rest.difference.value
            p_value = group.difference.subtract(rest.difference).compute_p_value()
        yield {
            "breakdown": partition.breakdown,
            "group": name,
            "size": group.size,
            "change": group.difference.value,
            "other_change": other_change,
            "share_of_change": share,
            "p_value": p_value,
        }
