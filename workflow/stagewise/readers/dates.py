"""Dates and times that SPSS, Stata and SAS store as numbers."""

import contextlib
import re
from collections.abc import Iterable
from datetime import datetime, timedelta

_EPOCHS = {"spss": datetime(1582, 10, 14)} | dict.fromkeys(["stata", "sas"], datetime(1960, 1, 1))
_DATE, _TIMESTAMP, _TIME = "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%H:%M:%S"
_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)
# For each program, a display format's prefix maps to its unit and `strftime` format.
# The first match applies.
_FORMATS = {
    "spss": {
        "DATETIME|YMDHMS": (_SECOND, _TIMESTAMP),
        "[AEJS]?DATE|QYR|MOYR|WKYR": (_SECOND, _DATE),
        "[DM]?TIME": (_SECOND, _TIME),
    },
    "stata": {
        "%-?t[cC]HH": (_SECOND / 1000, _TIME),
        "%-?t[cC]": (_SECOND / 1000, _TIMESTAMP),
        "%-?t?d": (_DAY, _DATE),
    },
    "sas": {
        "DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601DT": (_SECOND, _TIMESTAMP),
        "(WEEK|WORD)?DATE|YYMM|MMDDYY|DDMMYY|MONYY|YEAR|YYQ|(E|B|IS)8601DA": (_DAY, _DATE),
        "TIME|HHMM|TOD|(E|B|IS)8601TM": (_SECOND, _TIME),
    },
}


def format_dates(texts: Iterable[str], program: str, display_format: str) -> list[str]:
    """Format the numbers in `texts` as ISO 8601. Return [] unless `display_format` is temporal.

    Out-of-range dates and missing codes, for which pyreadstat would raise, are left unchanged.
    """
    for pattern, (unit, output_format) in _FORMATS[program].items():
        if re.match(pattern, display_format):
            return [_format_date(text, _EPOCHS[program], unit, output_format) for text in texts]
    return []


def _format_date(text: str, epoch: datetime, unit: timedelta, output_format: str) -> str:
    with contextlib.suppress(ValueError, OverflowError):
        return (epoch + float(text) * unit).strftime(output_format)
    return text
