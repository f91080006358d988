"""The workbook's banner: each measure by every group, with its significance letters and base."""

from collections.abc import Sequence
from typing import Any

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.banner import LETTERS_NOTE, Banner, BannerRow
from stagewise.report.series import WITHHELD
from stagewise.report.units import get_units
from stagewise.report.workbook import headings
from stagewise.report.workbook.cells import get_estimate_format
from stagewise.report.workbook.layout import (
    TITLE_ROW_COUNT,
    Book,
    count_row_lines,
    measure_text,
    set_columns,
    set_line_count,
)
from stagewise.report.workbook.sheet import Sheet, SheetColumn

_LABEL_COLUMN_WIDTHS = (34, 30)
_MIN_FIGURE_COLUMN_WIDTH, _MAX_FIGURE_COLUMN_WIDTH = 12, 24
# Each measure has a row for each of these.
_ROW_HEADINGS = (headings.ESTIMATE, headings.HIGHER_THAN, headings.BASE)
_TOTAL_COLUMN = len(_LABEL_COLUMN_WIDTHS) + 1


def build_banner_sheet() -> Sheet:
    """Return the banner's entry in the contents and the glossary. Its columns have no cells."""
    sources = {
        headings.MEASURE: ("crosstabs", "measure"),
        headings.TOTAL: ("measures", "estimate"),
        headings.ESTIMATE: ("crosstabs", "estimate"),
        headings.HIGHER_THAN: ("crosstabs", "higher_than"),
        headings.BASE: ("crosstabs", "base"),
    }
    columns = [SheetColumn(key.text, key, source=source) for key, source in sources.items()]
    return Sheet(_("Breakdowns"), _("Every measure in the latest wave, group by group."), columns)


def write_banners(book: Book, worksheet: Any, banners: Sequence[Banner], scope: str) -> None:
    """Write `banners` one under another. `scope` is stated under the title."""
    words = [word for banner in banners for group in banner.letters for word in group.split()]
    figure_width = max(_MIN_FIGURE_COLUMN_WIDTH, *map(measure_text, [*words, _(WITHHELD)]))
    figure_count = 1 + max(len(banner.letters) for banner in banners)
    widths = [
        *_LABEL_COLUMN_WIDTHS,
        max(measure_text(heading.text) for heading in _ROW_HEADINGS),
        *[min(figure_width, _MAX_FIGURE_COLUMN_WIDTH)] * figure_count,
    ]
    sheet = build_banner_sheet()
    book.write_title(worksheet, [sheet.title, _(LETTERS_NOTE), scope], widths)
    worksheet.hide_gridlines(2)
    set_columns(worksheet, widths, _TOTAL_COLUMN)
    index = TITLE_ROW_COUNT
    for banner in banners:
        groups = (f"{group} ({letter})" for group, letter in banner.letters.items())
        titles = [banner.label, headings.MEASURE.text, "", headings.TOTAL.text, *groups]
        set_line_count(worksheet, index, count_row_lines(titles, widths))
        for column, title in enumerate(titles):
            style = book.get_heading_format("left" if column < _TOTAL_COLUMN else "right")
            worksheet.write_string(index, column, title, style)
        index += 1
        for row in banner.rows:
            _write_measure(book, worksheet, index, row)
            index += len(_ROW_HEADINGS)
        index += 1


def _write_measure(book: Book, worksheet: Any, index: int, row: BannerRow) -> None:
    """Write the rows of figures, letters and bases, from row `index`."""
    border, units = {"top": 1, "top_color": palette.BORDER}, get_units(row.total["measure"])
    label_format = book.get_format(text_wrap=True, align="left", indent=1, **border)
    labels, last_index = [row.label, row.measure], index + len(_ROW_HEADINGS) - 1
    line_count = count_row_lines(labels, _LABEL_COLUMN_WIDTHS)
    set_line_count(worksheet, last_index, max(1, line_count - (last_index - index)))
    for column, text in enumerate(labels):
        worksheet.merge_range(index, column, last_index, column, "", label_format)
        worksheet.write_string(index, column, text, label_format)
    for offset, heading in enumerate(_ROW_HEADINGS):
        style = book.get_format(font_color=palette.MUTED_TEXT, **({} if offset else border))
        worksheet.write_string(index + offset, _TOTAL_COLUMN - 1, heading.text, style)
    note_format = book.get_format(font_color=palette.MUTED_TEXT, align="right", num_format="#,##0")
    for column, cell in enumerate([row.total | {"letters": ""}, *row.cells], _TOTAL_COLUMN):
        decimals = (units if column == _TOTAL_COLUMN else units.for_groups).decimals
        number_format = get_estimate_format(units, decimals)
        style = book.get_format(align="right", num_format=number_format, **border)
        if cell and not cell["hidden"]:
            worksheet.write_number(index, column, cell["estimate"], style)
            worksheet.write_string(index + 1, column, cell["letters"], note_format)
            worksheet.write_number(index + 2, column, cell["base"], note_format)
        else:
            worksheet.write_string(index, column, _(WITHHELD), style)
