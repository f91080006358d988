"""The join of a wave's respondents to the indicator values of their regions."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IndexArray
from stagewise.config.schema import Study
from stagewise.errors import ErrorCollector, InputError
from stagewise.geography.codes import get_ancestors
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.geography.lookup import IndicatorLookup
from stagewise.geography.series import IndicatorValue
from stagewise.messages import format_list, format_yaml
from stagewise.preprocessing.inputs import IngestedIndicators, IngestedSurvey
from stagewise.preprocessing.notices import (
    Notice,
    build_abbreviation_notice,
    build_unknown_code_notices,
)
from stagewise.preprocessing.provenance import RegionValues, format_year_span
from stagewise.preprocessing.region_names import resolve_region_names
from stagewise.preprocessing.respondent_regions import RespondentRegions, locate_respondents
from stagewise.preprocessing.wave import Wave


@dataclass(frozen=True)
class RegionJoin:
    """The regions of a survey file's rows, and the indicator `values` by variable and NUTS code.

    `baseline_codes` are the baseline wave's joined codes, and empty for the baseline itself.
    `region_names` is as in `Wave`.
    """

    regions: RespondentRegions
    values: RegionValues
    lookup: IndicatorLookup
    baseline_codes: set[str]
    region_names: dict[str, str]
    notices: list[Notice]

    @cached_property
    def regional_values(self) -> pd.DataFrame:
        """The numbers of `values`, with a row per code and a column per variable."""
        columns = {
            name: {code: value.number for code, value in by_code.items()}
            for name, by_code in self.values.items()
        }
        return pd.DataFrame(columns, dtype=float).sort_index()

    def get_row_values(self, name: str) -> FloatArray:
        """Return the value of indicator variable `name`, or NaN, for every row of the file."""
        numbers = self.regional_values[name].reindex(self.regions.table["code"])
        return numbers.to_numpy()[self.regions.row_indices]

    def attach(self, wave: Wave, rows: IndexArray) -> Wave:
        """Return `wave`, which holds the file's `rows`, with its regions and indicator values."""
        regions = self.regions.table.iloc[self.regions.row_indices[rows]].reset_index(drop=True)
        codes = regions["code"]
        populated_codes = codes.fillna(regions["country"]).dropna().unique().tolist()
        return replace(
            wave,
            values=self.regional_values.reindex(codes).set_axis(codes.index),
            design=wave.design.assign(region=codes, country=regions["country"]),
            populations=self.lookup.get_populations(populated_codes),
            regional_values=self.regional_values,
            region_names=self.region_names,
        )


def join_regions(
    study: Study,
    wave_name: str,
    survey: IngestedSurvey,
    indicators: IngestedIndicators,
    references: Sequence[Wave],
    weights: FloatArray,
    errors: ErrorCollector,
) -> RegionJoin:
    """Locate the rows of `survey`, and look up the indicators of regions with positive `weights`.

    An indicator variable that cannot be joined adds its message to `errors`.
    """
    spec = study.survey.waves[wave_name]
    # All waves use the baseline's census, as a change of census would put a break in every trend.
    census_year = references[0].year if references else spec.year
    baseline_codes = references[0].regions if references else set()
    crosswalk = NutsCrosswalk(indicators.links, census_year, spec.nuts)
    lookup = IndicatorLookup(
        study.indicators, indicators.tables, study.geography, crosswalk, spec.year
    )
    regions = locate_respondents(study, wave_name, survey, lookup, baseline_codes)
    notices = list(map(build_abbreviation_notice, regions.notes))
    region_weights = np.bincount(regions.row_indices, weights, len(regions.table))
    codes = set(regions.table["code"][region_weights > 0].dropna())
    values = {}
    for name in study.list_asked_variables(wave_name):
        if indicator := study.variables[name].indicator:
            with errors:
                values[name] = _lookup_values(lookup, indicator, codes)
                if codes and codes.isdisjoint(values[name]):
                    sources = lookup.list_source_tables(indicator)
                    raise _build_coverage_error(study, wave_name, name, indicators, sources)
                notices += build_unknown_code_notices(lookup, name, indicator, codes)
    region_names = resolve_region_names(codes, indicators.region_names | regions.names, crosswalk)
    return RegionJoin(regions, values, lookup, baseline_codes, region_names, notices)


def _lookup_values(
    lookup: IndicatorLookup, indicator: str, codes: Collection[str]
) -> dict[str, IndicatorValue]:
    """Return the values of `codes` and, for comparisons at a coarser level, of their ancestors."""
    for source in lookup.list_source_tables(indicator):
        lookup.check_editions(source, codes)
    values = {code: lookup.get_value(indicator, code) for code in sorted(codes)}
    ancestors = {ancestor for code in codes for ancestor in get_ancestors(code)}
    for ancestor in sorted(ancestors - set(codes)):
        # This wave does not need the ancestor, so missing aggregation weights are not an error.
        with contextlib.suppress(InputError):
            values[ancestor] = lookup.get_value(indicator, ancestor)
    return {code: value for code, value in values.items() if value}


def _build_coverage_error(
    study: Study, wave_name: str, name: str, indicators: IngestedIndicators, sources: Sequence[str]
) -> InputError:
    """Describe what the tables `sources` cover, when no region has a value of variable `name`."""
    descriptions = []
    for source in sources:
        table, spec = indicators.tables[source].dropna(), study.indicators[source]
        descriptions.append(
            f"{source} (kind {spec.kind or 'not set'}, max_age {spec.max_age}) has the years "
            f"{format_year_span(table['year']) or 'of any wave'} for "
            f"{format_list(table['code'].unique(), 4)}"
        )
    return InputError(
        f"variables.{name}: no region of wave {wave_name} ({study.survey.waves[wave_name].year}) "
        f"gets a value: {'; '.join(descriptions)}. A value may be up to `max_age` years old, and a "
        "subregion does not inherit a `total`. Correct the indicator, or add "
        f"`not_asked: [{format_yaml(name)}]` under survey.waves.{wave_name}."
    )
