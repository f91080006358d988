"""Convert a column of a shareable table to cells: labels for codes, and formats for numbers."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IntArray
from stagewise.i18n import _, pgettext
from stagewise.name_lists import split_names
from stagewise.report.data import StudyData
from stagewise.report.formatting import capitalize_first, format_number, format_percent, join_words
from stagewise.report.series import WITHHELD
from stagewise.report.units import SHARE_UNITS, Units
from stagewise.report.workbook.headings import SIZE, CellType, Heading
from stagewise.report.workbook.sheet import CellValue

_SIGNIFICANT_DIGITS = 4
_MIN_P_VALUE = 0.001
# Diagnostic shares are rounded more finely than is worth showing.
_MAX_PERCENT_DECIMALS = 1


def map_unique(function: Callable[[Any], Any], values: Iterable[Any]) -> list[Any]:
    """Apply `function` to `values`, calling it once per distinct value."""
    return list(map(cache(function), values))


def build_labels(overview: StudyData, heading: Heading, values: pd.Series[Any]) -> list[CellValue]:
    """Return the text of each of `values` under `heading`."""

    def get_label(value: Any) -> str:
        if value == "":
            return ""
        if heading.labels:
            return (label := heading.labels[value]) and capitalize_first(_(label))
        match heading.cell_type:
            case CellType.VARIABLE:
                return overview.get_label(value)
            case CellType.VARIABLE_LIST:
                return join_words(map(overview.get_label, split_names(value)))
            case CellType.LEVEL_LIST:
                return "; ".join(split_names(value))
        return str(value)

    return map_unique(get_label, values.to_numpy(object, na_value=""))


def build_numbers(values: FloatArray, is_withheld: Any = False) -> list[CellValue]:
    """Return the finite `values`. Any other reads as withheld where `is_withheld`, or is empty."""
    placeholders = np.where(is_withheld, _(WITHHELD), "").astype(object)
    return list(np.where(np.isfinite(values), values.astype(object), placeholders))


def list_number_formats(heading: Heading, values: FloatArray) -> list[str]:
    """Return the format of each of `values`, which are not in the units of a measure."""
    if heading.cell_type == CellType.P_VALUE:
        return [f'[<{_MIN_P_VALUE}]"<{format_number(_MIN_P_VALUE, 3)}";0.000'] * len(values)
    if heading.decimals is not None:
        return [f"#,##{_format_digits(heading.decimals)}"] * len(values)
    magnitudes = np.log10(abs(values), out=np.zeros(len(values)), where=abs(values) > 0)
    decimals = (_SIGNIFICANT_DIGITS - 1 - np.floor(magnitudes)).clip(0).astype(int)
    return [f"#,##{_format_digits(count)}" for count in decimals]


def list_estimate_formats(heading: Heading, units: list[Units], decimals: IntArray) -> list[str]:
    """Return the format of each estimate or difference, given the `decimals` of its raw value."""
    if heading is SIZE:
        # No group is empty, so a size of zero is a rounded one.
        return [f'[=0]"<{format_percent(0.01, 0)}";0%'] * len(units)
    get_format = cache(get_estimate_format)
    is_difference = heading.cell_type == CellType.DIFFERENCE
    return [
        get_format(unit, count - 2 * (unit is SHARE_UNITS), is_difference)
        for unit, count in zip(units, decimals.tolist(), strict=True)
    ]


def get_estimate_format(units: Units, decimals: int, is_difference: bool = False) -> str:
    """Return the number format that shows `decimals` of a percentage, a mean or a score."""
    digits = _format_digits(min(decimals, _MAX_PERCENT_DECIMALS) if units.symbol else decimals)
    if not is_difference:
        return digits + units.symbol
    if units.symbol:
        # Translators: The abbreviation of "percentage points" after a number in the workbook.
        suffix = pgettext("unit", "pts").replace('"', "")
        digits += f'" {suffix}"'
    return f"+{digits};-{digits};{digits}"


def _format_digits(decimals: int) -> str:
    return f"{0:.{decimals}f}"
