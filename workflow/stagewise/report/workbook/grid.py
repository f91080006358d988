"""Write a sheet as a table with a title, frozen headings and filters."""

import re
from typing import Any

import numpy as np

from stagewise.report import palette
from stagewise.report.formatting import format_labelled, join_sentences
from stagewise.report.workbook.cells import map_unique
from stagewise.report.workbook.headings import CellType
from stagewise.report.workbook.layout import (
    TITLE_ROW_COUNT,
    Book,
    count_columns,
    count_lines,
    count_row_lines,
    measure_text,
    set_columns,
    set_line_count,
)
from stagewise.report.workbook.sheet import Sheet, SheetColumn

_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 9, 56
_MAX_HEADING_LINES, _BOLD_FACTOR = 3, 1.05
_MAX_FROZEN_WIDTH = 90
# The columns before the first of these identify a row. Otherwise the first two do.
_FIGURE_TYPES = (CellType.ESTIMATE, CellType.DIFFERENCE)


def write_grid(book: Book, worksheet: Any, sheet: Sheet, marker: str) -> None:
    """Write `sheet`. `marker` precedes its scope, and says that the data are synthetic."""
    columns, widths = sheet.columns, list(map(_measure_column, sheet.columns))
    scope = [format_labelled(column.title, str(column.cells[0])) for column in sheet.scope]
    book.write_title(
        worksheet,
        [sheet.title, sheet.description, join_sentences(marker, " · ".join(scope))],
        widths,
    )
    line_count = count_row_lines(
        (column.title for column in columns), (width - 1 for width in widths)
    )
    # The additional line holds the filter buttons, which would otherwise cover the text.
    set_line_count(worksheet, TITLE_ROW_COUNT, line_count + 1)
    first_row, row_count = TITLE_ROW_COUNT + 1, len(columns[0].cells)
    line_counts = np.ones(row_count, int)
    for index, (column, width) in enumerate(zip(columns, widths, strict=True)):
        align = "right" if column.number_formats else "left"
        worksheet.write_string(TITLE_ROW_COUNT, index, column.title, book.get_heading_format(align))
        if column.number_formats:
            _write_numbers(book, worksheet, index, column)
        else:
            line_counts = np.maximum(
                line_counts, _write_labels(book, worksheet, index, column, width)
            )
    for row in np.flatnonzero(line_counts > 1).tolist():
        set_line_count(worksheet, first_row + row, int(line_counts[row]))
    types = [column.heading.cell_type for column in columns]
    key_count = next((index for index, kind in enumerate(types) if kind in _FIGURE_TYPES), 2)
    set_columns(worksheet, widths, key_count)
    worksheet.freeze_panes(first_row, count_columns(widths[:key_count], _MAX_FROZEN_WIDTH))
    worksheet.repeat_rows(TITLE_ROW_COUNT)
    worksheet.autofilter(TITLE_ROW_COUNT, 0, TITLE_ROW_COUNT + row_count, len(columns) - 1)


def _write_numbers(book: Book, worksheet: Any, index: int, column: SheetColumn) -> None:
    formats = map_unique(lambda code: book.get_format(num_format=code), column.number_formats)
    text_format = book.get_format(align="right", font_color=palette.MUTED_TEXT)
    for row, (cell, style) in enumerate(
        zip(column.cells, formats, strict=True), TITLE_ROW_COUNT + 1
    ):
        if not isinstance(cell, str):
            worksheet.write_number(row, index, cell, style)
        elif cell:
            worksheet.write_string(row, index, cell, text_format)


def _write_labels(
    book: Book, worksheet: Any, index: int, column: SheetColumn, width: float
) -> list[int]:
    """Write a text column, and return the number of lines in each cell."""
    style = book.get_format(text_wrap=True, align="left", indent=1)
    for row, cell in enumerate(column.cells, TITLE_ROW_COUNT + 1):
        if cell:
            worksheet.write_string(row, index, str(cell), style)
    return map_unique(lambda cell: count_lines(cell, width - 1), column.cells)


def _measure_column(column: SheetColumn) -> float:
    """Return a width that holds every number, and the heading without breaking a word."""
    values = set(column.cells)
    texts = [value for value in values if isinstance(value, str)]
    if numbers := [abs(value) for value in values if not isinstance(value, str)]:
        # The last section of a format has all its digits and its suffix.
        codes = (re.sub('["#,]', "", code.split(";")[-1]) for code in set(column.number_formats))
        texts.append(f"-{max(numbers):,.0f}{max(codes, key=len)}")
    width = (
        max(
            _MIN_COLUMN_WIDTH,
            *map(measure_text, texts),
            *(_BOLD_FACTOR * measure_text(word) for word in column.title.split()),
        )
        + 1
    )
    while count_lines(column.title, width) > _MAX_HEADING_LINES and width < _MAX_COLUMN_WIDTH:
        width += 1
    return min(width, _MAX_COLUMN_WIDTH)
