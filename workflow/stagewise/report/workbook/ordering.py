"""The order of a sheet's rows: the latest wave, the first outcome and its headline answer first."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray
from stagewise.report.data import ReportData, StudyData


def sort_rows(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Sort `table` by wave, outcome and answer. Ties keep their order."""
    # In a table about all variables, the outcomes come first.
    variables = table.filter(["outcome", "variable"]).to_numpy()[:, :1]
    keys = [
        rank_answers(overview, table),
        *(_rank_values(column, overview.study.outcomes) for column in variables.T),
        _rank_values(table["wave"].tolist(), reversed(overview.study.survey.waves)),
    ]
    return table.iloc[np.lexsort(keys)]


def _rank_values(values: Iterable[Hashable], order: Iterable[Hashable]) -> FloatArray:
    """Return the index of each of `values` in `order`, or infinity if it is not there."""
    ranks = {value: rank for rank, value in enumerate(order)}
    return np.array([ranks.get(value, np.inf) for value in values], float)


def sort_outcome_levels(data: ReportData) -> list[str]:
    """Return the outcome's levels by their distance from the headline level, which is first."""
    levels = data.tables.outcome_levels
    start = levels.index(data.tables.headline_level)
    return sorted(levels, key=lambda level: abs(levels.index(level) - start))


def rank_answers(overview: StudyData, table: pd.DataFrame) -> FloatArray:
    """Rank each row's answer to an outcome, from 0 for the headline. Other variables come last."""
    if "outcome_level" in table:
        variables, levels = table["outcome"], table["outcome_level"]
    elif {"variable", "level", "share"} <= set(table) or "scenario" in table:
        variables, levels = table["variable"], table["level"]
    else:
        return np.zeros(len(table))
    ranks = np.full(len(table), np.inf)
    for data in overview.outcomes:
        is_outcome = (variables == data.study.outcome).to_numpy()
        ranks[is_outcome] = _rank_values(levels[is_outcome].tolist(), sort_outcome_levels(data))
    # A row without a level is about the outcome's first measure.
    return np.where(levels == "", 0, ranks)
