"""Native tables, with measured columns and rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stagewise.report.formatting import join_sentences
from stagewise.report.slides.elements import (
    SlideTable,
    describe_omitted_rows,
    describe_omitted_waves,
    select_indices,
)
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.shapes import SlideCanvas
from stagewise.report.slides.text import Font, Paragraph

_FONT_SIZES = (16, 14, 12)
_HORIZONTAL_PADDING = 5
_VERTICAL_PADDING = 2.5
_MIN_TEXT_WIDTH = 170
_MAX_HEADING_WIDTH = 90
_MAX_NUMERIC_COLUMNS = 7
_MAX_LINES = 3
_MAX_STRETCH = 1.6


class _Column(NamedTuple):
    """`cells` start with the heading, and `width` is without padding."""

    cells: Sequence[Paragraph]
    width: float
    is_numeric: bool

    @property
    def min_width(self) -> float:
        """Text may wrap, and a number may not."""
        return self.width if self.is_numeric else min(self.width, _MIN_TEXT_WIDTH)


def add_table(canvas: SlideCanvas, box: Box, table: SlideTable, alt_text: str) -> str:
    """Add as much of `table` as fits `box`. Return sentences about what is omitted."""
    total = len(table.rows)
    for size in _FONT_SIZES:
        fonts = canvas.layout.create_font(size), canvas.layout.create_font(size, is_bold=True)
        preferred_columns = _omit_numeric_columns(_measure_columns(table, *fonts), math.inf)
        columns = _resize_columns(_omit_numeric_columns(preferred_columns, box.width), box.width)
        heights = [
            2 * _VERTICAL_PADDING + max(_measure_cell(column, index) for column in columns)
            for index in range(total + 1)
        ]
        if sum(heights) <= box.height and len(columns) == len(preferred_columns):
            break
    for count in range(total, 0, -1):
        indices = [0, *(i + 1 for i in select_indices(table.retention_order, total, count))]
        if (height := sum(heights[index] for index in indices)) <= box.height:
            break
    stretch = min(_MAX_STRETCH, box.height / height)
    canvas.add_shape(
        "render_table",
        alt_text,
        box._replace(height=stretch * height),
        columns,
        {index: stretch * heights[index] for index in indices},
        _HORIZONTAL_PADDING,
        _VERTICAL_PADDING,
    )
    return join_sentences(
        describe_omitted_rows(count, total),
        describe_omitted_waves(len(columns), len(table.headings)),
    )


def _measure_cell(column: _Column, index: int) -> float:
    text, font, _ = column.cells[index]
    return max(font.line_height, font.measure_height(text, column.width))


def _measure_columns(table: SlideTable, regular: Font, bold: Font) -> list[_Column]:
    """Give each column the width at which only its heading may wrap."""
    columns = []
    for index, heading in enumerate(table.headings):
        font = bold if index == table.emphasis_index else regular
        texts, label = [row[index] for row in table.rows], heading.removeprefix(">")
        word_width = max(map(bold.measure_width, label.split(" ")))
        heading_width = min(
            bold.measure_width(label), max(word_width, _MAX_HEADING_WIDTH), _MIN_TEXT_WIDTH
        )
        cells = [Paragraph(label, bold), *(Paragraph(text, font) for text in texts)]
        width = 1 + max(heading_width, *map(font.measure_width, texts))
        columns.append(_Column(cells, width, is_numeric=label != heading))
    return columns


def _omit_numeric_columns(columns: list[_Column], width: float) -> list[_Column]:
    """Omit the first numeric columns until there are few enough, and the others fit `width`."""
    numeric_columns = [column for column in columns if column.is_numeric]
    is_too_wide = sum(column.min_width + 2 * _HORIZONTAL_PADDING for column in columns) > width
    if len(numeric_columns) <= (1 if is_too_wide else _MAX_NUMERIC_COLUMNS):
        return columns
    return _omit_numeric_columns([x for x in columns if x is not numeric_columns[0]], width)


def _resize_columns(columns: list[_Column], width: float) -> list[_Column]:
    """Interpolate between the columns' minimum and preferred widths, so that they fill `width`."""
    width -= 2 * _HORIZONTAL_PADDING * len(columns)
    min_total = sum(column.min_width for column in columns)
    preferred_total = sum(column.width for column in columns)
    resized = []
    for column in columns:
        if width >= preferred_total:
            column_width = column.width + (width - preferred_total) / len(columns)
        else:
            totals, widths = [0, min_total, preferred_total], [0, column.min_width, column.width]
            column_width = float(np.interp(width, totals, widths))
        cells = [cell.shorten(column_width, _MAX_LINES) for cell in column.cells]
        resized.append(column._replace(cells=cells, width=column_width))
    return resized
