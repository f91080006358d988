"""The sheet that explains every heading of the workbook."""

from collections.abc import Mapping

from stagewise.i18n import _
from stagewise.report.workbook import headings
from stagewise.report.workbook.sheet import Sheet, SheetColumn

_HEADINGS = (
    headings.SHEET,
    headings.HEADING,
    headings.EXPLANATION,
    headings.CSV_FILE,
    headings.CSV_COLUMN,
)


def build_glossary(sheets: Mapping[str, Sheet]) -> Sheet:
    """Explain the columns of `sheets`, which are keyed by their worksheets' names."""
    title = _("Glossary")
    own_sheet = Sheet(title, "", [SheetColumn(heading.text, heading) for heading in _HEADINGS])
    rows = [
        (name, column.title, _(column.heading.explanation), *_format_source(column))
        for name, sheet in [*sheets.items(), (title, own_sheet)]
        for column in [*sheet.scope, *sheet.columns]
    ]
    columns = [
        SheetColumn(heading.text, heading, cells)
        for heading, cells in zip(_HEADINGS, zip(*rows, strict=True), strict=True)
    ]
    return Sheet(title, _("What each heading in this workbook means."), columns)


def _format_source(column: SheetColumn) -> tuple[str, str]:
    return (f"tables/{column.source[0]}.csv", column.source[1]) if column.source else ("", "")
