"""Conversion of Eurostat's formats to a plain long or wide table, with its citation."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from stagewise.errors import InputError
from stagewise.readers.headers import Row
from stagewise.readers.sheets import Sheet
from stagewise.readers.spelling import normalize_identifier
from stagewise.readers.table import TextColumn, TextTable, check_row_count

_SDMX_METADATA = ("dataflow", "structure", "structureid", "structurename", "action", "lastupdate")


def format_citation(code: str) -> str:
    return f"Eurostat, {code.lower()}, doi:10.2908/{code.upper()}"


def normalize_sdmx_header(name: str) -> str:
    """Normalize `name` without the label that SDMX-CSV may append, as in `TIME_PERIOD: Time`."""
    return normalize_identifier(name.partition(":")[0])


def normalize_table(table: TextTable) -> tuple[TextTable, str] | None:
    """Return `table` with one column per dimension, and its source.

    Return None unless it is in the TSV, SDMX-CSV or Data Explorer format.
    """
    names = list(map(normalize_sdmx_header, table.header))
    if key := next((c for c in table.columns if re.search(r"\w\\\w", c.name)), None):
        code = re.match(r"estat_([a-z0-9_]+?)(_filtered)?[.$ (]", table.path.name)
        return _split_key(table, key), format_citation(code[1]) if code else "Eurostat"
    if "obsvalue" in names and "timeperiod" in names:
        return _normalize_sdmx(table)
    if {"flagandfootnotes", "geo", "value"} <= set(names):
        label_headers = {f"{name}label" for name in names}
        columns = [column for column in table.columns if column.key not in label_headers]
        # The Data Explorer wrote `1,234.5` or `1 234.5` in every language.
        decimal = table.decimal or table.default_decimal
        return replace(table, columns=columns, decimal=decimal), "Eurostat"
    return None


def _split_key(table: TextTable, key: TextColumn) -> TextTable:
    """Split a TSV's `key` column, such as `unit,geo\\time`, into one column per dimension."""
    names = key.name.partition("\\")[0].split(",")
    parts = key.values.str.split(",", expand=True).reindex(columns=range(len(names)))
    dimensions = [
        replace(key.replace_values(parts[index].astype("str").fillna("")), name=name.strip())
        for index, name in enumerate(names)
    ]
    return replace(table, columns=dimensions + [c for c in table.columns if c is not key])


def _normalize_sdmx(table: TextTable) -> tuple[TextTable, str]:
    """Extract any labels, which are inline as in `FI:Finland` or follow each column of codes."""
    flows = (re.match(r"ESTAT:(\w+)", text) for c in table.columns[:2] for text in c.values[:1])
    source = next((format_citation(flow[1]) for flow in flows if flow), "")
    columns = [c for c in table.columns if normalize_sdmx_header(c.name) not in _SDMX_METADATA]
    if "STRUCTURE_NAME" in table.header:
        columns = list(map(_attach_labels, columns[::2], columns[1::2], strict=False))
    columns = list(map(_split_labels, columns))
    return replace(table, columns=columns, header=[column.name for column in columns]), source


def _attach_labels(column: TextColumn, labels: TextColumn) -> TextColumn:
    first_rows = np.unique(column.codes, return_index=True)[1]
    pairs = zip(column.values, labels.values.take(labels.codes[first_rows]), strict=True)
    return replace(column, label=labels.name, value_labels=dict(pairs))


def _split_labels(column: TextColumn) -> TextColumn:
    name, _, label = column.name.partition(":")
    column = replace(column, name=name.strip(), label=label.strip() or column.label)
    is_timestamp = column.values.str.contains(r"^[\d-]{10}T")
    has_label = column.values.str.fullmatch(r"[\w@.-]+:.+") & ~is_timestamp
    if not has_label.any() or not (has_label | (column.values == "")).all():
        return column
    parts = column.values.str.partition(":")
    labels = dict(zip(parts[0], parts[2].str.strip(), strict=True))
    return replace(column.replace_values(parts[0]), value_labels=labels)


def find_browser_sheets(sheets: Sequence[Sheet]) -> list[Sheet]:
    """Return the sheets of values in a workbook that the Data Browser exported."""
    return [
        sheet
        for sheet in sheets
        if "".join(next(iter(sheet.read_rows()), [])).startswith("Data extracted on")
        and not sheet.name.startswith("Flags")
    ]


def read_browser_sheets(
    value_sheets: Sequence[Sheet], all_sheets: Sequence[Sheet]
) -> tuple[TextTable, str]:
    """Stack `value_sheets` into one wide table, and return it with its source.

    The rows above each header become dimensions. Flag sheets are looked up in `all_sheets`.
    """
    by_name = {sheet.name: sheet for sheet in all_sheets}
    rows: list[Row] = []
    header: Row = []
    source = "Eurostat"
    for sheet in value_sheets:
        preamble, names, body = _split_browser_sheet(sheet)
        metadata = [[cell for cell in row if cell.strip()] for row in preamble]
        title = "".join(cell for row in metadata[1:2] for cell in row)
        if code := re.search(r"\[(\w+?)(?:\$|__|\])", title):
            source = format_citation(code[1])
        dimensions = dict(row[:2] for row in metadata[3:] if len(row) > 1)
        if flag_sheet := by_name.get(f"Flags {sheet.name.removeprefix('Sheet ')}"):
            body = list(map(_append_flags, body, _split_browser_sheet(flag_sheet)[2], strict=False))
        if header and header != [*dimensions, *names]:
            raise InputError(f"{sheet.path}: its sheets differ in layout. Name one as `sheet`.")
        header = [*dimensions, *names]
        rows += [[*dimensions.values(), *row] for row in body]
    table = Sheet(value_sheets[0].path, "", lambda: [header, *rows]).read_table(header.__eq__)
    return replace(table, columns=list(map(_split_brackets, table.columns))), source


def _append_flags(row: Row, flags: Row) -> Row:
    pairs = zip(row, flags, strict=True)
    return [cell if cell == flag else f"{cell} {flag}" for cell, flag in pairs]


def _split_browser_sheet(sheet: Sheet) -> tuple[list[Row], Row, list[Row]]:
    """Return the rows above the header, the header, and the rows up to the first empty one."""
    rows = list(sheet.read_rows())
    start = next((i for i, row in enumerate(rows) if row[0].endswith(("(Labels)", "(Codes)"))), 0)
    if not start:
        raise InputError(
            f"{sheet.path}, sheet {sheet.name}: no `GEO (Labels)` row. Export it again with "
            "regions in rows and years in columns."
        )
    header = [lower or upper for lower, upper in zip(rows[start], rows[start - 1], strict=True)]
    end = next((i for i in range(start, len(rows)) if not any(rows[i])), len(rows))
    return rows[: start - 1], header, rows[start + 1 : end]


def _split_brackets(column: TextColumn) -> TextColumn:
    """Split labels from the codes that the Data Browser may append: `Unit of measure [UNIT]`."""
    name = re.fullmatch(r"(.+) \[(\w+)\]", column.name)
    parts = column.values.str.extract(r"(.+) \[(.+)\]$")
    if not name or parts[1].isna().any():
        return column
    labels = dict(zip(parts[1], parts[0], strict=True))
    return replace(
        column, name=name[2].lower(), label=name[1], values=parts[1], value_labels=labels
    )


def read_json_stat(path: Path, text: str) -> tuple[TextTable, str]:
    """Return the JSON-stat 2.0 dataset in `text` as a long table, with its source."""
    try:
        return _parse_json_stat(path, json.loads(text))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole JSON-stat 2.0 dataset ({type(error).__name__}: {error}). "
            "Download it again."
        ) from None


def _parse_json_stat(path: Path, dataset: dict[str, Any]) -> tuple[TextTable, str]:
    values = _index_cells(dataset["value"])
    status = dataset.get("status")
    flags = dict.fromkeys(values, status) if isinstance(status, str) else _index_cells(status)
    cells = sorted(values.keys() | flags.keys())
    check_row_count(path, len(cells), "values")
    columns = []
    coordinates = np.unravel_index(np.array(cells, np.intp), list(map(int, dataset["size"])))
    for name, indices in zip(dataset["id"], coordinates, strict=True):
        dimension = dataset["dimension"][name]
        labels = dimension["category"].get("label", {})
        order = dimension["category"].get("index", list(labels))
        codes = sorted(order, key=order.__getitem__) if isinstance(order, dict) else order
        column = TextColumn.from_texts(name, [codes[index] for index in indices])
        columns.append(replace(column, label=dimension.get("label", ""), value_labels=labels))
    columns.append(TextColumn.from_texts("value", [values.get(cell, "") for cell in cells]))
    columns.append(TextColumn.from_texts("flags", [flags.get(cell, "") for cell in cells]))
    extension = dataset.get("extension", {})
    code = extension.get("id") or extension.get("datasetId")
    source = dataset.get("source") or ""
    header = [column.name for column in columns]
    table = TextTable(path, header, columns, np.array(cells, np.intp), decimal=".")
    return table, format_citation(code) if code and source in ("ESTAT", "Eurostat") else source


def _index_cells(cells: Any) -> dict[int, str]:
    """Map flat indices to the non-null `cells`, which are a list or an object keyed by index."""
    items = cells.items() if isinstance(cells, dict) else enumerate(cells or ())
    return {int(index): str(cell) for index, cell in items if cell is not None}
