"""A sheet's content, translated and ready to write."""

from collections.abc import Sequence
from dataclasses import dataclass

from stagewise.report.workbook.headings import Heading

# A longer sheet is impractical to read, and would make the workbook too large for e-mail.
MAX_SHEET_ROWS = 50_000

type CellValue = str | float


@dataclass(frozen=True)
class SheetColumn:
    """`cells` has "" for an empty cell. A numeric column has one of `number_formats` per cell.

    `title` is the heading as written. `source` names the CSV table and column, if there is one.
    """

    title: str
    heading: Heading
    cells: Sequence[CellValue] = ()
    number_formats: Sequence[str] = ()
    source: tuple[str, str] | None = None


@dataclass(frozen=True)
class Sheet:
    """`scope` has the columns with a single value, which is stated once above the table.

    A sheet without `columns` is too long to write, and only its `description` is listed.
    """

    title: str
    description: str
    columns: Sequence[SheetColumn] = ()
    scope: Sequence[SheetColumn] = ()
