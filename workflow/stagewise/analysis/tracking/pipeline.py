"""The tables that track every question over the waves."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from stagewise.analysis.highlights import select_largest_changes
from stagewise.analysis.statistics import HeadlineLevels, Statistic, list_statistics
from stagewise.analysis.tracking.breakdowns import add_split
from stagewise.analysis.tracking.change_sources import build_change_sources_table
from stagewise.analysis.tracking.crosstabs import build_crosstabs_table
from stagewise.analysis.tracking.measures import build_measures_table, build_mentions_table
from stagewise.analysis.trends.history import WaveHistory, iterate_histories
from stagewise.analysis.trends.share_changes import build_waves_table
from stagewise.preprocessing.wave import Wave
from stagewise.schemas import TABLES
from stagewise.schemas.values import Measure


def track_answers(
    waves: Iterable[Wave],
    outcomes: HeadlineLevels,
    breakdowns: Sequence[str],
    minimum_base: int,
    split_by: str | None = None,
    reported_waves: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """Return the `ANSWER_TABLES` of `waves`, which come oldest first.

    `split_by` is one more breakdown of `crosstabs`. In the `reported_waves`, its groups are
    compared with the whole sample.
    """
    parts, tabulated = defaultdict(list), add_split(breakdowns, split_by)
    for history in iterate_histories(waves, outcomes, tabulated, minimum_base):
        statistics = _list_wave_statistics(history.wave, outcomes)
        compared = split_by if history.wave.name in reported_waves else None
        tables = _build_tables(history, statistics, outcomes, breakdowns, split_by) | {
            "crosstabs": build_crosstabs_table(history, statistics, tabulated, outcomes, compared)
        }
        for name, table in tables.items():
            parts[name].append(TABLES[name].conform(table, history.wave.name))
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _list_questions(wave: Wave, outcomes: HeadlineLevels) -> list[str]:
    return [name for name in dict.fromkeys([*outcomes, *wave.variables]) if name in wave.variables]


def _list_wave_statistics(wave: Wave, outcomes: HeadlineLevels) -> list[Statistic]:
    variables = (wave.variables[name] for name in _list_questions(wave, outcomes))
    return [item for variable in variables for item in list_statistics(variable, outcomes)]


def _build_tables(
    history: WaveHistory,
    statistics: Sequence[Statistic],
    outcomes: HeadlineLevels,
    breakdowns: Sequence[str],
    split_by: str | None,
) -> dict[str, pd.DataFrame]:
    names = _list_questions(history.wave, outcomes)
    levels = build_waves_table(history, outcomes)
    measures = build_measures_table(history, statistics, outcomes)
    outcome_levels = levels[levels["notable"] & levels["variable"].isin(outcomes)]
    moved_levels = pd.concat([outcome_levels, select_largest_changes(levels, names)])
    moved = [
        *(
            item
            for item, has_moved in zip(statistics, measures["notable"], strict=True)
            if has_moved
        ),
        *(
            Statistic(name, Measure.LEVEL, level)
            for name, level in moved_levels[["variable", "level"]].to_numpy()
        ),
    ]
    return {
        "waves": levels,
        "measures": measures,
        "change_sources": build_change_sources_table(
            history, dict.fromkeys(moved), breakdowns, split_by
        ),
        "mentions": build_mentions_table(history),
    }
