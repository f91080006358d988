"""Reading and validation of a survey's weights, counts, clusters, strata and replicate weights."""

import numpy as np
import pandas as pd

from stagewise import limits
from stagewise.arrays import BoolArray, FloatArray, IndexArray
from stagewise.config.survey import WaveSpec
from stagewise.errors import ErrorCollector, InputError
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.preprocessing.replicate_columns import build_replicate_frame, find_replicate_columns
from stagewise.readers.table import TextColumn, TextTable


def get_design_column(table: TextTable, wave_name: str, spec: WaveSpec, key: str) -> TextColumn:
    """Return the column that the study key `key` of `spec` names, such as `weight` or `region`."""
    hint = f"Set `survey.waves.{wave_name}.{key}` to this wave's column."
    return table.get_column(getattr(spec, key), hint)


def read_design(
    table: TextTable, wave_name: str, spec: WaveSpec, has_outcome: BoolArray, errors: ErrorCollector
) -> pd.DataFrame:
    """Return `weight`, `count` and, if `spec` names them, `stratum` and `cluster` for every row.

    Replicate weights add the columns that `replicate_factors` describes. A row without an outcome
    may lack any value, and then gets a weight of 0. An invalid column adds to `errors`.
    """
    error_count = len(errors)
    design = pd.DataFrame({"weight": 1.0, "count": 1}, pd.RangeIndex(len(table.row_numbers)))
    for key, dtype in (("weight", float), ("count", int)):
        if getattr(spec, key):
            with errors:
                column = get_design_column(table, wave_name, spec, key)
                numbers = _parse_nonnegative(table, column, key, has_outcome)
                design[key] = np.nan_to_num(numbers, nan=1.0).astype(dtype)
                design.loc[np.isnan(numbers), "weight"] = 0.0
    is_used = has_outcome & (design["weight"] * design["count"] > 0).to_numpy()
    for key, unit in (("strata", "stratum"), ("cluster", "cluster")):
        if getattr(spec, key):
            with errors:
                column = get_design_column(table, wave_name, spec, key)
                codes = _factorize_units(table, column, unit, is_used)
                design.loc[codes < 0, "weight"] = 0.0
                # Many surveys restart the cluster numbers in each stratum.
                design[unit] = design.get("stratum", 0) * int(codes.max() + 1) + codes
    # Replicate weights are validated against the weights, so need those to be valid.
    if spec.replicate_weights and len(errors) == error_count:
        with errors:
            columns = find_replicate_columns(table, wave_name, spec)
            values = np.column_stack(
                [_parse_nonnegative(table, c, "replicate weight", is_used) for c in columns]
            )
            design.loc[np.isnan(values).any(axis=1), "weight"] = 0.0
            weights = (design["weight"] * (design["count"] > 0)).to_numpy()
            design = design.join(build_replicate_frame(values, weights, spec, table.path))
    return design


def check_effective_base(
    table: TextTable, weight_column: str, design: pd.DataFrame, minimum_base: int
) -> None:
    """Raise if the sample size reaches `minimum_base` but Kish's effective sample size does not.

    `design` holds the rows in use, indexed by their position in `table`.
    """
    weights, counts = design["weight"] / design["weight"].max(), design["count"]
    if counts.sum() < max(minimum_base, 1):
        return
    effective_base = (weights @ counts) ** 2 / (weights**2 @ counts)
    if effective_base < minimum_base - 1e-9:
        is_largest = np.arange(len(table.row_numbers)) == weights.idxmax()
        location = table.format_location(table.get_column(weight_column), is_largest)
        raise InputError(
            f"{location}: the weight {design['weight'].max():g} is {1 / (weights @ counts):.0%} of "
            f"all the weight. The {counts.sum():,} respondents have an effective base of "
            f"{effective_base:.1f}, under `report.minimum_base` ({minimum_base}). Correct or trim "
            "the weights."
        )


def parse_row_numbers(table: TextTable, column: TextColumn) -> FloatArray:
    """Parse each row of `column` as a number. Other text and declared missing codes give NaN."""
    numbers = table.parse_numbers(column.name, column.values)
    numbers[column.values.isin(column.declared_missing).to_numpy()] = np.nan
    return numbers.take(column.codes)


def _parse_nonnegative(
    table: TextTable, column: TextColumn, key: str, is_required: BoolArray
) -> FloatArray:
    """Parse a column of weights or counts. A missing value is NaN unless it `is_required`."""
    numbers = parse_row_numbers(table, column)
    is_invalid = (numbers < 0) | (np.isnan(numbers) & is_required)
    if key == "count":
        is_invalid |= (numbers % 1 > 0) | (numbers > limits.MAX_COUNT)
    if is_invalid.any():
        text = column.values[column.codes[is_invalid.argmax()]]
        expected = f"a whole number up to {limits.MAX_COUNT:,}" if key == "count" else "0 or more"
        reason = f"'{text[:40]}' is not a {key}" if text else f"the {key} is missing"
        raise InputError(
            f"{table.format_location(column, is_invalid)}: {reason}. Every row needs a {key} of "
            f"{expected}; 0 excludes the row."
        )
    return numbers


def _factorize_units(
    table: TextTable, column: TextColumn, unit: str, is_required: BoolArray
) -> IndexArray:
    """Return each row's `stratum` or `cluster` as the rank of its value, or -1 if it has none."""
    values = ColumnValues.from_column(column)
    if (is_invalid := values.is_missing[column.codes] & is_required).any():
        location = table.format_location(column, is_invalid)
        raise InputError(f"{location}: the {unit} is missing. Fill it in.")
    return pd.factorize(values.keys.mask(values.is_missing), sort=True)[0].take(column.codes)
