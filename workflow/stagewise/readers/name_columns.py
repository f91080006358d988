"""Region names from a file: the value labels of its region column, or a companion column."""

import re
from collections.abc import Callable

import pandas as pd

from stagewise.readers.numbers import normalize_codes
from stagewise.readers.spelling import normalize_whitespace
from stagewise.readers.table import TextColumn, TextTable

# The headers of candidate name columns, whose values are then checked.
NAME_HEADER = re.compile(
    r"(?i)regi|nuts|itl|geo|name|nom|label|provin|land|state|area|count(y|ies)|[ck]anton|district"
    r"|gebiet|place|woj"
)
_MAX_NAME_COUNT = 5000
_MIN_UNIQUE_NAME_SHARE = 0.8
_CODE_OR_EMPTY = r"[A-Z]{0,4}[\d.]*|[A-Z]{2}[A-Z]?\d\w*"
# An edition or country suffix is redundant beside the code.
_QUALIFIER = re.compile(r" (\((NUTS|statistical region) \d{4}\)|\[[A-Z]{2}\])$")


def find_region_names(
    table: TextTable, region: TextColumn, is_name: Callable[[str], bool]
) -> dict[str, str]:
    """Map the values of `region` to names. A name column must pass `is_name` in over a third."""
    labels = (region.value_labels.get(key, "") for key in normalize_codes(region.values))
    names = dict(zip(region.values, labels, strict=True))
    for column in table.columns:
        is_candidate = column is not region and len(column.values) <= _MAX_NAME_COUNT
        if is_candidate and NAME_HEADER.search(column.name):
            paired = _pair_names(region, column)
            if sum(map(is_name, paired.values())) * 3 > len(paired):
                names = {text: name or paired.get(text, "") for text, name in names.items()}
    return {
        text: _QUALIFIER.sub("", normalize_whitespace(name)) for text, name in names.items() if name
    }


def _pair_names(region: TextColumn, column: TextColumn) -> dict[str, str]:
    """Map the values of `region` to names in `column`, or return {} unless mostly one-to-one."""
    region_codes, name_codes, _ = region.factorize_pairs(column)
    names = normalize_codes(column.values).map(lambda key: column.value_labels.get(key, key))
    pairs = pd.DataFrame(
        {"text": region.values.to_numpy()[region_codes], "name": names.to_numpy()[name_codes]}
    )
    pairs = pairs[(pairs["text"] != "") & ~pairs["name"].str.fullmatch(_CODE_OR_EMPTY)]
    unambiguous = pairs.drop_duplicates("text", keep=False)
    if unambiguous["name"].nunique() < _MIN_UNIQUE_NAME_SHARE * pairs["text"].nunique():
        return {}
    return dict(zip(unambiguous["text"], unambiguous["name"], strict=True))
