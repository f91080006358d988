"""A wave's record tables: its coding, and the source of each indicator value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from stagewise.config.schema import Study
from stagewise.config.variables import CODING_KEYS
from stagewise.geography.series import IndicatorValue, collect_observations
from stagewise.preprocessing.derived_variables import get_wave_formula
from stagewise.preprocessing.discretization import assign_bins
from stagewise.preprocessing.inputs import IngestedIndicators, IngestedSurvey
from stagewise.preprocessing.recoding import CodedVariable
from stagewise.preprocessing.wave import Wave
from stagewise.readers.indicators.cells import FLAG_DESCRIPTIONS
from stagewise.schemas import ALL_TABLES
from stagewise.schemas.values import Route

# Indicator values by variable and NUTS code.
type RegionValues = Mapping[str, Mapping[str, IndicatorValue]]


def build_regions_table(
    wave: Wave, region_counts: pd.DataFrame, values: RegionValues
) -> pd.DataFrame:
    """Return a row per indicator and survey region, with the level of its first variable."""
    first_variables: dict[str | None, str] = {}
    for name in values:
        first_variables.setdefault(wave.variables[name].indicator, name)
    rows = []
    for indicator, name in first_variables.items():
        variable = wave.variables[name]
        regions = region_counts[["region", "code", "respondents"]].fillna("")
        for region, code, count in regions.to_numpy():
            row = {"region": region, "indicator": indicator, "respondents": count, "code": code}
            row["name"] = wave.region_names.get(code, "")
            row["route"] = Route.MISSING if code else Route.UNKNOWN_REGION
            if value := values[name].get(code):
                level = variable.levels[assign_bins(np.array(value.number), variable.cuts)]
                row |= {"value": value.number, "level": level}
                row |= {key: getattr(value, key) for key in ("year", "route", "detail", "flags")}
            rows.append(row)
    return ALL_TABLES["regions"].conform(rows, wave.name)


def build_routes_table(wave: Wave, regions: pd.DataFrame) -> pd.DataFrame:
    """Count the regions and respondents of the `regions` table by indicator and route."""
    is_earlier = (regions["year"] < wave.year).fillna(False).astype(bool).rename("earlier_year")
    groups = regions.groupby(["indicator", "route", is_earlier])["respondents"]
    table = groups.agg(regions="size", respondents="sum").reset_index()
    totals = table.groupby("indicator")["respondents"].transform("sum")
    table["share"] = table["respondents"] / totals
    ranks = {name: rank for rank, name in enumerate(regions["indicator"].unique())}
    order = np.lexsort([-table["respondents"], table["indicator"].map(ranks)])
    return ALL_TABLES["routes"].conform(table.iloc[order], wave.name)


def build_variables_table(
    study: Study, wave: Wave, coded: Mapping[str, CodedVariable]
) -> pd.DataFrame:
    """Return a row per variable and level, with the raw values or the range of the level."""
    rows = []
    for name, variable in wave.variables.items():
        codings = (key for key in CODING_KEYS if getattr(study.variables[name], key))
        attributes = asdict(variable) | {
            "variable": name,
            "scope": _infer_scope(wave, name) if variable.indicator else "respondent",
            "column": _describe_source(study, wave.name, name),
            "coding": next(codings, "quantiles" if variable.indicator else "as is"),
        }
        edges = [np.nan, *variable.cuts, *[np.nan] * len(variable.levels)]
        for index, level in enumerate(variable.levels):
            row = attributes | {"level": level, "values": coded[name].raw_values[index]}
            rows.append(row | {"low": edges[index], "high": edges[index + 1]})
    return ALL_TABLES["variables"].conform(rows, wave.name)


def _describe_source(study: Study, wave_name: str, name: str) -> str:
    """Return the column or formula of variable `name`. An indicator variable has neither."""
    if study.variables[name].indicator:
        return ""
    return get_wave_formula(study, wave_name, name) or study.get_column(wave_name, name)


def _infer_scope(wave: Wave, name: str) -> str:
    """Return `country` if indicator variable `name` has one value per country, else `region`."""
    value_counts = wave.values[name].groupby(wave.design["country"]).nunique()
    return "region" if value_counts.max() > 1 else "country"


def build_inputs_table(
    study: Study,
    wave: Wave,
    survey: IngestedSurvey,
    indicators: IngestedIndicators,
    values: RegionValues,
) -> pd.DataFrame:
    """Return a row per input, with the years and flags of the observations that `wave` uses."""
    codes = wave.regions
    observations = collect_observations(
        by_code[code] for by_code in values.values() for code in codes & set(by_code)
    )
    rows = [{"input": "survey", "kind": "survey", "years": str(wave.year)} | asdict(survey.origin)]
    for name, spec in study.indicators.items():
        used = [observation for observation in observations if observation.indicator == name]
        flags = sorted(Counter(flag for observation in used for flag in observation.flags).items())
        row = asdict(indicators.origins[name]) if name in indicators.origins else {}
        row["years"] = format_year_span(observation.year for observation in used)
        row["flags"] = ", ".join(f"{FLAG_DESCRIPTIONS[flag]} ({count})" for flag, count in flags)
        rows.append(row | {"input": name, "kind": "indicator", "formula": spec.formula})
    if indicators.crosswalks:
        rows.append({"input": "crosswalks", "kind": "crosswalks"} | asdict(indicators.crosswalks))
    return ALL_TABLES["inputs"].conform(rows, wave.name)


def apply_citations(
    inputs: pd.DataFrame, survey_source: str | None, indicator_sources: Mapping[str, str | None]
) -> pd.DataFrame:
    """Return the `sources` table: `inputs`, with the study's citations overriding the files' own.

    This is separate from harmonization so that editing a citation refits no model.
    """
    citations = inputs["input"].map(dict(indicator_sources)).where(inputs["kind"] == "indicator")
    citations = citations.mask(inputs["kind"] == "survey", survey_source)
    return inputs.assign(source=citations.fillna(inputs["source"]).astype("str"))


def format_year_span(years: Iterable[int]) -> str:
    """Return the range of `years` as `2014-2018` or `2018`, ignoring the undated year 0."""
    dated = sorted(set(filter(None, years)))
    return "-".join(map(str, dict.fromkeys(dated[:1] + dated[-1:])))
