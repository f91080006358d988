"""What every worksheet shares: styles, its name and title, sizes and print set-up.

Text is always written with `write_string`. `write` would make a formula or a link of some labels.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, count
from textwrap import wrap
from typing import Any
from unicodedata import east_asian_width

from stagewise.report import palette

# Arial, or a font with its metrics, is on nearly every system, so the widths hold everywhere.
FONT = {"font_name": "Arial", "font_size": 10}
LINE_HEIGHT_POINTS = 13.5
TITLE_ROW_COUNT = 3
_MAX_ROW_HEIGHT_POINTS = 409
_MAX_NAME_LENGTH = 31
_INVALID_NAME_CHARACTERS = re.compile(r"[\[\]:*?/\\\x00-\x1f]")
# Widths are in digits of the default font. Most letters are narrower, and capitals are wider.
_CHARACTER_WIDTH, _CELL_PADDING = 1.0, 2
_MIN_TITLE_WIDTH, _DEFAULT_COLUMN_WIDTH = 80, 9
# A landscape A4 page holds this width with the text scaled to 7 points.
_MAX_PAGE_WIDTH = 184
_MAX_REPEATED_WIDTH = 120
_A4_PAPER, _MARGIN_INCHES = 9, 0.4


class Book:
    """An XlsxWriter `workbook`, with one format per style and a unique name per worksheet."""

    def __init__(self, workbook: Any, accent: str) -> None:
        self.workbook, self.accent = workbook, palette.expand_colour(accent)
        self.get_format = cache(self._add_format)

    def _add_format(self, **properties: object) -> Any:
        return self.workbook.add_format({"valign": "top"} | properties)

    def get_heading_format(self, align: str) -> Any:
        indent = int(align == "left")
        return self.get_format(
            bold=True,
            bg_color=self.accent,
            font_color=palette.WHITE,
            text_wrap=True,
            align=align,
            indent=indent,
            left=1,
            left_color=palette.WHITE,
        )

    def add_worksheet(self, title: str) -> Any:
        used_names = [sheet.name for sheet in self.workbook.worksheets()]
        sheet = self.workbook.add_worksheet(choose_sheet_name(title, used_names))
        sheet.set_paper(_A4_PAPER)
        sheet.set_margins(left=_MARGIN_INCHES, right=_MARGIN_INCHES)
        sheet.set_footer("&L&A&R&P / &N")
        # A label such as "2018" is text on purpose.
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def write_title(self, sheet: Any, lines: Sequence[str], widths: Sequence[float]) -> None:
        """Write a title and its notes, a row each, above columns of `widths`."""
        padded = [*widths, *[_DEFAULT_COLUMN_WIDTH] * _MIN_TITLE_WIDTH]
        last_column, width = next(
            item
            for item in enumerate(accumulate(padded))
            if item[0] and item[1] >= _MIN_TITLE_WIDTH
        )
        title, *notes = lines
        sheet.set_row(0, 1.8 * LINE_HEIGHT_POINTS)
        title_format = self.get_format(bold=True, font_size=15, font_color=self.accent)
        sheet.write_string(0, 0, title, title_format)
        note_format = self.get_format(text_wrap=True, font_color=palette.MUTED_TEXT)
        for row, note in enumerate(notes, 1):
            set_line_count(sheet, row, count_lines(note, width) + 0.25)
            sheet.merge_range(row, 0, row, last_column, "", note_format)
            sheet.write_string(row, 0, note, note_format)


def set_columns(sheet: Any, widths: Sequence[float], key_count: int) -> None:
    """Set the column `widths`, and print them on as many pages across as keeps the text legible.

    The first `key_count` columns identify a row, so each page repeats as many of them as fit.
    """
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    key_count = count_columns(widths[:key_count], _MAX_REPEATED_WIDTH)
    page_count, page_width = 1, 0.0
    for width in widths:
        page_width += width
        if page_width > _MAX_PAGE_WIDTH:
            page_count += 1
            page_width = sum(widths[:key_count]) + width
    sheet.set_landscape()
    sheet.fit_to_pages(page_count, 0)
    if page_count > 1 and key_count:
        sheet.repeat_columns(0, key_count - 1)


def count_columns(widths: Sequence[float], max_width: float) -> int:
    """Return how many of the first columns fit in `max_width`."""
    return bisect(list(accumulate(widths)), max_width)


def choose_sheet_name(title: str, used_names: Iterable[str]) -> str:
    """Return `title` as a name that Excel accepts, numbered if it is among `used_names`."""
    # Excel reserves the name "History".
    reserved = {"", "history", *(name.lower() for name in used_names)}
    text = " ".join(_INVALID_NAME_CHARACTERS.sub(" ", title).split())
    suffixes = (f" {number}" if number > 1 else "" for number in count(1))
    names = ((text[: _MAX_NAME_LENGTH - len(end)] + end).strip(" '") for end in suffixes)
    return next(name for name in names if name.lower() not in reserved)


def measure_text(text: str) -> float:
    """Return the column width that holds `text` on one line."""
    return _CHARACTER_WIDTH * _count_cells(text) + _CELL_PADDING


def count_lines(text: str, width: float) -> int:
    """Return the number of lines that `text` wraps to in a column of `width`."""
    if measure_text(text) <= width and "\n" not in text:
        return 1
    capacity = (width - _CELL_PADDING) / _CHARACTER_WIDTH * len(text) / max(1, _count_cells(text))
    return sum(len(wrap(line, max(1, round(capacity)))) or 1 for line in text.split("\n"))


def count_row_lines(texts: Iterable[str], widths: Iterable[float]) -> int:
    """Return the number of lines in a row that has `texts` in its first columns."""
    return max(map(count_lines, texts, widths, strict=False))


def set_line_count(sheet: Any, row: int, line_count: float) -> None:
    """Set the height of `row`. Some spreadsheet programs do not fit it to wrapped text."""
    sheet.set_row(row, min(_MAX_ROW_HEIGHT_POINTS, LINE_HEIGHT_POINTS * line_count))


def _count_cells(text: str) -> int:
    """Count the characters of `text`, and each full-width one twice."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))
