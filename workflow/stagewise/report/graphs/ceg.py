"""Draw a chain event graph (CEG), with a column for each variable.

The coordinates are computed here, because dot would separate the labels from their position.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import NamedTuple

import graphviz
import numpy as np

from stagewise.report import palette, svg
from stagewise.report.formatting import format_percent, wrap_text
from stagewise.report.graphs.ceg_positions import Position
from stagewise.report.graphs.dot import (
    GraphImage,
    apply_font,
    create_digraph,
    escape_text,
    format_table,
)
from stagewise.report.graphs.trees import format_heading, get_stage_colour
from stagewise.report.slides.text import Font
from stagewise.trees.model.staged_tree import Model

# An edge with more levels has them as running text, without probabilities.
_MAX_LISTED_LEVELS = 6
_MAX_LINE_LENGTH = 18
# The geometry, in points.
_FONT_SIZE, _LINE_HEIGHT, _SHARE_WIDTH = 9, 12, 30
_RADIUS, _LABEL_OFFSET, _LABEL_GAP, _POSITION_GAP, _ARROW_LENGTH = 10, 24, 2, 8, 5
# The horizontal space for a column's curves is the minimum plus a share of their largest rise.
_MIN_CURVE_WIDTH, _CURVE_WIDTH_PER_RISE = 22, 0.18

# A coordinate pair as x + iy, with y increasing downwards.
type _Point = complex


class _Label(NamedTuple):
    """The label of the edge to position `child`. Each line has text and an optional share."""

    child: int
    lines: list[tuple[str, str]]

    @property
    def height(self) -> int:
        return _LINE_HEIGHT * len(self.lines) + _LABEL_GAP

    @property
    def share_width(self) -> int:
        return _SHARE_WIDTH if any(share for _text, share in self.lines) else 0


class _Vertex(NamedTuple):
    number: int | None
    labels: list[_Label]

    @property
    def height(self) -> int:
        return max(2 * _RADIUS, sum(label.height for label in self.labels)) + _POSITION_GAP


class _Exit(NamedTuple):
    """The right end of a label, from which its edge continues to position `child`."""

    node: str
    point: _Point
    child: int
    style: str


def build_ceg_graph(
    model: Model,
    positions: Mapping[str, list[Position]],
    get_label: Callable[[str], str],
    stage_numbers: Mapping[str, Mapping[int, int]],
    *,
    has_probabilities: bool = False,
) -> GraphImage:
    """Draw the `positions` of each variable, from the root to the sink.

    `stage_numbers` maps each variable's stage indices to the numbers to display. A position of any
    other stage is grey, and its edges are dashed and have no probabilities.
    """
    columns = [
        [_build_vertex(model, name, p, stage_numbers[name], has_probabilities) for p in column]
        for name, column in positions.items()
    ]
    height = max(sum(vertex.height for vertex in column) for column in columns)
    graph = create_digraph(layout="nop2", outputorder="edgesfirst")
    graph.attr("node", shape="plain")
    graph.attr("edge", arrowsize=str(_ARROW_LENGTH / 10))
    exits: list[_Exit] = []
    for depth, (name, column) in enumerate(zip(positions, columns, strict=True)):
        centres = _compute_centres(column, exits, height)
        width = _compute_label_width(column)
        heading = centres[0].real + (_LABEL_OFFSET + width - _RADIUS) / 2 - 18j
        graph.node(f"h{depth}", f"<{format_heading(get_label(name))}>", pos=_format_points(heading))
        colours = [get_stage_colour(vertex.number) for vertex in column]
        _add_curves(graph, exits, depth, centres, colours)
        exits = []
        for index, (vertex, centre) in enumerate(zip(column, centres, strict=True)):
            _add_circle(graph, f"p{depth}_{index}", centre, vertex.number, colours[index])
            exits += _add_labels(graph, f"p{depth}_{index}", centre, vertex, width)
    sink = _compute_centres([_Vertex(None, [])], exits, height)
    _add_curves(graph, exits, len(columns), sink, [palette.EDGE])
    _add_circle(graph, f"p{len(columns)}_0", sink[0], None, palette.TEXT)
    return GraphImage(graph)


def _build_vertex(
    model: Model,
    variable: str,
    position: Position,
    stage_numbers: Mapping[int, int],
    has_probabilities: bool,
) -> _Vertex:
    number, labels = stage_numbers.get(position.stage), []
    probabilities = model.nodes[variable].probabilities[position.stage]
    for child, indices in position.edges.items():
        levels = [str(model.levels[variable][index]) for index in indices]
        if len(levels) > _MAX_LISTED_LEVELS:
            lines = [(text, "") for text in wrap_text(", ".join(levels), _MAX_LINE_LENGTH, 6)]
        else:
            lines = []
            for level, probability in zip(levels, probabilities[indices], strict=True):
                first_line, *other_lines = wrap_text(level, _MAX_LINE_LENGTH)
                share = format_percent(probability, 0) if has_probabilities and number else ""
                lines += [(first_line, share), *((f"  {text}", "") for text in other_lines)]
        labels.append(_Label(child, lines))
    return _Vertex(number, labels)


def _compute_label_width(column: list[_Vertex]) -> int:
    labels = [label for vertex in column for label in vertex.labels]
    font = Font(svg.FONTS[0], _FONT_SIZE)
    width = max(font.measure_width(f" {text} ") for label in labels for text, _share in label.lines)
    return math.ceil(width) + max(label.share_width for label in labels)


def _compute_centres(column: list[_Vertex], exits: list[_Exit], height: int) -> list[_Point]:
    """Spread the vertices over `height`, to the right of `exits`.

    They are ordered by the barycentre of their incoming edges, which reduces crossings.
    """
    sources = defaultdict(list)
    for item in exits:
        sources[item.child].append(item.point.imag)
    order = sorted(range(len(column)), key=lambda index: fmean(sources[index] or [0]))
    heights = np.array([column[index].height for index in order], float)
    heights += (height - heights.sum()) / len(column)
    y = (heights.cumsum() - heights / 2)[np.argsort(order)]
    rise = max((abs(y[item.child] - item.point.imag) for item in exits), default=0)
    left = exits[0].point.real if exits else 0
    x = left + _MIN_CURVE_WIDTH + _CURVE_WIDTH_PER_RISE * rise + _RADIUS
    return [complex(x, value) for value in y]


def _add_circle(
    graph: graphviz.Digraph, node: str, centre: _Point, number: int | None, colour: str
) -> None:
    text = apply_font(str(number or " "), _FONT_SIZE, palette.choose_text_colour(colour), bold=True)
    shape = {"shape": "circle", "fixedsize": "shape", "width": str(2 * _RADIUS / 72)}
    fill = {"style": "filled", "fillcolor": colour, "penwidth": "0"}
    graph.node(node, f"<{text}>", pos=_format_points(centre), **shape, **fill)


def _add_labels(
    graph: graphviz.Digraph, node: str, centre: _Point, vertex: _Vertex, width: int
) -> list[_Exit]:
    """Stack the labels of `vertex` to the right of its `node`, and connect each to it."""
    exits, style = [], "solid" if vertex.number else "dashed"
    top = centre + _LABEL_OFFSET - 0.5j * sum(label.height for label in vertex.labels)
    for label in vertex.labels:
        name, left = f"{node}_{label.child}", top + 0.5j * label.height
        graph.node(name, f"<{_format_lines(label, width)}>", pos=_format_points(left + width / 2))
        path = _format_curve(centre + _RADIUS, left)
        graph.edge(node, name, pos=path, color=palette.EDGE, arrowhead="none", style=style)
        exits.append(_Exit(name, left + width, label.child, style))
        top += 1j * label.height
    return exits


def _add_curves(
    graph: graphviz.Digraph,
    exits: list[_Exit],
    depth: int,
    centres: list[_Point],
    colours: list[str],
) -> None:
    """Continue each edge to its position at `depth`, in that position's colour."""
    for node, start, child, style in exits:
        tip = centres[child] - _RADIUS
        path = f"e,{_format_points(tip)} {_format_curve(start, tip - _ARROW_LENGTH)}"
        # The palest stage colours would not be visible as lines.
        colour = palette.interpolate_colour((colours[child], palette.MUTED_TEXT), 0.25)
        graph.edge(node, f"p{depth}_{child}", pos=path, color=colour, style=style)


def _format_lines(label: _Label, width: int) -> str:
    rows, cell = [], f'td height="{_LINE_HEIGHT}" bgcolor="{palette.SURFACE}"'
    for text, share in label.lines:
        content = apply_font(f" {escape_text(text)}", _FONT_SIZE)
        row = f'<{cell} width="{width - label.share_width}" align="left">{content}</td>'
        if label.share_width:
            content = apply_font(f"{share} ", _FONT_SIZE, palette.MUTED_TEXT)
            row += f'<{cell} width="{label.share_width}" align="right">{content}</td>'
        rows.append(row)
    return format_table(*rows, padding=0)


def _format_curve(start: _Point, end: _Point) -> str:
    """Format a cubic Bézier curve that is horizontal at both ends."""
    handle = (end - start).real / 2
    return _format_points(start, start + handle, end - handle, end)


def _format_points(*points: _Point) -> str:
    return " ".join(f"{point.real:.1f},{-point.imag:.1f}" for point in points)
