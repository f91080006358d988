"""Parsing of a table's header, and of the label rows that survey platforms write below it."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from stagewise.readers.numbers import MISSING_VALUE_PATTERN
from stagewise.readers.spelling import normalize_identifier, normalize_whitespace

Row = list[str]

# The number of rows from which each column's distribution of answers is estimated.
SAMPLE_ROW_COUNT = 500
_MAX_LABEL_ROW_COUNT = 3
# A row holds labels if its probability as a respondent's answers is below this.
_MAX_PROBABILITY = 1e-3
# SurveyMonkey's placeholder below a question without items, in several languages.
_PLACEHOLDER = re.compile(r"(?i)(open-ended )?response|antwort|réponse|respuesta|risposta|resposta")
# The last header row of a Qualtrics CSV file.
_IMPORT_ID = re.compile(r"\{\W*ImportId\W")
_PLATFORM_COLUMN = re.compile(r"(?i)response ?(id|set)")
_NUMBER_OR_DATE = re.compile(r"[-+€$£]?[\d.,][\d\s.,:/TZ+%€'eE-]*( ?[AP]M)?")
_UNNAMED = re.compile(r"Unnamed: \d+|\.\.\.\d+")


@dataclass(frozen=True)
class Header:
    """`rows` are the raw name row and label rows. `labels` maps a column index to its label."""

    rows: list[Row]
    names: list[str]
    labels: dict[int, str] = field(default_factory=dict)


def parse_plain_header(rows: Sequence[Row]) -> Header:
    """Parse the first of `rows` as the whole header."""
    return Header([rows[0]], [normalize_whitespace(name) for name in rows[0]])


def parse_survey_header(rows: Sequence[Row], requested: Collection[str]) -> Header:
    """Parse the first of the non-empty `rows` as names, and detect label rows below it.

    A matrix question's column is named `question - item`, unless `requested` has only one part.
    """
    top_names = _clean_names(rows[0])
    # Stop at a repeated header, as in concatenated files.
    body = list(itertools.takewhile(rows[0].__ne__, rows[1:]))
    top_rows = enumerate(body[:_MAX_LABEL_ROW_COUNT], start=1)
    label_count = next((count for count, row in top_rows if any(map(_IMPORT_ID.match, row))), 0)
    while label_count < min(_MAX_LABEL_ROW_COUNT, len(body) - 1):
        if not _is_label_row(top_names, body[label_count], body[label_count + 1 :]):
            break
        label_count += 1
    if not label_count:
        return parse_plain_header(rows)
    items = [_get_item(cell) for cell in body[0]]
    keys = set(map(normalize_identifier, requested)) - {""}
    names = combine_names(top_names, body[0])
    unmatched = keys - set(map(normalize_identifier, names))
    labels = {}
    parts = itertools.zip_longest(names, top_names, items, fillvalue="")
    for index, (name, top_name, item) in enumerate(parts):
        if item and name == top_name:
            labels[index] = item
        if normalize_identifier(name) not in keys:
            aliases = (part for part in (top_name, item) if normalize_identifier(part) in unmatched)
            names[index] = next(aliases, name)
    return Header([rows[0], *body[:label_count]], names, labels)


def combine_names(top_row: Row, bottom_row: Row) -> list[str]:
    """Combine two header rows. A matrix question's text appears only above its first item."""
    cells = itertools.zip_longest(_clean_names(top_row), map(_get_item, bottom_row), fillvalue="")
    names, question = [], ""
    for (name, item), (next_name, next_item) in itertools.pairwise([*cells, ("", "")]):
        is_matrix = name in ("", question) or (bool(next_item) and next_name in ("", name))
        question = name or question
        names.append(f"{question} - {item}".removeprefix(" - ") if is_matrix and item else name)
    return names


def _clean_names(row: Row) -> list[str]:
    """Remove the names that pandas and R generate for empty header cells."""
    return ["" if _UNNAMED.fullmatch(name) else name for name in map(normalize_whitespace, row)]


def _get_item(cell: str) -> str:
    text = normalize_whitespace(cell)
    return "" if _PLACEHOLDER.fullmatch(text) or _IMPORT_ID.match(text) else text


def _is_label_row(top_names: Row, row: Row, later_rows: Sequence[Row]) -> bool:
    """Return whether `row` holds labels, by comparing each cell with its column in `later_rows`.

    One cell that recurs below makes it a respondent, unless the cell may be a matrix item.
    """
    log_probability, has_platform_label, has_recurring_item = 0.0, False, False
    names = [*top_names, *[""] * (len(row) - len(top_names)), "end"]
    columns = itertools.zip_longest(*later_rows, fillvalue="")
    for (name, next_name), cell, column in zip(
        itertools.pairwise(names), row, columns, strict=False
    ):
        if not (category := _classify_cell(cell)):
            continue
        counts = Counter(filter(None, map(_classify_cell, column)))
        if category not in counts:
            # The Good-Turing estimate of the probability of an unseen answer.
            singleton_count = list(counts.values()).count(1)
            # A constant text column is not evidence, as the file may be sorted by it.
            if len(counts) > 1 or "0" in counts:
                log_probability += math.log((singleton_count + 1) / (counts.total() + 1))
            has_platform_label |= _is_platform_label(name, cell.strip())
        elif len(counts) == 1 and category != "0":
            # Below a checkbox's label, every answer repeats the label.
            has_platform_label |= not name
            has_recurring_item = True
        elif name and next_name:
            return False
        else:
            has_recurring_item = True
    return has_platform_label or (
        not has_recurring_item and log_probability < math.log(_MAX_PROBABILITY)
    )


def _classify_cell(cell: str) -> str:
    """Return `0` for a number or date, an empty string for a missing value, or else the text."""
    text = cell.strip()
    if re.fullmatch(MISSING_VALUE_PATTERN, text.lower()):
        return ""
    return "0" if _NUMBER_OR_DATE.fullmatch(text) else text.lower()


def _is_platform_label(name: str, cell: str) -> bool:
    """Return whether a survey platform would write `cell` below the header `name`.

    Qualtrics writes `Start Date` below `StartDate`, and a question's text below its number.
    """
    return (
        (len(cell) > 3 and normalize_identifier(cell) == normalize_identifier(name))
        or (cell.endswith("?") and bool(re.fullmatch(r"Q[\d_.]+", name)))
        or any(pattern.fullmatch(cell) for pattern in (_PLACEHOLDER, _PLATFORM_COLUMN))
    )
