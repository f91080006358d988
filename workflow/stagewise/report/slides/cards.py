"""Findings as tinted cards of text."""

from collections.abc import Iterator, Sequence
from itertools import batched

from stagewise.report.findings import Finding
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.layouts import Layout
from stagewise.report.slides.shapes import SlideCanvas
from stagewise.report.slides.text import Paragraph, measure_paragraphs

_PADDING = 12
_GAP = 10
_MIN_COLUMN_WIDTH = 270
_MAX_EXTRA_HEIGHT = 100
_FONT_SIZES = (16, 14, 13, 12)

type _Card = list[Paragraph]


def add_cards(canvas: SlideCanvas, box: Box, findings: Sequence[Finding]) -> None:
    """Fill `box` with a grid. To fit, use smaller text, omit the caveats, then the last cards."""
    # Cards of prose alone are read from top to bottom.
    has_figures = any(finding.figure for finding in findings)
    max_columns = max(1, int(box.width / _MIN_COLUMN_WIDTH) * has_figures)
    column_count = 2 if len(findings) == 4 <= 2 * max_columns else min(len(findings), max_columns)
    columns = box.split_columns(column_count, _GAP)
    width = columns[0].width - 2 * _PADDING
    for cards in _iterate_variants(canvas.layout, findings, width, box.height - 2 * _PADDING):
        rows = list(batched(cards, column_count, strict=False))
        heights = [2 * _PADDING + max(measure_paragraphs(x, width) for x in row) for row in rows]
        if (slack := box.height - _GAP * (len(rows) - 1) - sum(heights)) >= 0:
            break
    top = box.top
    for row, height in zip(rows, heights, strict=True):
        height += min(slack / len(rows), _MAX_EXTRA_HEIGHT)
        for card, column in zip(row, columns, strict=False):
            canvas.add_text("Card", column._replace(top=top, height=height), card, _PADDING)
        top += height + _GAP


def _iterate_variants(
    layout: Layout, findings: Sequence[Finding], width: float, height: float
) -> Iterator[list[_Card]]:
    """Yield the cards with ever less text. The last variant is one card that fits `height`."""
    for count in range(len(findings), 0, -1):
        for has_caveats in (True, False):
            for size in _FONT_SIZES:
                yield [_build_card(layout, x, size, width, has_caveats) for x in findings[:count]]
    paragraph = Paragraph(str(findings[0]), layout.create_font(_FONT_SIZES[-1]))
    yield [[paragraph.fit(width, height, _FONT_SIZES[-1])]]


def _build_card(
    layout: Layout, finding: Finding, size: float, width: float, has_caveat: bool
) -> _Card:
    figure_font = layout.create_font(2 * size, "accent", is_bold=True)
    if figure_font.measure_width(finding.figure) > width:
        figure_font = figure_font.resize(size + 2)
    first, *others = (
        Paragraph(text, font, size / 4)
        for text, font in (
            (finding.subject, layout.create_font(size, is_bold=True)),
            (finding.figure, figure_font),
            (finding.text, layout.create_font(size)),
            ("; ".join(map(str, finding.conditions)), layout.create_font(size)),
            (finding.caveat * has_caveat, layout.create_font(max(11, size - 3), "muted")),
        )
        if text
    )
    return [first._replace(space_before=0), *others]
