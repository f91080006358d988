"""Parsing of periods: years, dates, fiscal years and parts of a year."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from stagewise.readers.spelling import normalize_identifier, normalize_whitespace

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# In English, German, French, Spanish, Italian and Dutch. A prefix of three letters matches.
_MONTH_NAMES = [
    "january janvier enero gennaio januari",
    "february fevrier febrero febbraio februari",
    "march marzo mrz mars maart",
    "aprile avril abril",
    "may mai mayo maggio mei",
    "june junio juin giugno",
    "july julio juillet luglio",
    "augustus aout agosto",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember decembre diciembre dicembre",
]
_MAX_TEXT_LENGTH = 200
_MONTH = r"(?P<month_name>[^\W\d_]{3,10})\.?"
_TIME = r"(?:[ T]\d\d?:\d\d[\d:.+Z-]*(?: ?[AP]M)?)?"
_SPAN_START = r"(?:.*\d{4} ?(?:to|bis|-|\u2013)|year end(?:ing|ed)|YE)"
_PART = r"(?P<unit>[QTSHMW])(?P<part>\d\d?)"
_PARTS_PER_YEAR = {"S": 2, "H": 2, "Q": 4, "T": 4, "M": 12, "W": 52}
# The first pattern that matches applies.
_PATTERNS = [
    re.compile(rf"(?P<prefix>\D*?){pattern}(?P<suffix>\D.*|\d\))?", re.IGNORECASE)
    for pattern in (
        # A span counts as the date on which it ends.
        rf"{_SPAN_START} ?(?:\d\d? )?{_MONTH} {_YEAR}(?P<day>)",
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_TIME}",
        rf"{_YEAR}(?P<month>0\d|1[0-2])(?P<day>[0-3]\d)",
        rf"(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}{_TIME}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|er)?[-. ]*{_MONTH}[- ]*{_YEAR}",
        rf"\b{_MONTH} (?P<day>\d\d?),? {_YEAR}",
        rf"{_YEAR}[-_ ]?{_PART}",
        rf"(?<![^\W_]){_PART}[-_/ ]{_YEAR}",
        rf"(?P<part>[1-4])(?:\.|st|nd|rd|th)? ?(?P<unit>Q)(?:uart[a-z]+)?[-/ ]?{_YEAR}",
        rf"{_YEAR} ?(?:[-/\u2013_]|to|bis) ?(?P<end>(?:19|20)?\d\d)",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"\b{_MONTH}[- ]{_YEAR}",
        rf"{_YEAR}[- ]{_MONTH}",
        r"FY ?(?:\d\d[-/])?(?P<short_year>\d\d)",
        rf"{_YEAR}(?:\.0)?",
    )
]
# A NUTS edition or an index's base year is not the year of observation.
_REFERENCE_YEAR = re.compile(
    r"(?i)\b(NUTS|ITL|per)[ _]?\d?[ _]?\d{4}\b|\b\d{4} ?(= ?100\b|prices\b|based?\b)"
)
_QUARTERS = {"I": "Q1", "II": "Q2", "III": "Q3", "IV": "Q4"}
_FLAG_WORDS = {
    "p": r"p|prov\w*|prelim\w*|vorl\w*",
    "r": r"r|rev|revised|revidiert",
    "e": r"e|s|est|estimated?",
    "f": r"f|forecast",
    "b": r"b|break",
}
_FOOTNOTE = re.compile(r"\(.*?\)|\[.*?\]|\b[a-z\d]\d?\)|[\d\W]+$|[¹²³⁰-⁹ᵃ-ᶻ]", re.IGNORECASE)


class Period(NamedTuple):
    """`year` is the year in which the period ends, so that no wave gets a value from a later time.

    `rank` orders the periods of one year. `frequency` is their number per year: 1 for a year,
    and 0 (unknown) for a date. `measure` is the rest of a header such as `Fares 2018`.
    """

    year: int
    rank: int = 0
    frequency: int = 1
    measure: str = ""
    flags: str = ""


def parse_periods(texts: Iterable[str]) -> dict[str, Period]:
    """Map each of a column's or header's `texts` that names a period to that period.

    `2011-12` is a fiscal year, unless another text is a month in the same form.
    """
    texts = list(texts)
    prefers_months = any(
        (period := parse_period(text)) and period.frequency == 12 and re.search(r"\d-\d", text)
        for text in texts
    )
    return {text: period for text in texts if (period := parse_period(text, prefers_months))}


@lru_cache(maxsize=4096)
def parse_period(text: str, prefers_months: bool = False) -> Period | None:
    text = _REFERENCE_YEAR.sub("", text)
    if len(text) > _MAX_TEXT_LENGTH or not re.search(r"(?i)(?:19|20)\d\d|fy", text):
        return None
    for pattern in _PATTERNS:
        match = pattern.fullmatch(normalize_whitespace(text))
        if match and (period := _build_period(match.groupdict(), prefers_months)):
            prefix, suffix = match["prefix"], match["suffix"] or ""
            # The decimals of a number, or a second year, are not a footnote.
            if re.match(r"[.,]\d", suffix) or re.search(r"\d{3}", re.sub(r"[(\[].*", "", suffix)):
                continue
            words = re.findall(r"[^\W\d_]+", f"{prefix} {suffix}".lower())
            flags = "".join(filter(None, map(_get_flag, words)))
            words = re.findall(r"[^\W_]+", f"{prefix} {_FOOTNOTE.sub(' ', suffix)}".lower())
            measure = normalize_identifier(" ".join(word for word in words if not _get_flag(word)))
            return period._replace(measure=measure, flags=flags)
    return None


def format_subperiod(year: str, part: str, column_name: str) -> str:
    """Join a `year` and the `part` from a column of quarters or months into one period."""
    for text in (year, part):
        if (period := parse_period(text)) and period.frequency != 1:
            return text
    if part.isdecimal():
        part = f"{'M' if normalize_identifier(column_name)[0] == 'm' else 'Q'}{part}"
    return f"{year} {_QUARTERS.get(part, part)}".strip()


def _build_period(groups: dict[str, str], prefers_months: bool) -> Period | None:
    year = int(groups["year"]) if "year" in groups else 2000 + int(groups["short_year"])
    month = int(groups.get("month", 0))
    name = normalize_identifier(groups.get("month_name", ""))
    if name and not (month := _find_month(name)):
        return None
    if "day" in groups:
        # Swapping day and month keeps the year, but may change which date is the last.
        day = int(groups["day"] or 31)
        month, day = (day, month) if month > 12 else (month, day)
        return Period(year, 100 * month + day, 0) if 1 <= month <= 12 and 1 <= day <= 31 else None
    if "unit" in groups:
        return Period(year, int(groups["part"]), _PARTS_PER_YEAR[groups["unit"].upper()])
    if "end" in groups:
        end = int(groups["end"])
        if 1 <= end <= 12 and (prefers_months or end != (year + 1) % 100):
            return Period(year, end, 12)
        end = end if end > 99 else year + (end - year) % 100
        return Period(end) if year <= end <= year + 10 else None
    if "month" in groups or name:
        return Period(year, month, 12) if 1 <= month <= 12 else None
    return Period(year)


def _find_month(name: str) -> int:
    """Return the number of the month whose name starts with `name`, or 0."""
    months = enumerate(_MONTH_NAMES, start=1)
    return next((number for number, names in months if f" {name}" in f" {names}"), 0)


def _get_flag(word: str) -> str:
    return next((flag for flag, words in _FLAG_WORDS.items() if re.fullmatch(words, word)), "")
