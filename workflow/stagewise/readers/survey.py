"""The entry point for reading a survey file in any supported format."""

import functools
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from stagewise.config.files import TableFile
from stagewise.readers.binary_formats import read_binary_table
from stagewise.readers.files import read_data_file
from stagewise.readers.headers import Row, parse_survey_header
from stagewise.readers.punctuation import find_literal_marks
from stagewise.readers.sheets import read_sheets, select_sheet
from stagewise.readers.spelling import normalize_identifier
from stagewise.readers.table import ColumnSelection, TextTable

ALL_COLUMNS = re.compile("")


def read_survey(
    path: Path, options: TableFile, names: Collection[str], pattern: re.Pattern[str] | None = None
) -> TextTable:
    """Read the columns in `names` or matching `pattern`. `names` locate the sheet and header."""
    keys = set(map(normalize_identifier, names))

    def score_header(row: Row) -> int:
        return len(keys & set(map(normalize_identifier, row)))

    data = read_data_file(path, options.sheet)
    selection: ColumnSelection = [*names, pattern] if pattern else names
    if not (table := read_binary_table(path, data, options, selection)):
        sheets = read_sheets(path, data, options)
        del data
        sheet = select_sheet(sheets, options.sheet, score_header, allow_split=True)
        parse_header = functools.partial(parse_survey_header, requested=names)
        table = sheet.read_table(
            score_header, selection, options.decimal, parse_header, allow_split=True
        )
    columns = [replace(c, literal_marks=find_literal_marks(c.values, table)) for c in table.columns]
    return replace(table, columns=columns)
