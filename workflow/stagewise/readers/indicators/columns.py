"""Classification of an indicator table's columns by their headers and values."""

import re
from collections.abc import Sequence

import pandas as pd

from stagewise.readers.indicators.cells import split_cell
from stagewise.readers.table import TextColumn

_SAMPLE_SIZE = 200


def find_named_column(columns: Sequence[TextColumn], names: Sequence[str]) -> TextColumn | None:
    """Return the column whose normalized header comes first in `names`, or None."""
    by_name = {column.key: column for column in reversed(columns)}
    return next((by_name[name] for name in names if name in by_name), None)


def sample_values(column: TextColumn) -> list[str]:
    return [text for text in column.values[:: len(column.values) // _SAMPLE_SIZE + 1] if text]


def is_numeric(column: TextColumn) -> bool:
    """Return whether at least half of a sample of the non-missing values resemble numbers."""
    texts = [split_cell(text, is_eurostat=True)[0] for text in sample_values(column)]
    nonmissing = pd.Series([text for text in texts if re.search(r"\w\w|\d", text)], dtype="str")
    is_number = nonmissing.str.fullmatch(r"[^\w]{0,2}\d[\d\s.,'eE+]*(-\d\d?)?\W*[a-z]{0,3}\W*")
    return bool(is_number.any() and is_number.mean() >= 0.5)
