"""The positions of a staged tree, which are the vertices of its chain event graph (CEG).

Two vertices at one depth share a position if they share a stage and, level by level, their children
share a position. Positions are therefore computed from the last variable backwards. Like stages,
they are stored over only the earlier variables that they depend on, so the tree is never built.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from stagewise.arrays import IntArray, factorize_rows
from stagewise.errors import InputError
from stagewise.limits import MAX_CONTEXTS
from stagewise.trees.model.staged_tree import Model

# The size of the array of one variable's positions.
MAX_POSITION_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class PositionLayer:
    """The positions of the vertices at one depth.

    `scope` has the earlier variables that they depend on, in the tree's order. `positions` has one
    axis for each, and is numbered from 0 by first appearance.
    """

    scope: tuple[str, ...]
    positions: IntArray

    @property
    def position_count(self) -> int:
        return int(self.positions.max()) + 1

    def get_positions(self, codes: Mapping[str, IntArray]) -> IntArray:
        """Return the positions of the contexts in `codes`, whose arrays are broadcast together."""
        return np.asarray(self.positions[tuple(codes[name] for name in self.scope)])

    def find_first_contexts(self) -> dict[str, IntArray]:
        """Return the level indices of each position's first context, by variable of `scope`."""
        cells = np.unique(self.positions, return_index=True)[1]
        codes = np.unravel_index(cells, self.positions.shape) if self.scope else ()
        return dict(zip(self.scope, codes, strict=True))


SINK = PositionLayer((), np.array(0))


def find_oversized_layer(model: Model) -> tuple[str, int] | None:
    """Return the last variable whose layer exceeds `MAX_POSITION_CELLS`, and its cell count."""
    for name, scope in _iterate_scopes(model):
        if (cell_count := prod(_get_shape(model, scope))) > MAX_POSITION_CELLS:
            return name, cell_count
    return None


def iterate_layers(model: Model) -> Iterator[tuple[str, PositionLayer]]:
    """Yield each variable with its positions, from the last variable backwards.

    The caller must stop before the variable that `find_oversized_layer` returns.
    """
    layer = SINK
    for name, scope in _iterate_scopes(model):
        layer = _compute_layer(model, name, scope, layer)
        yield name, layer


def tabulate_positions(model: Model, variable: str) -> pd.Series[int]:
    """Return the position of each vertex of `variable`, indexed by the earlier variables' levels.

    Past `MAX_CONTEXTS` vertices, the index has only the variables that the positions depend on.
    """
    depth = model.variables.index(variable)
    if (oversized := find_oversized_layer(model)) and oversized[0] in model.variables[depth:]:
        name, cell_count = oversized
        raise InputError(
            f"The positions of {variable!r} cannot be computed: those of {name!r} depend on "
            f"{cell_count:,} combinations of earlier variables, over the limit of "
            f"{MAX_POSITION_CELLS:,}. Choose a variable after {name!r}, or learn a model with "
            "fewer variables or a lower `max_parents`."
        )
    layer = next(layer for name, layer in iterate_layers(model) if name == variable)
    names = model.variables[:depth]
    if prod(_get_shape(model, names)) > MAX_CONTEXTS:
        names = layer.scope
    positions = layer.get_positions(_build_grid(model, names))
    positions = np.broadcast_to(positions, _get_shape(model, names))
    series = pd.Series(positions.ravel(), name="position")
    if names:
        levels = [list(model.levels[name]) for name in names]
        series.index = pd.MultiIndex.from_product(levels, names=names)
    return series


def _iterate_scopes(model: Model) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each variable, backwards, with the earlier parents of it and of later variables."""
    parents: set[str] = set()
    for depth, name in reversed(list(enumerate(model.variables))):
        parents.update(model.get_parents(name))
        yield name, tuple(earlier for earlier in model.variables[:depth] if earlier in parents)


def _compute_layer(
    model: Model, variable: str, scope: tuple[str, ...], next_layer: PositionLayer
) -> PositionLayer:
    grid = _build_grid(model, (*scope, variable))
    # An axis that `next_layer` does not depend on has length 1, so no array exceeds either layer.
    children = np.array(next_layer.get_positions(grid), ndmin=len(grid))
    child_codes = factorize_rows(list(children.reshape(-1, children.shape[-1]).T))[0]
    stages = model.nodes[variable].get_stages(grid, (*_get_shape(model, scope), 1))[..., 0]
    keys = stages * len(child_codes) + child_codes.reshape(children.shape[:-1])
    return PositionLayer(scope, pd.factorize(keys.ravel())[0].reshape(keys.shape))


def _get_shape(model: Model, names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(len(model.levels[name]) for name in names)


def _build_grid(model: Model, names: tuple[str, ...]) -> dict[str, IntArray]:
    """Return the level indices of each of `names`, as an open mesh over their combinations."""
    return dict(zip(names, np.indices(_get_shape(model, names), sparse=True), strict=True))
