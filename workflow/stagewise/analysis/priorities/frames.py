"""Priorities and importance from a DataFrame, for the Python API."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stagewise.analysis.drivers.importance import estimate_importance
from stagewise.analysis.priorities.gains import (
    MIN_EVENT_COUNT,
    GainEstimator,
    Target,
    has_enough_events,
)
from stagewise.analysis.priorities.table import build_priorities_table
from stagewise.arrays import Level
from stagewise.errors import InputError
from stagewise.limits import MAX_LEVELS, MAX_VARIABLES
from stagewise.messages import list_duplicates
from stagewise.modeling.response.fitting import fit_response_ensemble
from stagewise.modeling.response.sample import ResponseSample
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.respondents import Respondents
from stagewise.trees.data.dataset import parse_weights, rank_values, require_columns

# With fewer members, Monte Carlo error would change the ranking, and little time would be saved.
_MIN_MEMBER_COUNT = 100


class FrameColumns(NamedTuple):
    """Column names. `design` maps each column of `Wave.design` to the frame's, if it has one."""

    outcome: str
    items: list[str]
    covariates: list[str]
    design: Mapping[str, str | None]


def estimate_frame_priorities(
    table: pd.DataFrame, columns: FrameColumns, level: Level, member_count: int, seed: int
) -> pd.DataFrame:
    """Return `priorities` for the outcome's `level`, or its last, with the items' importance."""
    wave = build_frame_wave(table, columns)
    respondents = Respondents(wave, minimum_base=0)
    sample = ResponseSample(respondents)
    if not sample.items:
        raise InputError("`items` must name at least one column with two different ratings.")
    categories = pd.Categorical(table[columns.outcome]).categories.tolist()
    level_names = {categories[int(name)]: name for name in sample.outcome_levels}
    level = categories[-1] if level is None else level
    if level not in level_names:
        raise InputError(f"No respondent has the `level` {level!r}. Use one of {[*level_names]}.")
    target = Target.from_level(level_names[level])
    if not has_enough_events(sample, target):
        raise InputError(
            f"The `level` {level!r} of the outcome, and its other levels together, must each have "
            f"{MIN_EVENT_COUNT} effective respondents. Merge levels, or trim extreme weights."
        )
    ensemble = fit_response_ensemble(sample, seed, max(member_count, _MIN_MEMBER_COUNT))
    priorities = build_priorities_table(GainEstimator(sample, ensemble, target))
    codes = {name: wave.get_level_codes(name) for name in wave.variables}
    response = codes.pop(wave.outcome).astype(np.float64)
    importance = estimate_importance(codes, response, respondents.design, seed)
    priorities.insert(0, "wave", wave.name)
    return priorities.assign(outcome_level=level).join(importance.rename(str), on="variable")


def build_frame_wave(table: pd.DataFrame, frame_columns: FrameColumns) -> Wave:
    """Return the rows with an outcome and a positive weight, with levels named by their index."""
    outcome, items, covariates, design_columns = frame_columns
    design_names = {role: name for role, name in design_columns.items() if name is not None}
    names = [*items, *covariates, outcome]
    _validate_names(table, names, [*design_names.values()])
    columns = {name: _to_categorical(table[name], name not in covariates) for name in names}
    design = pd.DataFrame({"weight": 1.0, "count": 1, "modelled": True}, pd.RangeIndex(len(table)))
    for role, name in design_names.items():
        is_weight = role in ("weight", "count")
        design[role] = (
            parse_weights(table[name], len(table)) if is_weight else rank_values(table[name])
        )
    is_used = (columns[outcome].codes >= 0) & (design["weight"] * design["count"] > 0).to_numpy()
    if len(columns[outcome][is_used].unique()) < 2:
        raise InputError(f"The outcome {outcome!r} has fewer than two levels with respondents.")
    variables, answers = {}, pd.DataFrame()
    for name, column in columns.items():
        levels = tuple(map(str, range(len(column.categories))))
        variables[name] = Variable(name, levels, bool(column.ordered), rating=name in items)
        answers[name] = pd.Categorical.from_codes(column.codes[is_used], pd.Index(levels))
    design = design[is_used].reset_index(drop=True)
    return Wave("", 0, outcome, variables, answers, answers[[]], design)


def _validate_names(table: pd.DataFrame, names: list[str], design_names: list[str]) -> None:
    require_columns(table, names + design_names)
    if repeated := [name for name in list_duplicates(names + design_names) if name in names]:
        raise InputError(f"The column {repeated[0]!r} is named by two arguments. Keep one.")
    if len(names) > MAX_VARIABLES:
        raise InputError(f"There are {len(names)} variables; the limit is {MAX_VARIABLES}.")


def _to_categorical(column: pd.Series[Any], needs_order: bool) -> pd.Categorical:
    """Convert `column`. Numbers are ordered by their values."""
    values = pd.Categorical(column)
    if pd.api.types.is_numeric_dtype(column):
        values = values.as_ordered()
    if needs_order and not values.ordered:
        raise InputError(
            f"The levels of {column.name!r} have no order. Convert it with "
            "pandas.Categorical(values, levels, ordered=True), worst level first."
        )
    if len(values.categories) > MAX_LEVELS:
        raise InputError(
            f"{column.name!r} has {len(values.categories):,} different values; the limit is "
            f"{MAX_LEVELS}. Group them."
        )
    return values
