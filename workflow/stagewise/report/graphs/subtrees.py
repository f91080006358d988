"""Draw a dependence subtree, as an indented tree of its largest paths."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.formatting import format_percent, join_words, wrap_text
from stagewise.report.graphs.branches import Subtree, TreeNode
from stagewise.report.graphs.dot import (
    GraphImage,
    apply_font,
    create_digraph,
    escape_text,
    format_table,
)

_MAX_PRINTED_SHARES = 5
# The geometry of a subtree, in points. The largest fits on an A4 page at its natural size.
_MAX_WIDTH, _MAX_HEIGHT = 480, 660
_BADGE_WIDTH, _BAR_WIDTH, _INDENT = 20, 60, 14
_FONT_SIZE, _CHARACTER_WIDTH, _LINE_HEIGHT, _ROW_PADDING = 9, 4.9, 10, 4
_ROW_SEPARATOR = f'border="1" sides="B" color="{palette.WHITE}"'


@dataclass(frozen=True)
class StageMarker:
    """The appearance of a stage at a leaf. `shares` is empty if they are suppressed."""

    number: int
    colour: str
    shares: Sequence[float]
    text: str


def build_stage_markers(
    stage_numbers: Mapping[int, int], stage_shares: Mapping[int, Sequence[float]]
) -> dict[int, StageMarker]:
    """Return a marker for each stage in `stage_numbers`, with its shares if it has any."""
    markers = {}
    for stage, number in stage_numbers.items():
        shares, colour = stage_shares.get(stage, ()), palette.get_categorical_colour(number - 1)
        printed_shares = shares if len(shares) <= _MAX_PRINTED_SHARES else ()
        text = " / ".join(format_percent(share, 0) for share in printed_shares)
        markers[stage] = StageMarker(number, colour, shares, text)
    return markers


def build_subtree_graph(
    subtree: Subtree,
    markers: Mapping[int, StageMarker],
    get_label: Callable[[str], str],
    level_colours: Mapping[str, str],
) -> tuple[GraphImage, str]:
    """Draw the largest paths that fit on a page. Return the graph and a note on what it omits.

    Each branch is an indented row, so the width does not grow with the number of parents.
    """
    layout = _SubtreeLayout(markers, get_label, level_colours)
    tree = subtree.select_largest_paths(
        _MAX_HEIGHT // (_ROW_PADDING + _LINE_HEIGHT),
        lambda root: sum(row.height for row in layout.list_rows(root)) > _MAX_HEIGHT,
    )
    graph = create_digraph()
    graph.node("tree", f"<{layout.format_tree(tree.root)}>", shape="plain")
    return GraphImage(graph), tree.note


class _Span(NamedTuple):
    """The text of a variable's `label`, followed by that of its `levels`. Either may be empty."""

    label: str
    levels: str


class _SubtreeRow(NamedTuple):
    """`has_siblings` says, for each level of indentation, whether another branch follows."""

    lines: list[list[_Span]]
    has_siblings: tuple[bool, ...]
    stage: int | None

    @property
    def height(self) -> int:
        return _ROW_PADDING + _LINE_HEIGHT * len(self.lines)

    @property
    def indent(self) -> int:
        return _INDENT * len(self.has_siblings)


@dataclass(frozen=True)
class _SubtreeLayout:
    """An HTML-like table. A row has connectors, conditions and, at a leaf, a stage's marker."""

    markers: Mapping[int, StageMarker]
    get_label: Callable[[str], str]
    level_colours: Mapping[str, str]

    @cached_property
    def _text_width(self) -> int:
        """The width that all leaves reserve for their text, so that their bars are aligned."""
        return 10 + 5 * max((len(marker.text) for marker in self.markers.values()), default=0)

    def list_rows(self, root: TreeNode) -> list[_SubtreeRow]:
        return [row for node in root.children or [root] for row in self._iterate_rows(node, ())]

    def format_tree(self, root: TreeNode) -> str:
        rows = self.list_rows(root)
        width = max(
            row.indent + 10 + round(_CHARACTER_WIDTH * _count_characters(line))
            for row in rows
            for line in row.lines
        )
        cells = (_format_conditions(row, width) + self._format_marker(row.stage) for row in rows)
        return format_table(*cells, padding=0)

    def _iterate_rows(
        self, node: TreeNode, has_siblings: tuple[bool, ...]
    ) -> Iterator[_SubtreeRow]:
        """Yield the rows in preorder. A chain of nodes that do not fork shares one row."""
        chain = [node]
        while len(node.children) == 1:
            chain.append(node := node.children[0])
        width = _MAX_WIDTH - _BADGE_WIDTH - _BAR_WIDTH - self._text_width
        line_length = int((width - _INDENT * len(has_siblings)) / _CHARACTER_WIDTH)
        yield _SubtreeRow(self._wrap_conditions(chain, line_length), has_siblings, node.stage)
        for child in node.children:
            yield from self._iterate_rows(child, (*has_siblings, child is not node.children[-1]))

    def _wrap_conditions(self, chain: list[TreeNode], line_length: int) -> list[list[_Span]]:
        """Fill lines with whole conditions, and break only one that is longer than a line."""
        lines: list[list[_Span]] = []
        for node in chain:
            label = wrap_text(node.variable and self.get_label(node.variable), line_length, 2)
            levels = wrap_text(join_words(node.levels, "or"), line_length, 4)
            continuation = _Span(f" + {' '.join(label)} ", " ".join(levels))
            if lines and _count_characters([*lines[-1], continuation]) <= line_length:
                lines[-1].append(continuation)
                continue
            label[0] = f"+ {label[0]}" if lines else label[0]
            if len(" ".join(label + levels)) <= line_length:
                lines.append([_Span(f"{label[0]} ", levels[0])])
            else:
                lines += [[_Span(text, "")] for text in label]
                lines += [[_Span("", text)] for text in levels]
        return lines

    def _format_marker(self, stage: int | None) -> str:
        if stage is None:
            return '<td colspan="3"></td>'
        if (marker := self.markers.get(stage)) is None:
            note = escape_text(_("Too small for a figure"))
            return f'<td colspan="3" align="left">{apply_font(f" {note}", _FONT_SIZE)}</td>'
        widths = np.diff(np.round(_BAR_WIDTH * np.cumsum([0, *marker.shares]))).astype(int)
        bar_cells = "".join(
            f'<td fixedsize="true" width="{width}" height="9" bgcolor="{colour}"></td>'
            for width, colour in zip(widths, self.level_colours.values(), strict=False)
            if width
        )
        bar = bar_cells and format_table(bar_cells, padding=0)
        return (
            f'{format_badge(marker.number, marker.colour)}<td cellpadding="2">{bar}</td>'
            f'<td align="left" width="{self._text_width}">'
            f"{apply_font(f' {marker.text}', _FONT_SIZE)}</td>"
        )


def _count_characters(line: list[_Span]) -> int:
    return sum(len(label) + len(levels) for label, levels in line)


def _format_conditions(row: _SubtreeRow, width: int) -> str:
    """Format a cell of `width` points with the connectors and the text of `row`."""
    # A connector is the borders of two cells, in the upper and the lower half of the row.
    lower = ["L" * has_sibling for has_sibling in row.has_siblings]
    upper = lower and [*lower[:-1], "LB"]
    upper_cells, lower_cells = (
        "".join(_format_connector(sides, row.height // 2) for sides in half)
        for half in (upper, lower)
    )
    text = "".join(f'{"".join(map(_format_span, line))}<br align="left"/>' for line in row.lines)
    fill = palette.WHITE if row.stage is None else palette.SURFACE
    upper_cells += (
        f'<td rowspan="2" align="left" width="{width - row.indent}" height="{row.height}" '
        f'bgcolor="{fill}" {_ROW_SEPARATOR}>{text}</td>'
    )
    return f"<td>{format_table(*filter(None, [upper_cells, lower_cells]), padding=0)}</td>"


def _format_span(span: _Span) -> str:
    label = span.label and apply_font(escape_text(span.label), _FONT_SIZE, palette.MUTED_TEXT)
    return label + (span.levels and apply_font(escape_text(span.levels), _FONT_SIZE, bold=True))


def _format_connector(sides: str, height: int) -> str:
    border = sides and f' border="1" sides="{sides}" color="{palette.EDGE}"'
    return f'<td width="4"></td><td width="{_INDENT - 4}" height="{height}"{border}></td>'


def format_badge(number: int | None, colour: str) -> str:
    text = apply_font(str(number or " "), _FONT_SIZE, palette.choose_text_colour(colour), bold=True)
    return f'<td bgcolor="{colour}" width="{_BADGE_WIDTH}" height="14" {_ROW_SEPARATOR}>{text}</td>'
