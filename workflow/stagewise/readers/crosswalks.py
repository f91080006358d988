"""The JRC's NUTS conversion matrices, and custom `from,to,weight` crosswalks."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray
from stagewise.errors import InputError
from stagewise.readers.files import iterate_csv_files
from stagewise.readers.headers import Row
from stagewise.readers.sheets import read_sheets, select_sheet
from stagewise.readers.spelling import normalize_identifier
from stagewise.readers.table import TextTable

_JRC_CODE_HEADER = re.compile(r"codev?(\d{4})")


def read_crosswalks(path: Path) -> pd.DataFrame:
    """Return a row for each overlap of an `old` and a `new` region, with its area and population.

    `matrix` numbers the files. In a custom crosswalk, `old_edition` and `new_edition` are 0.
    """
    matrices: list[pd.DataFrame] = []
    for file, data in iterate_csv_files(path):
        sheet = select_sheet(read_sheets(file, data, None), None, _score_header)
        if sheet.find_header(_score_header)[0] >= 2:
            overlaps = _parse_overlaps(sheet.read_table(_score_header))
            matrices.append(overlaps.assign(matrix=len(matrices)))
    if not matrices:
        raise InputError(
            f"geography.crosswalks: {path} holds no JRC conversion matrix (columns such as "
            "code_v2010, code_v2016, areaKm, pop11) and no CSV with the columns from, to, weight."
        )
    return pd.concat(matrices, ignore_index=True)


def _score_header(row: Row) -> int:
    names = map(normalize_identifier, row)
    return sum(name in ("from", "to") or bool(_JRC_CODE_HEADER.fullmatch(name)) for name in names)


def _parse_overlaps(table: TextTable) -> pd.DataFrame:
    editions = sorted(
        (int(match[1]), name)
        for name in table.header
        if (match := _JRC_CODE_HEADER.fullmatch(normalize_identifier(name)))
    )
    if len(editions) < 2:
        editions = [(0, "from"), (0, "to")]
        headers = dict.fromkeys(["area", "population_2011", "population_2021"], "weight")
    else:
        populations = sorted(name for name in table.header if re.match(r"(?i)pop_?\d", name))
        oldest, *_, newest = (populations or ["pop11"]) * 2
        headers = {"area": "areaKm", "population_2011": oldest, "population_2021": newest}
    (old_edition, old), (new_edition, new) = editions[:2]
    overlaps = {
        "old": table.get_column(old).cells.str.upper(),
        "new": table.get_column(new).cells.str.upper(),
        **{key: _parse_weights(table, name, bool(old_edition)) for key, name in headers.items()},
    }
    return pd.DataFrame(overlaps).assign(old_edition=old_edition, new_edition=new_edition)


def _parse_weights(table: TextTable, name: str, allow_missing: bool) -> FloatArray:
    """Parse column `name`. `allow_missing` reads as 0 what the JRC omits for remote regions."""
    column = table.get_column(name)
    weights = table.parse_numbers(name, column.values)[column.codes]
    is_invalid = weights < 0 if allow_missing else ~(weights >= 0)
    if is_invalid.any():
        raise InputError(
            f"{table.format_location(column, is_invalid)}: '{column.cells[is_invalid.argmax()]}' "
            "is not a weight. Write a number of 0 or more."
        )
    return np.nan_to_num(weights)
