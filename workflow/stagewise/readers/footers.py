"""Detection of total and footnote rows at the end of a table."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from stagewise.readers.headers import Row
from stagewise.readers.numbers import parse_numbers

_TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum|(ins)?gesamt(ergebnis)?|summe|totale|totaal|total général) ?:?"
)
_FOOTNOTE = re.compile(r"(?i)[*#`]|(source|note|quelle|base)s?\b|(\S+\s+){5}")
# With fewer rows, an answer could equal a count or a mean by chance.
_MIN_ROW_COUNT = 10


def count_footer_rows(last_rows: Sequence[Row], body: Iterable[Row]) -> int:
    """Return how many of `last_rows`, the end of `body`, are totals or footnotes.

    `body` is consumed only if the last row is a candidate.
    """
    candidates = list(itertools.takewhile(_is_footer_candidate, reversed(last_rows)))
    if not candidates:
        return 0
    indices = {index for row in candidates for index, cell in enumerate(row) if cell.strip()}
    columns: dict[int, Counter[str]] = {index: Counter() for index in indices}
    for batch in itertools.batched(body, 4096, strict=False):
        for index, counts in columns.items():
            counts.update(row[index].strip() for row in batch)
    for footer_count, row in enumerate(candidates):
        cells = {index: row[index].strip() for index in indices if row[index].strip()}
        for index, cell in cells.items():
            columns[index][cell] -= 1
        if not _is_footer(cells, columns):
            return footer_count
    return len(candidates)


def _is_footer_candidate(row: Row) -> bool:
    first, *rest = map(str.strip, row)
    return bool(_TOTAL.fullmatch(first) or (rest and not any(rest) and _FOOTNOTE.match(first)))


def _is_footer(cells: dict[int, str], columns: dict[int, Counter[str]]) -> bool:
    """Classify a row by its non-empty `cells`, given the counts of the texts above in `columns`."""
    first, first_column = cells.pop(0), +columns[0]
    # A first cell that also occurs above is an answer, unless the other cells are new, exact sums.
    is_answer = first in first_column
    has_identifiers = len(first_column) == first_column.total() >= _MIN_ROW_COUNT and all(
        re.search(r"\d", text) for text in first_column
    )
    if not cells or has_identifiers:
        return not is_answer
    if is_answer and all(columns[index][cell] > 0 for index, cell in cells.items()):
        return False
    return all(_is_aggregate(cell, +columns[index], is_answer) for index, cell in cells.items())


def _is_aggregate(cell: str, counts: Counter[str], must_be_sum: bool) -> bool:
    """Return whether `cell` is a sum, count or mean of the texts in `counts`, or a placeholder."""
    is_new = cell not in counts
    if not re.search(r"\d", cell):
        return is_new and (not re.search(r"\w", cell) or bool(_TOTAL.fullmatch(cell)))
    del counts[""]
    decimals = re.search(r"[.,](\d+)\D*$", cell)
    tolerance = 0.5 * 10.0 ** -(len(decimals[1]) if decimals else 0)
    texts, frequencies = pd.Series([cell, *counts], dtype="str"), np.array([0, *counts.values()])
    for mark in (".", ","):
        numbers = parse_numbers(texts, location="", decimal=mark, default=None)
        total = np.nansum(numbers * frequencies)
        aggregates = [total]
        if is_new and not must_be_sum and counts.total() >= _MIN_ROW_COUNT:
            # A value this large is a total over rows that were since deleted from the file.
            if numbers[0] > 2 * np.nanmax(np.append(numbers[1:], 0)):
                return True
            mean = total / max(frequencies[~np.isnan(numbers)].sum(), 1)
            aggregates += [counts.total(), mean, 100]
        if np.isclose(numbers[0], aggregates, rtol=1e-9, atol=tolerance).any():
            return True
    return False
