"""The cover sheet: the key findings, the linked contents, and notes on reading the figures."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import quote_sheetname

from stagewise.i18n import _
from stagewise.report import advice, findings, movements, palette
from stagewise.report.data import ReportData, StudyData
from stagewise.report.formatting import format_labelled
from stagewise.report.notices import list_notices, list_prominent_notices
from stagewise.report.series import WITHHELD
from stagewise.report.workbook.layout import (
    Book,
    count_lines,
    count_row_lines,
    set_line_count,
)

_COLUMN_WIDTHS = (32, 92)
_TITLE_FONT_SCALE = 1.5


class CoverEntry(NamedTuple):
    """`subject` links to the worksheet named `target`, if there is one."""

    subject: str
    text: str
    target: str = ""


def write_cover(
    book: Book, worksheet: Any, overview: StudyData, contents: Sequence[CoverEntry]
) -> None:
    data = overview.outcomes[0]
    worksheet.hide_gridlines(2)
    worksheet.fit_to_pages(1, 0)
    for column, width in enumerate(_COLUMN_WIDTHS):
        worksheet.set_column(column, column, width)
    title_format = book.get_format(bold=True, font_size=15, font_color=book.accent, text_wrap=True)
    line_count = count_lines(data.study.title, sum(_COLUMN_WIDTHS) / _TITLE_FONT_SCALE)
    set_line_count(worksheet, 0, line_count * _TITLE_FONT_SCALE)
    worksheet.merge_range(0, 0, 0, 1, "", title_format)
    worksheet.write_string(0, 0, data.study.title, title_format)
    row = _write_entries(book, worksheet, 1, _list_survey_entries(data))
    blocks = [
        *_iterate_finding_blocks(overview),
        (_("Contents"), contents),
        (_("Notes on the data"), _list_note_entries(data)),
    ]
    for heading, entries in blocks:
        style = book.get_heading_format("left")
        set_line_count(worksheet, row + 1, count_lines(heading, sum(_COLUMN_WIDTHS)))
        worksheet.merge_range(row + 1, 0, row + 1, 1, "", style)
        worksheet.write_string(row + 1, 0, heading, style)
        row = _write_entries(book, worksheet, row + 2, entries)


def _write_entries(book: Book, worksheet: Any, start: int, entries: Sequence[CoverEntry]) -> int:
    """Write a row per entry from row `start`, and return the next row."""
    style = {"text_wrap": True, "align": "left", "indent": 1}
    link_format = book.get_format(font_color=palette.ACCENT, underline=1, **style)
    for row, (subject, text, target) in enumerate(entries, start):
        line_count = count_row_lines((subject, text), _COLUMN_WIDTHS)
        set_line_count(worksheet, row, line_count + 0.25)
        if target:
            url = f"internal:{quote_sheetname(target)}!A1"
            worksheet.write_url(row, 0, url, link_format, subject)
        else:
            worksheet.write_string(row, 0, subject, book.get_format(bold=True, **style))
        worksheet.write_string(row, 1, text, book.get_format(**style))
    return start + len(entries)


def _list_survey_entries(data: ReportData) -> list[CoverEntry]:
    synthetic = CoverEntry(
        _("Synthetic data."),
        _("Every figure in this report is invented, and describes no real people or places."),
    )
    return [
        *[synthetic] * data.study.synthetic,
        CoverEntry(_("Survey"), findings.describe_survey(data)),
        *(CoverEntry(_("Caveat"), notice) for notice in list_prominent_notices(data)),
    ]


def _iterate_finding_blocks(overview: StudyData) -> Iterator[tuple[str, list[CoverEntry]]]:
    for data in overview.outcomes:
        entries = [CoverEntry(finding.subject, str(finding)) for finding in _list_findings(data)]
        if not data.outcome_index and (ratings := movements.describe_moved_ratings(overview)):
            entries.append(CoverEntry(_("Scorecard"), ratings))
        yield format_labelled(_("Key findings"), data.labels.outcome), entries


def _list_findings(data: ReportData) -> list[findings.Finding]:
    return [
        findings.build_headline_finding(data),
        *movements.list_change_findings(data),
        *filter(None, [advice.build_advice(data)]),
        *filter(None, [findings.build_country_finding(data)]),
        *findings.list_driver_findings(data),
        *findings.list_group_findings(data),
        *advice.list_package_findings(data),
        *advice.list_context_findings(data),
    ]


def _list_note_entries(data: ReportData) -> list[CoverEntry]:
    prominent = list_prominent_notices(data)
    return [
        *(CoverEntry(_("Caveat"), text) for text in list_notices(data) if text not in prominent),
        CoverEntry(_(WITHHELD), data.labels.suppression_note),
        CoverEntry(
            _("Change"),
            _("Gaps and changes of shares are in percentage points, worked out before rounding."),
        ),
    ]
