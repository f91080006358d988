"""Build the sheet of a shareable table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stagewise.disclosure.rounding import compute_decimals
from stagewise.i18n import _
from stagewise.report.data import StudyData
from stagewise.report.formatting import join_sentences
from stagewise.report.units import SHARE_UNITS, get_units
from stagewise.report.workbook import headings
from stagewise.report.workbook.cells import (
    build_labels,
    build_numbers,
    list_estimate_formats,
    list_number_formats,
    map_unique,
)
from stagewise.report.workbook.headings import CellType, Heading
from stagewise.report.workbook.rows import name_measures, select_rows
from stagewise.report.workbook.sheet import MAX_SHEET_ROWS, Sheet, SheetColumn
from stagewise.report.workbook.specs import SHEET_SPECS
from stagewise.schemas import TABLES

# A test's result is False where there is no change to test, so it is shown only beside a change.
_TESTED_COLUMNS = {
    "significant": ("change",),
    "notable": ("like_change", "change"),
    "like_significant": ("like_change",),
    "notable_from_first": ("change_from_first",),
}
# In a suppressed row these read "Withheld", and the other figures are empty.
_MAIN_COLUMNS = ("share", "estimate", "gain", "observed_change", "performance")
# The CSV table and column behind each column that is not in its sheet's own CSV table.
_DERIVED_SOURCES = {
    "conditions": ("segment_rules", "level"),
    "model_level": ("variables", "level"),
    "other_context": ("dissimilarity", "column"),
    "other_stage": None,
    "pooled": None,
}


def build_table_sheet(overview: StudyData, name: str) -> Sheet | None:
    """Return the sheet of table `name`, or None if it has no rows or is not for the audience."""
    spec, has_diagnostics = SHEET_SPECS[name], overview.study.report.has_diagnostics
    if (spec.is_diagnostic and not has_diagnostics) or overview.tables.frames[name].empty:
        return None
    table, sheet = select_rows(overview, name), Sheet(_(spec.title), _(spec.description))
    if table.empty:
        return None
    if len(table) > MAX_SHEET_ROWS:
        return refer_to_file(sheet, f"tables/{name}.csv")
    columns = [
        _build_column(overview, name, table, column, heading)
        for column, heading in {
            "wave": headings.WAVE,
            "outcome": headings.OUTCOME,
            **spec.columns,
        }.items()
        if column in table and (has_diagnostics or not heading.is_diagnostic)
    ]
    if not overview.outcomes[1:]:
        # The CSV tables of a single outcome have no such column.
        columns = [
            replace(item, source=None) if item.heading is headings.OUTCOME else item
            for item in columns
        ]
    return add_columns(sheet, columns)


def refer_to_file(sheet: Sheet, path: str) -> Sheet:
    """Return `sheet` as an entry of the contents that points to `path`."""
    reference = _("Too long for a sheet: see {file}.", file=path)
    return replace(sheet, description=join_sentences(sheet.description, reference))


def add_columns(sheet: Sheet, columns: list[SheetColumn]) -> Sheet:
    """Return `sheet` with the `columns` that are not empty. Constant ones may become its scope."""
    scope: list[SheetColumn] = []
    kept: list[SheetColumn] = []
    for column in columns:
        values = set(column.cells)
        if values != {""}:
            (scope if column.heading.is_scope and len(values) == 1 else kept).append(column)
    return replace(sheet, columns=kept, scope=scope)


def _build_column(
    overview: StudyData, name: str, table: pd.DataFrame, column: str, heading: Heading
) -> SheetColumn:
    empty = SheetColumn(heading.text, heading, source=_DERIVED_SOURCES.get(column, (name, column)))
    values = table[column]
    if column == "measure":
        return replace(empty, cells=name_measures(overview, table))
    if column in _TESTED_COLUMNS:
        changes = table.filter(_TESTED_COLUMNS[column]).iloc[:, 0]
        values = values.astype(object).where(changes.notna())
    if not heading.is_numeric:
        return replace(empty, cells=build_labels(overview, heading, values))
    numbers = values.to_numpy(float, na_value=np.nan)
    if heading.cell_type in (CellType.NUMBER, CellType.P_VALUE):
        number_formats = list_number_formats(heading, numbers)
    else:
        is_score = column in TABLES[name].score_column_names
        units = map_unique(get_units, table["measure"]) if is_score else [SHARE_UNITS] * len(table)
        number_formats = list_estimate_formats(
            heading, units, compute_decimals(name, table, column)
        )
        if heading.cell_type == CellType.DIFFERENCE:
            # The product of a rounded share and 100 has a floating-point error.
            numbers = (numbers * [unit.factor for unit in units]).round(10)
    is_withheld = table.get("hidden", False) if column in _MAIN_COLUMNS else False
    cells = build_numbers(numbers + 0.0, is_withheld)  # Adding zero removes the sign of -0.0.
    return replace(empty, cells=cells, number_formats=number_formats)
