"""A wave as the table that `Results.get_respondents` returns, which defines its columns."""

from collections.abc import Collection, Iterator
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from stagewise.preprocessing.wave import Wave
from stagewise.survey.respondents import Respondents
from stagewise.survey.weighting import select_weighting

_DESIGN_COLUMNS = ["count", "cluster", "stratum", "region", "country", "modelled"]


class ModelRecoding(TypedDict):
    """How the table's answers become the sample that one outcome's model is fitted to."""

    host_levels: dict[str, dict[str, str]]  # variable -> rare level -> the level it is pooled with
    missing_levels: dict[str, str]  # variable -> the level that represents NaN
    required_variables: list[str]  # a row with NaN in any of these is not in the sample


def build_respondent_table(
    wave: Wave, outcomes: Collection[str], minimum_base: int
) -> pd.DataFrame:
    """Return the rows of `wave` in the survey file's order.

    `attrs` has the `ModelRecoding` of each of `outcomes` that the wave asks.
    """
    samples = {
        name: Respondents(wave.select_outcome(name), minimum_base)
        for name in outcomes
        if name in wave.variables
    }
    columns: dict[str, Any] = {
        name: wave.answers[name].cat.set_categories(
            pd.Index(variable.levels, dtype="str"), ordered=variable.ordered
        )
        for name, variable in wave.variables.items()
    }
    for name, values in _iterate_other_columns(wave, samples):
        while name in columns:
            name += "_"
        columns[name] = values
    table = pd.DataFrame(columns).set_axis(wave.row_numbers).sort_index().reset_index(drop=True)
    table.attrs.update({name: _describe_recoding(sample) for name, sample in samples.items()})
    return table


def _iterate_other_columns(
    wave: Wave, samples: dict[str, Respondents]
) -> Iterator[tuple[str, Any]]:
    """Yield the name and values of each column that is not a variable."""
    yield "source_row", wave.row_numbers
    yield "weight", select_weighting(wave).design.weight
    for outcome, sample in samples.items():
        weights = np.zeros(len(wave.answers))
        weights[wave.get_level_codes(outcome) >= 0] = sample.design.weight
        yield f"weight_{outcome}", weights
    yield from ((name, wave.design[name]) for name in _DESIGN_COLUMNS if name in wave.design)
    for name in map(str, wave.point_codes):
        # A missing value has the code -1, which selects the appended NaN.
        points = np.append(wave.variables[name].points, np.nan)
        yield f"{name}_points", points[wave.point_codes[name]]
    for name, choices in wave.mentions.items():
        yield from ((f"{name}: {choice}", values) for choice, values in choices.items())


def _describe_recoding(sample: Respondents) -> ModelRecoding:
    wave = sample.wave
    return ModelRecoding(
        host_levels={name: dict(hosts) for name, hosts in sample.pooling.host_levels.items()},
        missing_levels={name: variable.missing_level for name, variable in wave.variables.items()},
        required_variables=[wave.outcome] if wave.design["modelled"].all() else [*wave.variables],
    )
