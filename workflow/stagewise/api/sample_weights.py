"""The interpretation of scikit-learn's `sample_weight`, as frequencies or as survey weights."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stagewise.arrays import FloatArray
from stagewise.errors import InputError
from stagewise.trees.data.dataset import parse_weights

WEIGHT_TYPES = ("auto", "frequency", "survey")
# Whole-number weights with a larger mean may be survey weights that sum to a population.
_MAX_MEAN_FREQUENCY = 10


def parse_sample_weight(sample_weight: ArrayLike | None, row_count: int) -> FloatArray:
    """Return one non-negative weight per row, of which at least one is positive."""
    if sample_weight is None:
        return np.ones(row_count)
    values = np.asarray(sample_weight)
    if values.shape != (row_count,):
        raise InputError(f"`sample_weight` must have shape {(row_count,)}, not {values.shape}.")
    weights = parse_weights(pd.Series(values, name="sample_weight"), row_count)
    if not weights.any():
        raise InputError("Every `sample_weight` is zero. At least one weight must be positive.")
    return weights


def build_weight_argument(weights: FloatArray, weight_type: str) -> dict[str, pd.Series[float]]:
    """Return the positive `weights` as the argument `count` or `weight` of `encode_dataset`."""
    is_whole = not (weights % 1).any()
    if weight_type == "frequency" and not is_whole:
        raise InputError(
            "With weight_type='frequency', `sample_weight` must hold whole numbers. For survey "
            "weights, use weight_type='survey'."
        )
    if weight_type == "auto" and is_whole and weights.mean() > _MAX_MEAN_FREQUENCY:
        warnings.warn(
            f"`sample_weight` holds whole numbers, so {len(weights):,} rows count as "
            f"{weights.sum():,.0f} observations. Survey weights would then overfit: set "
            "weight_type='survey' for those, or weight_type='frequency' to confirm.",
            stacklevel=4,
        )
    return {"count" if is_whole and weight_type != "survey" else "weight": pd.Series(weights)}
