"""Draw the full staged tree of a small model."""

import math
from collections.abc import Callable, Mapping
from itertools import product

import graphviz
import numpy as np

from stagewise.report import palette
from stagewise.report.graphs.dot import (
    GraphImage,
    apply_font,
    create_digraph,
    format_label,
    format_table,
)
from stagewise.report.graphs.subtrees import format_badge
from stagewise.trees.model.staged_tree import Model

# The limit on vertices at the last variable. The largest tree in the papers (airline) has 64.
MAX_SITUATIONS = 64


def count_situations(model: Model) -> int:
    """Count the vertices (situations) of the event tree at its last variable."""
    return math.prod(len(model.levels[name]) for name in model.variables[:-1])


def build_tree_graph(
    model: Model, get_label: Callable[[str], str], stage_numbers: Mapping[str, Mapping[int, int]]
) -> GraphImage:
    """Draw the staged tree without its leaves, which only repeat the last variable's levels.

    `stage_numbers` maps each variable's stage indices to the numbers to display.
    """
    graph = create_digraph(rankdir="LR", nodesep="0.02", ranksep="0.3", splines="line")
    graph.attr("node", shape="plain")
    graph.attr("edge", arrowhead="none", color=palette.EDGE, tailport="e", headport="w")
    for depth, name in enumerate(model.variables):
        _add_vertices(graph, model, depth, stage_numbers[name])
    for depth, name in enumerate(model.variables):
        graph.node(f"h{depth}", f"<{format_heading(get_label(name))}>")
        if depth:
            graph.edge(f"h{depth - 1}", f"h{depth}", style="invis")
    return GraphImage(graph)


def format_heading(label: str) -> str:
    return apply_font(format_label(label, 12), 9.5, bold=True)


def get_stage_colour(number: int | None) -> str:
    return palette.get_categorical_colour(number - 1) if number else palette.NEUTRAL


def _add_vertices(
    graph: graphviz.Digraph, model: Model, depth: int, stage_numbers: Mapping[int, int]
) -> None:
    """Add the vertices at `depth`, each labelled with its incoming level and its stage number."""
    predecessors = model.variables[:depth]
    node = model.nodes[model.variables[depth]]
    axes = [predecessors.index(parent) for parent in node.parents]
    for path in product(*(range(len(model.levels[name])) for name in predecessors)):
        number = stage_numbers.get(int(np.asarray(node.stages)[tuple(path[axis] for axis in axes)]))
        cells = format_badge(number, get_stage_colour(number))
        if path:
            levels = [str(level) for level in model.levels[predecessors[-1]]]
            width = 8 + 5 * min(12, max(map(len, levels)))
            level = apply_font(format_label(levels[path[-1]], 12, 2), 9)
            cells = f'<td width="{width}">{level}</td>{cells}'
            graph.edge(f"p{path[:-1]}", f"p{path}")
        graph.node(f"p{path}", f"<{format_table(cells)}>")
