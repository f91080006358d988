"""The conversion of a classifier's features to categorical variables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from stagewise.arrays import FloatArray, IndexArray, IntArray, Level
from stagewise.errors import InputError
from stagewise.missing_levels import NO_ANSWER
from stagewise.preprocessing.discretization import (
    assign_bins,
    compute_quantile_cuts,
    format_bin_names,
)
from stagewise.trees.model.distribution import UNKNOWN

# Results of `infer_dtype`, which also inspects the values of an object column.
_NUMERIC_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class FeatureEncoder:
    """One feature's levels, of which `NO_ANSWER` represents a missing value."""

    levels: tuple[Level, ...]
    cuts: tuple[float, ...] | None  # between the levels of a numeric feature

    def encode_column(self, column: pd.Series[Any]) -> IntArray:
        """Return each row's index into `levels`, or `UNKNOWN` if it has no level."""
        codes: IndexArray
        if self.cuts is None:
            codes, values = _factorize_values(column)
        else:
            codes, values = assign_bins(_parse_numbers(column), self.cuts), list(self.levels)
        # A value matches a level that equals it, or else one with the same string form.
        indices = {
            key: index
            for keys in (map(str, self.levels), self.levels)
            for index, key in enumerate(keys)
        }
        # A missing value has the code -1, which selects the last entry.
        lookup = [
            indices.get(value, indices.get(str(value), UNKNOWN)) for value in [*values, NO_ANSWER]
        ]
        return np.array(lookup, dtype=np.int64)[codes]

    def to_categorical(self, column: pd.Series[Any]) -> pd.Categorical[Any]:
        """Replace each value of the training `column` with its level."""
        categories = pd.Index(self.levels, tupleize_cols=False)
        return pd.Categorical.from_codes(self.encode_column(column), categories)


def fit_feature_encoder(
    column: pd.Series[Any], weights: FloatArray, effective_size: float, max_bins: int
) -> FeatureEncoder:
    """Find the levels of `column`. A numeric one gets at most `max_bins`, by weighted quantiles."""
    levels: list[Level] = _factorize_values(column)[1]
    cuts = None
    if levels and infer_dtype(column) in _NUMERIC_TYPES:
        numbers = _parse_numbers(column)
        if len(levels) > max_bins:
            # A small sample cannot estimate the outcome's distribution in many bins.
            bin_count = min(max(round(effective_size**0.25), 2), max_bins)
            cuts = compute_quantile_cuts(numbers, weights, bin_count)
            levels = list(format_bin_names(cuts))
        else:
            # The midpoints assign any new number to the nearest level.
            values = np.array(levels, dtype=np.float64)
            midpoints = values[:-1] / 2 + values[1:] / 2
            cuts = tuple(np.maximum(midpoints, np.nextafter(values[:-1], np.inf)))
    if column.hasnans and NO_ANSWER not in levels:
        levels.append(NO_ANSWER)
    return FeatureEncoder(tuple(levels), cuts)


def _factorize_values(column: pd.Series[Any]) -> tuple[IntArray, list[Level]]:
    """Return each row's code, which is -1 if it is missing, and the sorted distinct values."""
    if infer_dtype(column) in ("mixed", "mixed-integer"):
        # Values of different types may be neither sortable nor hashable.
        column = column.astype("str")
    codes, values = pd.factorize(column, sort=True)
    return codes, values.tolist()


def _parse_numbers(column: pd.Series[Any]) -> FloatArray:
    """Convert a numeric feature to floats, with NaN for a missing value."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    invalid_values = column[~np.isfinite(numbers) & column.notna()]
    if len(invalid_values):
        raise InputError(
            f"The numeric feature {column.name!r} holds {invalid_values.tolist()[0]!r}. "
            "Replace it with a finite number, or with NaN if it is missing."
        )
    return numbers
