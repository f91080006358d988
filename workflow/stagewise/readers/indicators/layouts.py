"""Detection of an indicator table's layout (long, or wide by year or by region), and reshaping."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from stagewise.config.indicators import IndicatorSpec
from stagewise.errors import InputError
from stagewise.messages import format_list
from stagewise.readers.headers import Row
from stagewise.readers.indicators.cells import parse_flags
from stagewise.readers.indicators.columns import find_named_column, is_numeric, sample_values
from stagewise.readers.indicators.eurostat import normalize_sdmx_header
from stagewise.readers.indicators.observations import Dimension, Observations
from stagewise.readers.indicators.period_columns import (
    PERIOD_HEADERS,
    YEAR_HEADERS,
    find_period_by_content,
    find_subperiod_column,
    find_year_columns,
    join_periods,
    read_header_periods,
)
from stagewise.readers.indicators.periods import parse_period
from stagewise.readers.name_columns import find_region_names
from stagewise.readers.spelling import normalize_identifier, normalize_whitespace
from stagewise.readers.table import TextColumn, TextTable, check_row_count, find_column_indices

RegionPredicate = Callable[[str], bool]

# Normalized headers, in order of preference: codes before names, and finer regions first.
_REGION_HEADERS = (
    *("geo", "geocodes", "geocode", "nutsid", "nutscode", "nuts", "nuts3", "nuts2", "nuts1"),
    *("regioncode", "geolabels", "region", "refarea", "countrycode", "country", "countryname"),
)
_VALUE_HEADERS = ("obsvalue", "value", "values", "wert", "valeur")
_FLAG_HEADERS = ("obsflag", "obsstatus", "confstatus", "flag", "flags", "flagandfootnotes")
_SERIES_HEADERS = ("unit", "sex", "age", "indicator", "measure", "variable", "series", "currency")
_KNOWN_HEADERS = {*_REGION_HEADERS, *PERIOD_HEADERS, *_VALUE_HEADERS}


def score_header(row: Row, is_region: RegionPredicate) -> int:
    """Count the known headers and periods in `row`. A data row with a region scores 0."""
    other_cells = [cell for cell in row if not parse_period(cell)]
    period_count = len(row) - len(other_cells)
    leading_cells = (cell for cell in row[:4] if normalize_identifier(cell) not in _KNOWN_HEADERS)
    if period_count and any(map(is_region, leading_cells)):
        return 0
    name_count = sum(normalize_sdmx_header(cell) in _KNOWN_HEADERS for cell in row)
    # Values may resemble years, but their row has other numbers or no header for the regions.
    is_data = not other_cells or any(re.fullmatch(r"-?\d[\d.,'\s]*", cell) for cell in other_cells)
    return name_count + (period_count if period_count > 1 and not is_data else 0)


@dataclass(frozen=True)
class _Layout:
    """The role of each column. If `region` or `period` is None, the headers of `values` hold it."""

    values: list[TextColumn]
    region: TextColumn | None
    period: TextColumn | None
    subperiod: TextColumn | None = None


def extract_observations(
    table: TextTable, is_region: RegionPredicate, name: str, spec: IndicatorSpec, is_eurostat: bool
) -> Observations:
    """Reshape `table`, the file of indicator `name`, to one value per row.

    With `is_eurostat`, every remaining column is a dimension that must be constant in a series.
    """
    columns = [column for column in table.columns if column.name]
    flags = [column for column in columns if column.key in _FLAG_HEADERS]
    layout = _detect_layout(table, is_region, name, spec)
    values = layout.values
    check_row_count(table.path, len(table.row_numbers) * len(values), "values")

    def tile_column(column: TextColumn) -> pd.Categorical[str]:
        column = column.replace_values([normalize_whitespace(text) for text in column.values])
        codes = np.tile(column.codes, len(values))
        return pd.Categorical.from_codes(codes, pd.Index(column.values))

    def repeat_headers(texts: list[str]) -> pd.Categorical[str]:
        return pd.Categorical(pd.Index(texts)).repeat(len(table.row_numbers))

    headers = [column.name for column in values]
    cells = {
        "region": tile_column(layout.region) if layout.region else repeat_headers(headers),
        "period": tile_column(join_periods(layout.period, layout.subperiod))
        if layout.period
        else repeat_headers(read_header_periods(headers, spec)),
        "cell": _stack_columns(values),
        "flags": _stack_columns([_collect_flags(column, table, flags) for column in values]),
        "row": np.tile(table.row_numbers, len(values)),
    }
    dimensions = [
        Dimension(
            column.name,
            tile_column(column),
            column.label,
            column.value_labels,
            may_vary=not is_eurostat and column.key not in _SERIES_HEADERS,
        )
        for column in columns
        if column not in (layout.region, layout.period, layout.subperiod, *values, *flags)
        and not parse_period(column.name)
        and column.key not in (*_REGION_HEADERS, *PERIOD_HEADERS)
        and (is_eurostat or not is_numeric(column) or column.name in spec.where)
    ]
    return Observations(
        table.path,
        pd.DataFrame(cells),
        dimensions,
        default_decimal=table.default_decimal,
        decimal=table.decimal,
        is_eurostat=is_eurostat,
        region_names=find_region_names(table, layout.region, is_region) if layout.region else {},
    )


def _detect_layout(
    table: TextTable, is_region: RegionPredicate, name: str, spec: IndicatorSpec
) -> _Layout:
    columns = [column for column in table.columns if column.key not in _FLAG_HEADERS]
    region = (
        table.get_column(spec.region) if spec.region else _find_region_column(columns, is_region)
    )
    may_be_wide = region and not find_named_column(columns, YEAR_HEADERS)
    if may_be_wide and (years := find_year_columns(table, spec.column)):
        return _Layout(years, region, None)
    period = find_named_column(columns, PERIOD_HEADERS)
    measure = table.get_column(spec.column) if spec.column else None
    if not (measure and parse_period(measure.name)):
        period = period or find_period_by_content(columns, measure)
    subperiod = period and find_subperiod_column(columns, period, spec)
    others = [column for column in columns if column not in (region, period, subperiod)]
    if region:
        measure = measure or _find_value_column(table, others, name)
        return _Layout([measure], region, period, subperiod)
    if period and any(is_region(column.name) for column in columns):
        # Keep numeric columns with unknown headers too, as regions are matched all together.
        values = [c for c in others if c.name and (is_region(c.name) or is_numeric(c))]
        return _Layout(values, None, period, subperiod)
    raise InputError(
        f"{table.path} has no column of NUTS codes, regions or countries. Its columns are: "
        f"{format_list(filter(None, table.header))}. Name the right one as `region`."
    )


def _stack_columns(columns: Sequence[TextColumn]) -> pd.Categorical[str]:
    parts = [pd.Categorical.from_codes(c.codes, pd.Index(c.values)) for c in columns]
    return union_categoricals(parts)


def _collect_flags(values: TextColumn, table: TextTable, flags: Sequence[TextColumn]) -> TextColumn:
    """Join the `flags` columns and the unnamed one that Eurostat's workbooks put after `values`."""
    following = table.columns[table.columns.index(values) + 1 :][:1]
    letters = TextColumn.build_empty(len(table.row_numbers)).cells
    for column in [*flags, *(column for column in following if not column.name)]:
        prefix = "@" if column.key == "confstatus" else ""
        letters += column.replace_values((prefix + column.values).map(parse_flags)).cells
    return TextColumn.from_texts("", letters)


def _find_region_column(
    columns: Sequence[TextColumn], is_region: RegionPredicate
) -> TextColumn | None:
    """Return the column with the most distinct regions. Near ties go to the preferred header."""

    def estimate_region_count(column: TextColumn) -> float:
        sample = sample_values(column)
        share = sum(map(is_region, sample)) / max(len(sample), 1)
        return share * len(column.values) if share >= 0.5 or column.key in _REGION_HEADERS else 0

    if eurostat_column := find_named_column(columns, _REGION_HEADERS[:2]):
        return eurostat_column
    # Skip dimensions: the unit NR is not Nauru.
    counts = {c: estimate_region_count(c) for c in columns if c.key not in _SERIES_HEADERS}
    best = [column for column, count in counts.items() if 0 < count >= 0.8 * max(counts.values())]
    return (
        find_named_column(best, _REGION_HEADERS)
        or next(iter(best), None)
        or find_named_column(columns, _REGION_HEADERS)
    )


def _find_value_column(
    table: TextTable, columns: Sequence[TextColumn], indicator: str
) -> TextColumn:
    if value_column := find_named_column(columns, _VALUE_HEADERS):
        return value_column
    measures = [column for column in columns if column.name and is_numeric(column)]
    names = [column.name for column in measures]
    if indices := find_column_indices(names, indicator):
        return table.get_column(names[indices[0]])
    if len(measures) == 1:
        return measures[0]
    if not measures:
        raise InputError(f"{table.path} has no column of numbers. Name the right one as `column`.")
    raise InputError(
        f"{table.path} has several columns of numbers: {format_list(names)}. "
        f"Name the one for {indicator} as `column: NAME`."
    )
