"""Matching of a survey's region and country columns to NUTS codes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stagewise.arrays import IndexArray
from stagewise.config.fields import Recode
from stagewise.config.schema import Study
from stagewise.errors import InputError
from stagewise.geography.codes import coarsen_codes
from stagewise.geography.lookup import IndicatorLookup
from stagewise.geography.matching import match_regions
from stagewise.geography.names import parse_region_code
from stagewise.messages import format_list
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.preprocessing.design_columns import get_design_column
from stagewise.preprocessing.inputs import IngestedSurvey
from stagewise.preprocessing.region_names import collect_region_names
from stagewise.readers.nonresponse import is_nonresponse, is_reserved_number
from stagewise.readers.table import TextColumn, TextTable


@dataclass(frozen=True)
class RespondentRegions:
    """A `table` of distinct (region, country) value pairs, and each survey row's index into it.

    The columns of `table` are:

    - `region`: the value in the survey file
    - `matched_code`: its NUTS code, or NaN
    - `code`: the code to join, which may be coarser or the country's; or NaN
    - `country`: the country code, or NaN
    - `candidates`: the possible codes of an ambiguous name
    - `is_missing`: whether the value is a nonresponse

    `names` maps retired codes to their names in the survey file. `notes` are matching warnings.
    """

    table: pd.DataFrame
    row_indices: IndexArray
    names: dict[str, str]
    notes: list[str]

    def count_respondents(self, rows: IndexArray, counts: IndexArray) -> pd.DataFrame:
        """Return the sorted entries of `table` for `rows`, summing `counts` as `respondents`."""
        totals = np.bincount(self.row_indices[rows], counts, len(self.table)).astype(int)
        table = self.table.assign(respondents=totals)[totals > 0]
        return table.groupby(list(self.table.columns), dropna=False, as_index=False).sum()


class _RegionColumn:
    """A column of regions or countries, before (`raw`) and after (`recoded`) a study's `recode`."""

    def __init__(self, column: TextColumn, recode: Recode, edition: int | None) -> None:
        self.column, self.edition = column, edition
        self.raw = ColumnValues.from_column(column)
        self.recoded = self.raw.apply_recode(recode)
        self.labels = self.recoded.labels.fillna("")
        self.notes: list[str] = []

    def match_values(
        self, indices: Collection[int], country: str | None = None
    ) -> dict[int, list[str]]:
        """Map the values at `indices`, matched jointly as one column, to their candidate codes."""
        keys, is_recoded = self.recoded.keys, self.recoded.is_recoded
        present = [index for index in indices if not self.recoded.is_missing[index]]
        assigned = {
            i: code for i in present if is_recoded[i] and (code := parse_region_code(keys[i]))
        }
        # An abbreviation that the study maps to a region, such as a Swiss canton's, is evidence
        # that the other abbreviations are not country codes.
        evidence = [self.raw.keys[index] for index, code in assigned.items() if len(code) > 2]
        by_value = match_regions({*keys[present], *evidence}, self.edition, country)
        by_label = match_regions(set(self.labels[present]), self.edition, country)
        if len(assigned) < len(present):
            self.notes += filter(None, [by_value.note, by_label.note])
        codes = {i: by_value.codes[keys[i]] or by_label.codes[self.labels[i]] for i in present}
        return {i: [assigned[i]] if i in assigned else codes.get(i, []) for i in indices}

    def is_missing(self, index: int) -> bool:
        """Return whether the value at `index`, if it matches no region, is a nonresponse."""
        key = self.recoded.keys[index]
        if self.recoded.is_missing[index] or is_nonresponse(self.labels[index] or key):
            return True
        is_unlabelled_number = self.recoded.is_number[index] and not self.labels[index]
        is_reserved = len(key) > 1 and key.isdecimal() and is_reserved_number(int(key))
        return bool(is_unlabelled_number and (key.startswith("-") or is_reserved))


def locate_respondents(
    study: Study,
    wave_name: str,
    survey: IngestedSurvey,
    lookup: IndicatorLookup,
    baseline_codes: Collection[str],
) -> RespondentRegions:
    """Assign each row a region no finer than `baseline_codes`, or else its country."""
    spec, table = study.survey.waves[wave_name], survey.table

    def read_column(key: str, recode: Recode) -> _RegionColumn:
        return _RegionColumn(get_design_column(table, wave_name, spec, key), recode, spec.nuts)

    recode = study.survey.regions | spec.regions
    if not spec.region:
        regions, countries = read_column("country", recode | study.survey.countries), None
    else:
        regions = read_column("region", recode)
        countries = read_column("country", study.survey.countries) if spec.country else None
    pairs, row_indices = _pair_values(table, regions, countries)
    candidates = _match_pairs(regions, pairs)
    parsed = pd.Series([codes[0] if len(codes) == 1 else None for codes in candidates], dtype="str")
    matched = parsed.where(parsed.isin(list(filter(lookup.is_region, parsed.dropna().unique()))))
    is_missing = pairs["index"].map(regions.is_missing) & ~pd.Series(map(bool, candidates))
    if matched.isna().all() and not (countries and is_missing.all()):
        raise InputError(
            f"{table.path}, column {regions.column.name}: no value is a NUTS code or the name of a "
            f"region or country: {format_list(regions.raw.keys)}. {' '.join([*regions.notes, ''])}"
            "Name another column as `survey.region`, or give each value's code under "
            "`survey.regions`."
        )
    joined = matched.map(coarsen_codes(matched.dropna(), baseline_codes)).astype("str")
    joined = joined.fillna(pairs["country"].where(pairs["country"] != ""))
    columns = {
        "region": regions.raw.keys[pairs["index"]].to_numpy(),
        "matched_code": matched,
        "code": joined,
        "country": joined.fillna(parsed).str[:2],
        "candidates": [" or ".join(codes) if len(codes) > 1 else "" for codes in candidates],
        "is_missing": is_missing,
    }
    texts = regions.column.values[pairs["index"][matched.notna()]]
    codes_by_text = dict(zip(texts, matched.dropna(), strict=True))
    names = collect_region_names(codes_by_text, survey.region_names)
    notes = [f"In wave {wave_name}, column {regions.column.name}: {note}" for note in regions.notes]
    return RespondentRegions(pd.DataFrame(columns), row_indices, names, notes)


def _pair_values(
    table: TextTable, regions: _RegionColumn, countries: _RegionColumn | None
) -> tuple[pd.DataFrame, IndexArray]:
    """Return the distinct pairs of region value `index` and `country`, and each row's pair."""
    country_codes = _match_countries(table, countries) if countries else [""]
    column = countries.column if countries else TextColumn.build_empty(len(table.row_numbers))
    region_indices, country_indices, row_indices = regions.column.factorize_pairs(column)
    pairs = {"index": region_indices, "country": np.take(country_codes, country_indices)}
    return pd.DataFrame(pairs), row_indices


def _match_pairs(regions: _RegionColumn, pairs: pd.DataFrame) -> list[list[str]]:
    """Return each pair's candidate codes, matched within its country or else the whole column."""
    matches = {}
    for country in pairs["country"].unique():
        group = pairs[pairs["country"] == country] if country else pairs
        matches[country] = regions.match_values(group["index"].unique().tolist(), country or None)
    return [matches[country][index] for index, country in pairs.to_numpy()]


def _match_countries(table: TextTable, countries: _RegionColumn) -> list[str]:
    """Return the country code of each distinct value, or an empty string if it has none."""
    matches = countries.match_values(range(len(countries.raw.keys)))
    country_codes = [codes[0][:2] if len(codes) == 1 else "" for codes in matches.values()]
    if not any(country_codes):
        raise InputError(
            f"{table.path}, column {countries.column.name}: no value is the code or name of a "
            f"country: {format_list(countries.raw.keys)}. Name another column as `survey.country`, "
            "or give each value's code under `survey.countries`."
        )
    return country_codes
