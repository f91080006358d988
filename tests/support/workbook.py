"""Read an English `report.xlsx`, either as people see it or decoded to the result tables."""

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from stagewise.report.formatting import capitalize_first
from stagewise.report.labels import get_variable_label
from stagewise.report.workbook import headings
from stagewise.report.workbook.headings import CellType
from stagewise.report.workbook.specs import SHEET_SPECS
from stagewise.schemas import TABLES


def read_cells(path):
    """Return the rows of each sheet by its name. An empty cell is ""."""
    workbook = CalamineWorkbook.from_path(path)
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def parse_sheet(rows):
    """Return a sheet's table under its headings, with a column for each value above the table."""
    _, _, (scope, *_), titles, *body = rows
    constants = dict(
        part.split(": ", 1)
        for part in scope.removeprefix("Synthetic data. ").split(" · ")
        if ": " in part
    )
    return pd.DataFrame(body, columns=titles).assign(**constants)


def decode_workbook(path, tables):
    """Return each table sheet by its table's name, with that table's column names and codes.

    `tables` is a `ReportTables` that gives the variables' labels. A withheld figure is NaN and sets
    `hidden`. A difference in percentage points is a fraction. `measure` keeps its label.
    """
    sheets = read_cells(path)
    variables = {get_variable_label(tables, name): name for name in tables.study.variables}
    return {
        name: _decode_sheet(name, parse_sheet(sheets[spec.title]), variables)
        for name, spec in SHEET_SPECS.items()
        if spec.title in sheets
    }


def _decode_sheet(name, sheet, variables):
    columns = {"wave": headings.WAVE, "outcome": headings.OUTCOME, **SHEET_SPECS[name].columns}
    assert set(sheet) <= {heading.text for heading in columns.values()}
    table = pd.DataFrame({"hidden": sheet.eq("Withheld").any(axis=1)})
    for column, heading in columns.items():
        cells = sheet.get(heading.text, pd.Series("", sheet.index))
        if heading.labels:
            codes = {capitalize_first(label): code for code, label in heading.labels.items()}
            table[column] = cells.map(codes)
        elif heading.is_numeric:
            table[column] = pd.to_numeric(cells.mask(cells.isin(["", "Withheld"]), np.nan))
            if heading.cell_type == CellType.NUMBER and (table[column] % 1 == 0).all():
                table[column] = table[column].astype(int)
        else:
            is_variable = heading.cell_type == CellType.VARIABLE
            table[column] = (cells.replace(variables) if is_variable else cells).mask(cells == "")
    for column, heading in columns.items():
        if heading.cell_type == CellType.DIFFERENCE:
            is_score = column in TABLES[name].score_column_names
            is_share = table["measure"].astype(str).str.startswith("Share") if is_score else True
            table[column] = (table[column] / np.where(is_share, 100, 1)).round(10)
    if "rule" in table:
        table["rule"] = table["rule"].fillna(0).astype(int)
    if "level_1" in table:
        table["level_1"] = table["level_1"].where(table["variable_1"].notna())
    return table
