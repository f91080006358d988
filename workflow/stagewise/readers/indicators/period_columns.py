"""Detection of an indicator table's periods: in one column, in two, or in the header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from stagewise.config.indicators import IndicatorSpec
from stagewise.errors import InputError
from stagewise.messages import format_list
from stagewise.readers.indicators.columns import find_named_column, is_numeric, sample_values
from stagewise.readers.indicators.periods import format_subperiod, parse_period, parse_periods
from stagewise.readers.spelling import normalize_identifier
from stagewise.readers.table import TextColumn, TextTable

# Normalized headers, in order of preference.
_YEAR_TRANSLATIONS = ("year", "jahr", "annee", "ano", "anno", "jaar", "rok")
YEAR_HEADERS = ("timeperiod", "time", *_YEAR_TRANSLATIONS, "period")
_DATE_HEADERS = ("date", "datum", "stichtag", "zeit")
PERIOD_HEADERS = (*YEAR_HEADERS, "fiscalyear", "financialyear", "fy", *_DATE_HEADERS)
_SUBPERIOD_HEADERS = ("quarter", "quartal", "trimestre", "month", "monat", "mois")
# A date whose year may have two digits, such as `31/12/22`, `Mar-22` or `21/22`.
_SHORT_DATE = re.compile(r"\d\d?([-/.])\d\d?\1\d\d|(\d\d?-)?[A-Z][a-z]{2}-\d\d|\d\d/\d\d")
_PERIOD_WORD = re.compile(r"\w{0,2}|mid|end|(fiscal|financial|calendar)?year|jahr")
# Such a column dates the file, not the observation.
_METADATA_HEADER = re.compile(r"(?i)update|extract|publi|release|source|quelle|note|version")
# A header further ahead, such as `Target 2030`, does not continue the series.
_MAX_YEARS_AHEAD = 3


def find_period_by_content(
    columns: Sequence[TextColumn], measure: TextColumn | None
) -> TextColumn | None:
    """Return the first column of years or dates, unless it is the only numeric column."""

    def is_period(text: str) -> bool:
        period = parse_period(text)
        return bool(
            _SHORT_DATE.fullmatch(text)
            or (period and (period.frequency != 1 or _PERIOD_WORD.fullmatch(period.measure)))
        )

    columns = [c for c in columns if c is not measure and not _METADATA_HEADER.search(c.name)]
    for column in columns:
        sample = sample_values(column)
        texts = [text for text in sample if re.search(r"\d", text)]
        has_periods = texts and len(texts) * 2 >= len(sample) and all(map(is_period, texts))
        if has_periods and (measure or any(is_numeric(c) for c in columns if c is not column)):
            return column
    return None


def find_subperiod_column(
    columns: Sequence[TextColumn], period: TextColumn, spec: IndicatorSpec
) -> TextColumn | None:
    """Return the column of quarters or months beside `period`, unless `spec.where` filters it."""
    filtered = set(map(normalize_identifier, spec.where))
    others = [c for c in columns if c is not period and c.key not in filtered]
    if column := find_named_column(others, _SUBPERIOD_HEADERS):
        texts = [format_subperiod("2000", part, column.name) for part in sample_values(column)]
        if sum(parsed.frequency != 1 for parsed in parse_periods(texts).values()) * 2 > len(texts):
            return column
    return None


def join_periods(period: TextColumn, subperiod: TextColumn | None) -> TextColumn:
    """Return `period`, with the quarter or month from `subperiod` wherever it is a whole year."""
    if subperiod is None:
        return period
    period_indices, subperiod_indices, pair_indices = period.factorize_pairs(subperiod)
    pairs = zip(period.values[period_indices], subperiod.values[subperiod_indices], strict=True)
    joined = TextColumn.from_texts(
        period.name, [format_subperiod(*pair, subperiod.name) for pair in pairs]
    )
    return replace(joined, codes=joined.codes[pair_indices])


def find_year_columns(table: TextTable, measure: str | None) -> list[TextColumn]:
    """Return the columns of `measure` in a wide table, such as `2018`, `X2018` or `Fares 2018`."""
    periods = parse_periods(table.header)
    measures: dict[str, list[TextColumn]] = {}
    for column in table.columns:
        if (period := periods.get(column.name)) and (not period.measure or is_numeric(column)):
            measures.setdefault(period.measure, []).append(column)
    if measure:
        columns = measures.get(normalize_identifier(measure), [])
    elif len(measures) > 1 and "" not in measures:
        raise InputError(
            f"{table.path} has several measures by year: {format_list(measures)}. "
            "Name one as `column`."
        )
    else:
        columns = measures.get("") or next(iter(measures.values()), [])
        _check_no_year_is_skipped(table, columns)
    if len({periods[column.name][:3] for column in columns}) < len(columns):
        raise InputError(
            f"{table.path} has several columns for one year. Put each measure's name before its "
            "years, as in `Fares 2018`, and name one as `column`."
        )
    return columns


def _check_no_year_is_skipped(table: TextTable, columns: Sequence[TextColumn]) -> None:
    """Raise if the header of another numeric column has a year that `columns` lack."""
    years = {period.year for period in parse_periods(c.name for c in columns).values()}
    if not years:
        return
    absent_years = set(range(min(years), max(years) + _MAX_YEARS_AHEAD + 1)) - years
    skipped = []
    for column in table.columns:
        own_years = [int(year) for year in re.findall(r"(?:19|20)\d\d", column.name)]
        is_new = _SHORT_DATE.fullmatch(column.name) or (own_years and own_years[-1] in absent_years)
        if is_new and column not in columns and is_numeric(column):
            skipped.append(repr(column.name))
    if skipped:
        raise InputError(
            f"{table.path}: it is unclear whether the columns {format_list(skipped)} continue "
            f"the series in '{columns[-1].name}'. If so, head each with its year alone. If not, "
            "remove the year from its header."
        )


def read_header_periods(headers: Sequence[str], spec: IndicatorSpec) -> list[str]:
    """Return the period in each of the value columns' `headers`, or an empty string."""
    if spec.column and len(headers) == 1 and (period := parse_period(headers[0])):
        # A single quarter or month selected by `spec.column` represents its year.
        return [f"{period.year} {' '.join(period.flags)}"]
    return [
        header if parse_period(header) or (_SHORT_DATE.fullmatch(header) and not spec.year) else ""
        for header in headers
    ]
