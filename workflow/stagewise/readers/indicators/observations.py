"""An indicator table in long form, and the selection and parsing of one series from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stagewise.arrays import BoolArray
from stagewise.errors import InputError
from stagewise.messages import format_list, format_suggestion, format_yaml
from stagewise.readers.indicators.cells import split_cell
from stagewise.readers.indicators.periods import Period, parse_periods
from stagewise.readers.numbers import DecimalMark, normalize_codes, parse_numbers
from stagewise.readers.spelling import casefold_label, normalize_identifier

# The sentinel year of the values in a table that states none.
UNDATED_YEAR = 0


@dataclass(frozen=True, eq=False)
class Dimension:
    """A column that distinguishes series, such as the unit.

    `codes` has the text for each row of `Observations.cells`, and `labels` the label of each
    code. With `may_vary`, as for a column of notes, the code need not be constant within a series,
    provided that no region has two values for one period.
    """

    name: str
    codes: pd.Categorical[str]
    label: str
    labels: Mapping[str, str]
    may_vary: bool

    def list_codes(self, row_mask: BoolArray) -> list[str]:
        return sorted(self.codes[row_mask].unique())

    def format_codes(self, row_mask: BoolArray, limit: int = 12) -> str:
        """Format the codes in `row_mask`, each with its label, for an error message."""
        texts = (
            f"{code} ({self.labels[code]})" if self.labels.get(code, code) != code else code
            for code in self.list_codes(row_mask)
        )
        return format_list(texts, limit)

    def match_codes(self, value: str, row_mask: BoolArray) -> list[str]:
        """Return the codes in `row_mask` that equal `value`, or else those whose label does."""
        codes = self.list_codes(row_mask)
        *keys, requested = map(casefold_label, normalize_codes([*codes, value]))
        matches = [code for code, key in zip(codes, keys, strict=True) if key == requested]
        return matches or [c for c in codes if casefold_label(self.labels.get(c, "")) == requested]


@dataclass(frozen=True)
class Observations:
    """`cells` has a row per value: `region`, `period`, `cell`, `flags`, and the file's `row`.

    `region_names` maps a `region` to its name in the file. `source` is the file's citation.
    """

    path: Path
    cells: pd.DataFrame
    dimensions: list[Dimension]
    default_decimal: DecimalMark | None
    decimal: DecimalMark | None
    is_eurostat: bool
    region_names: Mapping[str, str]
    source: str = ""

    def select_series(self, where: Mapping[str, str], key: str) -> tuple[pd.DataFrame, str]:
        """Return the cells of the only series that matches `where`, and its description.

        `where` maps dimensions to codes or labels. Error messages start with the study `key`.
        """
        is_selected = np.ones(len(self.cells), bool)
        for name, value in where.items():
            dimension = self._find_dimension(name, key)
            if not (codes := dimension.match_codes(value, is_selected)):
                raise InputError(
                    f"{key}.where leaves no series in {self.path}: {dimension.name} is not "
                    f"'{value}' but one of {dimension.format_codes(is_selected, 40)}. "
                    "Pick one of those."
                )
            is_selected &= dimension.codes.isin(codes)
        has_value = is_selected & self.cells["cell"].str.contains(r"\d").to_numpy(bool)
        if not has_value.any():
            raise InputError(f"{key}: the series in {self.path} has no values. Pick another.")
        varying = [d for d in self.dimensions if len(d.list_codes(has_value)) > 1]
        has_duplicates = self.cells[has_value].duplicated(["region", "period"]).any()
        if unresolved := [d for d in varying if has_duplicates or not d.may_vary]:
            choices = (f"{d.name} is one of {d.format_codes(has_value)}" for d in unresolved)
            example = ", ".join(f"{format_yaml(d.name)}: VALUE" for d in unresolved)
            raise InputError(
                f"{key}.where leaves several series in {self.path}: {'; '.join(choices)}. "
                f"Pick one, as in `where: {{{example}}}`."
            )
        constant = [(d, d.list_codes(has_value)[0]) for d in self.dimensions if d not in varying]
        for dimension, code in constant:
            is_selected &= dimension.may_vary | np.asarray(dimension.codes == code)
        description = ", ".join(f"{d.name}={code}" for d, code in constant if code)
        return self.cells[is_selected], description

    def parse_values(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Add `value`, `flags`, and the period's `year`, `rank` and `frequency` to `cells`."""
        cells = cells.astype({"period": "str", "cell": "str"})
        periods = parse_periods(cells["period"].unique()) or {"": Period(UNDATED_YEAR)}
        has_period = cells["period"].isin(list(periods))
        if (is_invalid := ~has_period & cells["cell"].str.contains(r"\d")).any():
            first = cells[is_invalid].iloc[0]
            raise InputError(
                f"{self.path}, row {first['row']}: '{first['period']}' is not a year or a date. "
                "Write each period with its four-digit year, as in 2022, 2022-Q1 or 2022-12-31."
            )
        cells = cells[has_period]
        period_table = pd.DataFrame(periods.values(), list(periods)).loc[cells["period"]]
        codes, texts = pd.factorize(cells["cell"])
        parts = pd.DataFrame([split_cell(text, self.is_eurostat) for text in texts], dtype="str")
        numbers = parse_numbers(parts[0], str(self.path), self.decimal, self.default_decimal)[codes]
        if (is_text := np.isnan(numbers) & (parts[0] != "").to_numpy()[codes]).any():
            first = cells[is_text].iloc[0]
            raise InputError(
                f"{self.path}, row {first['row']}: '{first['cell']}' for {first['region']} is not "
                "a number. Write it in digits alone, in the same unit as the other values, or "
                "leave the cell empty."
            )
        inline_flags = period_table["flags"].to_numpy() + parts[1].to_numpy()[codes]
        letters = cells["flags"].astype("str").str.cat(pd.Series(inline_flags, cells.index, "str"))
        flags = letters.map({text: "".join(sorted(set(text))) for text in letters.unique()})
        numbers[flags.str.contains("z").to_numpy(bool)] = np.nan
        timing = {name: period_table[name].to_numpy() for name in ("year", "rank", "frequency")}
        return cells.assign(**timing, value=numbers, flags=flags.astype("str"))

    def _find_dimension(self, name: str, key: str) -> Dimension:
        requested = normalize_identifier(name)
        for dimension in self.dimensions:
            if requested in map(normalize_identifier, (dimension.name, dimension.label)):
                return dimension
        suggestion = format_suggestion(name, [d.name for d in self.dimensions], "dimensions")
        raise InputError(f"{key}.where: {self.path} has no dimension '{name}'. {suggestion}")
