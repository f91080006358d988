"""The positions and edges of a chain event graph (CEG) that is small enough to draw."""

from typing import NamedTuple

import numpy as np

from stagewise.trees.model import positions
from stagewise.trees.model.positions import PositionLayer
from stagewise.trees.model.staged_tree import Model

# The limits on the edges of one variable and of all variables. Parallel edges count as one.
MAX_COLUMN_EDGES = 64
MAX_EDGES = 1000


class Position(NamedTuple):
    """`edges` maps the index of each child position to those of the levels that reach it."""

    stage: int
    edges: dict[int, list[int]]


def find_drawable_positions(
    model: Model, max_edges: int = MAX_EDGES
) -> dict[str, list[Position]] | None:
    """Return each variable's positions, or None at the first limit that the graph exceeds."""
    if positions.find_oversized_layer(model):
        return None
    columns, edge_count, next_layer = {}, 0, positions.SINK
    for name, layer in positions.iterate_layers(model):
        if layer.position_count > MAX_COLUMN_EDGES:
            return None
        columns[name] = _list_positions(model, name, layer, next_layer)
        column_edge_count = sum(len(position.edges) for position in columns[name])
        edge_count += column_edge_count
        if column_edge_count > MAX_COLUMN_EDGES or edge_count > max_edges:
            return None
        next_layer = layer
    return dict(reversed(columns.items()))


def _list_positions(
    model: Model, variable: str, layer: PositionLayer, next_layer: PositionLayer
) -> list[Position]:
    contexts, levels = layer.find_first_contexts(), np.arange(len(model.levels[variable]))
    stages = model.nodes[variable].get_stages(contexts, layer.position_count)
    children = next_layer.get_positions(contexts | {variable: levels[:, None]})
    rows = np.broadcast_to(children, (len(levels), len(stages))).T
    return [
        Position(stage, {child: levels[row == child].tolist() for child in row.tolist()})
        for stage, row in zip(stages.tolist(), rows, strict=True)
    ]
