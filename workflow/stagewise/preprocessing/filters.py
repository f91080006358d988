"""Row selection by the study keys `filter` and `exclude`, before any other column is validated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stagewise import limits
from stagewise.arrays import BoolArray, IndexArray
from stagewise.config.survey import WaveSpec
from stagewise.errors import ErrorCollector, InputError
from stagewise.messages import find_closest_match, format_list
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.preprocessing.design_columns import get_design_column, parse_row_numbers
from stagewise.preprocessing.notices import Notice
from stagewise.preprocessing.recoding import is_identifier
from stagewise.readers.punctuation import find_literal_marks
from stagewise.readers.table import TextColumn, TextTable


@dataclass(frozen=True)
class FilteredTable:
    """The rows that pass the filters, and the respondents removed by each step of `sample`."""

    table: TextTable
    removed_counts: dict[str, int]
    notices: list[Notice]


def apply_filters(table: TextTable, wave_name: str, spec: WaveSpec) -> FilteredTable:
    """Apply `spec.filter` and then `spec.exclude`. A row is counted at the first step it fails."""
    if not (spec.filter or spec.exclude):
        return FilteredTable(table, {}, [])
    errors, masks, notices = ErrorCollector(), {}, list[Notice]()
    for key, conditions in (("filter", spec.filter), ("exclude", spec.exclude)):
        hint = f"Correct `survey.{key}`, or give survey.waves.{wave_name} its own `{key}`."
        for name, entries in conditions.items():
            with errors:
                column = table.get_column(name, hint)
                values = ColumnValues.from_column(column)
                if key == "filter":
                    values.require_entries(entries, f"{table.path}, column {column.name}", hint)
                else:
                    notices += _build_typo_notices(wave_name, column, values, entries)
                is_listed = (values.match_entries(entries) >= 0)[column.codes]
                masks[f"{key}: {name}"] = is_listed if key == "filter" else ~is_listed
    errors.raise_if_any()

    counts = _read_counts(table, wave_name, spec)
    is_kept, removed_counts = np.ones(len(counts), bool), {}
    for step, mask in masks.items():
        removed_counts[step] = int(counts[is_kept & ~mask].sum())
        is_kept &= mask
    if not counts[is_kept].any():
        steps = format_list(f"`{step}` removes {count:,}" for step, count in removed_counts.items())
        raise InputError(
            f"{table.path}: none of the {counts.sum():,} respondents is left: {steps}. A row must "
            "match every column of `filter`, and no column of `exclude`. Correct their values."
        )
    return FilteredTable(_select_rows(table, is_kept), removed_counts, notices)


def _read_counts(table: TextTable, wave_name: str, spec: WaveSpec) -> IndexArray:
    """Return each row's number of respondents. A row with an invalid `count` counts as one."""
    if not spec.count:
        return np.ones(len(table.row_numbers), int)
    numbers = parse_row_numbers(table, get_design_column(table, wave_name, spec, "count"))
    return np.where((numbers >= 0) & (numbers <= limits.MAX_COUNT), numbers, 1).astype(int)


def _select_rows(table: TextTable, row_mask: BoolArray) -> TextTable:
    """Return the rows in `row_mask`, with the punctuation inferred from those rows alone."""
    columns = [column.select_rows(row_mask) for column in table.columns]
    columns = [replace(c, literal_marks=find_literal_marks(c.values, table)) for c in columns]
    return replace(table, columns=columns, row_numbers=table.row_numbers[row_mask])


def _build_typo_notices(
    wave_name: str, column: TextColumn, values: ColumnValues, entries: Sequence[str]
) -> Iterator[Notice]:
    """Report the `entries` of `exclude` that match no row and look mistyped.

    They quote no value of a column that may identify respondents.
    """
    names = values.labels.fillna(values.keys)[~values.is_missing]
    is_text = ~values.is_number | values.labels.notna()
    is_candidate = is_text & (values.match_entries(entries) < 0)
    is_private = is_identifier(len(names), len(column.codes))
    candidates = [] if is_private else names[is_candidate].tolist()
    for entry in values.list_unmatched_entries(entries):
        if match := find_closest_match(entry, candidates):
            hint = f"Did you mean '{match}'?"
        elif len(names) and not is_text[names.index].any() and any(map(str.isalpha, entry)):
            hint = "That column holds numbers, so list the code."
        else:
            continue
        message = f"In wave {wave_name}, `exclude` matches no '{entry}' in column {column.name}."
        yield Notice("filter", f"{message} {hint}")
