"""Generate the column reference from the table schemas.

python -m stagewise.schemas.reference docs
"""

import sys
from pathlib import Path

from stagewise.schemas import TABLES
from stagewise.schemas.table import Column

_INTRODUCTION = """\
# Result tables

<!-- Written by `python -m stagewise.schemas.reference docs`. Edit schemas/ instead. -->

Each table is a UTF-8 file `tables/NAME.csv` with exact figures. Its first column, `wave`, is the
wave's name in the study file, and the columns below follow in order. They are the same for every
study, and a table that does not apply has its header and no rows. Only a study with several
outcomes has the column `outcome`.

| Type or unit | Meaning |
|---|---|
| Empty cell | The figure is suppressed, undefined or does not apply |
| Proportion | From 0 to 1. A difference of 0.05 is five percentage points |
| The measure's | A proportion, or scale points for `mean`, or -100 to 100 for `nps` |
| List | Items separated by `; `. An item that contains `;` is quoted as in CSV |

The report is made from a copy of these tables that has passed [disclosure control](disclosure.md).
That copy lacks the columns marked "analyst only", and adds those marked "report only". The
[workbook](workbook.md) shows its main columns under plain headings.
"""
_TYPE_NAMES = {"str": "text", "bool": "boolean", "int64": "integer", "float64": "number"}


def render_reference() -> str:
    """Return the text of `docs/tables.md`."""
    lines = [_INTRODUCTION]
    for name, schema in TABLES.items():
        lines += [f"## `{name}`", "", f"{schema.description}. {schema.note}".strip(), ""]
        lines += ["| Column | Type | Unit | Meaning |", "|---|---|---|---|"]
        lines += map(_format_column, [*schema.key_columns[1:], *schema.columns])
        lines += (_format_column(extra, " (report only)") for extra in schema.disclosure_columns)
        lines.append("")
    return "\n".join(lines)


def _format_column(column: Column, suffix: str = "") -> str:
    values = ", ".join(f"`{value}`" if value else "empty" for value in column.values)
    type_name = values or _TYPE_NAMES[column.dtype.lower()]
    meaning = column.description + (" (analyst only)" if column.analyst_only else suffix)
    return f"| `{column.name}` | {type_name} | {column.unit} | {meaning} |"


if __name__ == "__main__":
    Path(sys.argv[1], "tables.md").write_text(render_reference(), encoding="utf-8")
