"""Reading of the raw survey, indicator and crosswalk files, with their provenance."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stagewise.config.indicators import IndicatorSpec
from stagewise.config.schema import Study
from stagewise.config.survey import WaveSpec
from stagewise.errors import ErrorCollector, InputError
from stagewise.geography.matching import match_regions
from stagewise.geography.names import is_aggregate, is_region_text, parse_region_code
from stagewise.messages import format_list
from stagewise.preprocessing.inputs import FileOrigin, IngestedIndicators, IngestedSurvey
from stagewise.preprocessing.notices import Notice, build_abbreviation_notice
from stagewise.preprocessing.region_names import collect_region_names
from stagewise.readers.crosswalks import read_crosswalks
from stagewise.readers.files import compute_fingerprint
from stagewise.readers.indicators.annual import reduce_to_years
from stagewise.readers.indicators.observations import UNDATED_YEAR
from stagewise.readers.indicators.reader import read_observations
from stagewise.readers.name_columns import NAME_HEADER, find_region_names
from stagewise.readers.survey import read_survey
from stagewise.readers.table import ColumnSelection, find_column_indices, select_columns

# Eurostat gives a country and its only region the same name, and may round them differently.
_RELATIVE_TOLERANCE = 0.005


def ingest_survey(spec: WaveSpec, column_names: Collection[str]) -> IngestedSurvey:
    """Read `column_names` from a wave's file, its replicate weights, and any names of regions."""
    assert spec.file, "a download must be replaced by its cached file"
    names, patterns = list(column_names), []
    if replicates := spec.replicate_weights:
        if replicates.pattern:
            patterns.append(replicates.pattern)
        else:
            names += replicates.columns
    selection: ColumnSelection = [*names, *map(re.compile, patterns)]
    if spec.region:
        # Its global flag must start the combined pattern.
        patterns.insert(0, NAME_HEADER.pattern)
    table = read_survey(
        spec.file, spec, names, re.compile("|".join(patterns)) if patterns else None
    )
    header = [column.name for column in table.columns]
    region_names = {}
    for index in find_column_indices(header, spec.region or ""):
        region_names = find_region_names(table, table.columns[index], is_region_text)
    columns = [table.columns[index] for index in select_columns(header, selection)]
    return IngestedSurvey(replace(table, columns=columns), _build_origin(spec.file), region_names)


def ingest_indicators(
    study: Study, files: Mapping[str, Path], errors: ErrorCollector
) -> IngestedIndicators:
    """Read the selected series of each indicator in `files`, and the study's crosswalks.

    An invalid file is omitted from the result, and adds its message to `errors`.
    """
    indicators = IngestedIndicators()
    for name, path in files.items():
        with errors:
            _add_indicator(indicators, name, path, study.indicators[name])
    if crosswalks := study.geography.crosswalks:
        with errors:
            indicators.links = read_crosswalk_links(crosswalks)
            is_official = indicators.links["old_edition"].any()
            source = "European Commission, JRC NUTS conversion matrices" if is_official else ""
            indicators.crosswalks = _build_origin(crosswalks, source)
    return indicators


def read_crosswalk_links(path: Path) -> pd.DataFrame:
    """Read the crosswalks at `path`, with their codes normalized to Eurostat's spelling.

    A code that is not a region is dropped from a JRC matrix, and an error in a custom crosswalk.
    """
    links = read_crosswalks(path)
    codes = {text: parse_region_code(text) for text in {*links["old"], *links["new"]}}
    custom = links[links["old_edition"] == 0]
    if invalid := sorted(text for text in {*custom["old"], *custom["new"]} if codes[text] is None):
        examples = format_list(map(repr, invalid))
        raise InputError(f"{path}: these are not NUTS codes: {examples}. Correct them.")
    links = links.assign(old=links["old"].map(codes), new=links["new"].map(codes)).dropna()
    keys = ["matrix", "old_edition", "new_edition", "old", "new"]
    return links.groupby(keys, as_index=False).sum()


def _add_indicator(
    indicators: IngestedIndicators, name: str, path: Path, spec: IndicatorSpec
) -> None:
    key = f"indicators.{name}"
    observations = read_observations(name, path, spec, is_region_text)
    cells, series = observations.select_series(spec.where, key)
    candidates, note = match_regions(cells["region"].unique())
    codes = {text: matches[0] for text, matches in candidates.items() if len(matches) == 1}
    is_matched = cells["region"].isin(list(codes))
    if not is_matched.any():
        raise InputError(
            f"{key}: {path} names no known region or country, but "
            f"{format_list(map(repr, candidates))}. {note and f'{note} '}Use NUTS codes or names, "
            "or name their column as `region`."
        )
    if note:
        indicators.notices.append(build_abbreviation_notice(f"{path.name}: {note}"))
    region_names = collect_region_names(codes, observations.region_names)
    indicators.region_names = region_names | indicators.region_names
    table = reduce_to_years(observations.parse_values(cells[is_matched]), spec.annual, key, path)
    table["code"] = table["region"].astype("str").map(codes)
    if spec.year:
        table["year"] = table["year"].replace(UNDATED_YEAR, spec.year)
    table, conflicting = _deduplicate_observations(table, key, path)
    unmatched = cells.loc[~is_matched & cells["cell"].str.contains(r"\d"), "region"].unique()
    if unused := sorted({*conflicting, *(text for text in unmatched if not is_aggregate(text))}):
        descriptions = [
            f"{text} ({' or '.join(candidates[text])})"
            if len(candidates[text]) > 1
            else text or "(blank)"
            for text in unused
        ]
        message = (
            f"{path.name}: the values of {len(unused)} place(s) were not used, as they are unknown "
            f"or ambiguous: {format_list(descriptions, 40)}. A table with NUTS codes avoids this."
        )
        indicators.notices.append(Notice("unknown_region", message))
    indicators.tables[name] = table[["code", "year", "value", "flags"]].reset_index(drop=True)
    indicators.origins[name] = _build_origin(path, observations.source, series)


def _deduplicate_observations(
    table: pd.DataFrame, key: str, path: Path
) -> tuple[pd.DataFrame, set[str]]:
    """Return one row per code and year, and the region names dropped for conflicting values.

    Conflicting values for a country, or for a region given by its code, are an error.
    """
    values = table.groupby(["code", "year"])["value"]
    low, high = values.transform("min"), values.transform("max")
    conflicts = table[(high - low > _RELATIVE_TOLERANCE * high.abs()) & table["value"].notna()]
    for (code, year), rows in conflicts.groupby(["code", "year"]):
        if len(str(code)) == 2 or any(map(parse_region_code, rows["region"])):
            raise InputError(
                f"{key}: {path} has different values for {rows['region'].iloc[0]}"
                f"{f' in {year}' if year else ''}, in rows {format_list(rows['row'])}. Keep one."
            )
    # NaN sorts last, so a missing value is kept only if its code and year have no other.
    table = table[~table["code"].isin(conflicts["code"])].sort_values(["code", "year", "value"])
    return table.drop_duplicates(["code", "year"]), set(conflicts["region"])


def _build_origin(path: Path, source: str = "", series: str = "") -> FileOrigin:
    return FileOrigin(path.name, *compute_fingerprint(path), source, series)
