"""The posterior distribution of the missing values in each row, as weighted completions of it.

The missing variables are expanded one at a time, in the model's order. Each conditional probability
enters a partial completion's weight as soon as its variables all have values. This is exact
enumeration until there are too many partial completions. They are then thinned by the optimal
resampling of Fearnhead and Clifford (2003), which keeps every expected weight, so the estimate of
the likelihood is unbiased.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stagewise.arrays import CodeArray, FloatArray, IndexArray, IntArray, Level
from stagewise.trees.compiled import kernel
from stagewise.trees.model.prediction import Completions
from stagewise.trees.model.staged_tree import Model

# Partial completions that a row may carry, however few are requested in the end.
_MIN_PARTIAL_COMPLETIONS = 32
# It replaces a probability of 0, so that every row has a completion.
_MIN_PROBABILITY = 1e-15
_MIN_FRACTION = 1e-12


class _PackedTables(NamedTuple):
    """Variable v's probability in a complete row is `tables[offsets[v] + strides[v] @ row]`."""

    tables: FloatArray
    offsets: IntArray  # (variables,)
    strides: IntArray  # (variables, variables): 0 outside the family
    cardinalities: IntArray  # (variables,)


def complete_rows(
    model: Model,
    codes: Mapping[str, IntArray],
    max_completions: IntArray | int,
    seed: int = 0,
    excluded_levels: Collection[Level] = (),
) -> Completions:
    """Complete the rows of `codes`, in which a missing value is negative.

    A row with at most `max_completions` possible completions gets them all, with exact fractions.
    No completion has any of `excluded_levels`, and no row may.
    """
    packed = _pack_tables(model, excluded_levels)
    rows = np.column_stack([codes[name].astype(np.int8) for name in model.variables])
    limits = np.minimum(count_completions(rows.T, packed.cardinalities), max_completions)
    bounds = np.append(0, limits.astype(np.int64).cumsum())
    completed = np.zeros((bounds[-1], rows.shape[1]), dtype=np.uint8)
    fractions, logliks = np.zeros(len(completed)), np.zeros(len(rows))
    _complete_rows(packed, rows, bounds, np.random.default_rng(seed), completed, fractions, logliks)
    is_kept = fractions > _MIN_FRACTION
    return Completions(
        dict(zip(model.variables, np.ascontiguousarray(completed[is_kept].T), strict=True)),
        np.repeat(np.arange(len(rows)), np.diff(bounds))[is_kept],
        fractions[is_kept],
        logliks,
    )


def count_completions(columns: Iterable[IndexArray], cardinalities: IntArray) -> FloatArray:
    """Count each row's possible completions, given one column of codes per variable."""
    pairs = zip(columns, cardinalities, strict=True)
    return reduce(np.multiply, (np.where(codes < 0, float(size), 1.0) for codes, size in pairs))


def _pack_tables(model: Model, excluded_levels: Collection[Level]) -> _PackedTables:
    indices = {name: index for index, name in enumerate(model.variables)}
    strides, tables = np.zeros((len(indices), len(indices)), dtype=np.int64), []
    for name, node in model.nodes.items():
        family = [indices[member] for member in (*node.parents, name)]
        strides[indices[name], family] = node.table.size // np.cumprod(node.table.shape)
        is_included = [level not in excluded_levels for level in model.levels[name]]
        tables.append((node.table.clip(_MIN_PROBABILITY) * is_included).ravel())
    return _PackedTables(
        np.concatenate(tables),
        np.cumsum([0, *map(len, tables[:-1])]),
        strides,
        np.array([len(levels) for levels in model.levels.values()]),
    )


@kernel
def _complete_rows(
    packed: _PackedTables,
    rows: NDArray[np.int8],
    bounds: IntArray,
    rng: np.random.Generator,
    completed: CodeArray,
    fractions: FloatArray,
    logliks: FloatArray,
) -> None:
    """Fill `completed` and `fractions` from `bounds[row]` to `bounds[row + 1]`, and `logliks`."""
    variable_count, capacity = rows.shape[1], _MIN_PARTIAL_COMPLETIONS
    for row in range(len(rows)):
        capacity = max(capacity, bounds[row + 1] - bounds[row])
    partials = np.empty((capacity, variable_count), dtype=np.uint8)
    survivors, weights = np.empty_like(partials), np.empty(capacity)
    expanded = np.empty(capacity * packed.cardinalities.max())
    # Per variable: the last missing member of its family, or -1.
    last_missing = np.empty(variable_count, dtype=np.int64)
    for row, values in enumerate(rows):
        partial_count, weights[0], final_variable = 1, 1.0, -1
        for variable in range(variable_count):
            partials[0, variable] = max(values[variable], 0)
            final_variable = variable if values[variable] < 0 else final_variable
            last_missing[variable], index = -1, packed.offsets[variable]
            for member in range(variable + 1):
                index += packed.strides[variable, member] * partials[0, member]
                if values[member] < 0 and packed.strides[variable, member]:
                    last_missing[variable] = member
            if last_missing[variable] < 0:
                logliks[row] += np.log(packed.tables[index])
        for variable in range(final_variable + 1):
            if values[variable] >= 0:
                continue
            cardinality, limit = packed.cardinalities[variable], bounds[row + 1] - bounds[row]
            candidates = expanded[: partial_count * cardinality]
            _weigh_expansions(packed, partials, weights, variable, last_missing, candidates)
            logliks[row] += np.log(candidates.sum())
            if variable < final_variable:
                limit = max(limit, _MIN_PARTIAL_COMPLETIONS)
            _resample(candidates, limit, rng.random())
            partial_count = 0
            for candidate, weight in enumerate(candidates):
                if weight > 0 and partial_count < limit:
                    source = candidate // cardinality
                    for member in range(variable_count):
                        survivors[partial_count, member] = partials[source, member]
                    survivors[partial_count, variable] = candidate - source * cardinality
                    weights[partial_count] = weight
                    partial_count += 1
            partials, survivors = survivors, partials
        for partial in range(partial_count):
            fractions[bounds[row] + partial] = weights[partial]
            for member in range(variable_count):
                completed[bounds[row] + partial, member] = partials[partial, member]


@kernel
def _weigh_expansions(
    packed: _PackedTables,
    partials: CodeArray,
    weights: FloatArray,
    variable: int,
    last_missing: IntArray,
    candidates: FloatArray,
) -> None:
    """Fill `candidates` with a weight for each of `partials` and each level of `variable`."""
    cardinality = packed.cardinalities[variable]
    indices = np.empty(len(candidates) // cardinality, dtype=np.int64)
    for partial in range(len(indices)):
        for level in range(cardinality):
            candidates[partial * cardinality + level] = weights[partial]
    for child in range(variable, len(last_missing)):
        if last_missing[child] != variable:
            continue
        strides, indices[:] = packed.strides[child], packed.offsets[child]
        for member in range(child + 1):
            for partial in range(len(indices) if strides[member] else 0):
                indices[partial] += strides[member] * partials[partial, member]
        for partial, index in enumerate(indices):
            for level in range(cardinality):
                probability = packed.tables[index + level * strides[variable]]
                candidates[partial * cardinality + level] *= probability


@kernel
def _resample(weights: FloatArray, limit: int, uniform: float) -> None:
    """Normalize `weights` in place, and set all but `limit` of them to 0 without bias.

    A weight above a threshold is kept. The others are sampled systematically, starting at
    `uniform`, and those drawn are raised to the threshold.
    """
    scale = 1 / weights.sum()
    for index in range(len(weights)):
        weights[index] *= scale
    if len(weights) <= limit:
        return
    threshold, large_count, previous_count = 1 / limit, 0, -1
    while large_count > previous_count:
        previous_count, large_count, small_total = large_count, 0, 0.0
        for weight in weights:
            large_count += weight > threshold
            small_total += weight if weight <= threshold else 0.0
        threshold = small_total / max(limit - large_count, 1)
    position = uniform * threshold
    for index, weight in enumerate(weights):
        if weight <= threshold:
            position -= weight
            weights[index] = threshold if position < 0 else 0.0
            position += threshold if position < 0 else 0.0
