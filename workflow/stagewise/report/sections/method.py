"""Provenance and method: sample exclusions, indicator routes, coding, sources and settings."""

import platform
from functools import cache
from importlib.metadata import version

from stagewise.arrays import FloatArray
from stagewise.config.survey import SampleSpec
from stagewise.i18n import _
from stagewise.preprocessing.sample_steps import pivot_sample_table
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter
from stagewise.report.levels import translate_level
from stagewise.report.markup import format_code
from stagewise.report.methods import count_modelled_respondents, describe_method, summarize_method
from stagewise.report.notices import list_notices
from stagewise.report.provenance import (
    ROUTE_LABELS,
    WEIGHTING_LABELS,
    describe_step,
    translate_flags,
)
from stagewise.report.tables import to_records
from stagewise.report.weighting import describe_weights
from stagewise.schemas.table import Row

_PACKAGES = ("stagewise", "snakemake", "numpy", "pandas", "scipy", "numba", "geopandas")


def build_section(data: ReportData, _exporter: FigureExporter) -> TemplateVariables:
    study, tables, overview = data.study, data.tables, data.overview
    samples = {item.labels.outcome: _count_respondents_by_step(item) for item in overview.outcomes}
    sources = _list_sources(data)
    return {
        "waves": list(overview.study.survey.waves),
        "baseline": study.baseline,
        "sample": samples[data.labels.outcome],
        "samples": samples,
        "modelled": count_modelled_respondents(data),
        "weights": _list_weights(data),
        "weights_note": describe_weights(data),
        "notices": list_notices(data),
        "has_analyst_notices": not tables.frames["notices"].empty,
        "routes": _list_routes(data),
        "variables": {
            name: [_translate_range(row) for row in rows]
            for name, rows in overview.tables.variables.items()
        },
        "derived_variables": [name for name, spec in study.variables.items() if spec.formula],
        "sources": sources,
        "citations": list(dict.fromkeys(row["source"] for row in sources if row["source"])),
        "method_summary": summarize_method(data),
        "method_details": describe_method(data),
        "model": study.model.model_dump(),
        "design": study.survey.waves[study.latest].model_dump(
            include={"weight", "cluster", "strata"}
        ),
        "learner": tables.get_baseline("choice")["learner"].item(),
        "search": tables.get_baseline("order")["search"].iloc[0],
        "has_indicators": bool(tables.indicator_variables),
        "settings": _format_settings(data),
        "versions": _read_versions(),
    }


@cache
def _read_versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES} | {"Python": platform.python_version()}


def _count_respondents_by_step(data: ReportData) -> dict[str, list[int]]:
    """Return each step's count in each wave. Steps that have the same label are summed."""
    table = pivot_sample_table(data.tables.get_rows("sample", outcome=data.study.outcome))
    table = table.droplevel("outcome").reindex(columns=list(data.overview.study.survey.waves))
    totals: dict[str, FloatArray] = {}
    for step, counts in table.iterrows():
        label = describe_step(data, str(step), format_code)
        totals[label] = totals.get(label, 0) + counts.to_numpy()
    return {label: counts.tolist() for label, counts in totals.items()}


def _list_weights(data: ReportData) -> list[Row]:
    """Return each wave's row of `weights`, or none if no wave has weights."""
    rows = to_records(data.tables.frames["weights"])
    if all(row["method"] == "none" for row in rows):
        return []
    return [row | {"meaning": _(WEIGHTING_LABELS[row["method"]])} for row in rows]


def _list_routes(data: ReportData) -> list[Row]:
    specs = data.study.variables.items()
    labels = {spec.indicator: data.labels.get_label(name) for name, spec in specs}
    return [
        row | {"label": labels[row["indicator"]], "meaning": _(ROUTE_LABELS[row["route"]])}
        for row in to_records(data.tables.get_latest("routes"))
    ]


def _translate_range(row: Row) -> Row:
    """Translate the `values` of a row of `variables` unless they are a list of raw values."""
    return row if row["coding"] == "levels" else row | {"values": translate_level(row["values"])}


def _list_sources(data: ReportData) -> list[Row]:
    """Return every wave's survey file, and the other inputs as the latest wave used them."""
    table = data.tables.frames["sources"]
    table = table[(table["kind"] == "survey") | (table["wave"] == data.overview.study.latest)]
    return [row | {"flags": translate_flags(row["flags"])} for row in to_records(table)]


def _format_settings(data: ReportData) -> dict[str, str]:
    """Return the settings in the syntax of the study file, including the defaults."""
    study = data.study
    survey = study.survey.waves[study.latest].model_dump(include=set(SampleSpec.model_fields))
    if not survey["raking"]:
        del survey["max_weight_ratio"]
    sections = {
        "survey": survey | {"scale_to_population": study.survey.scale_to_population},
        "model": study.model.model_dump(mode="json"),
        "report": {
            "level": study.get_headline_level(study.outcome),
            "minimum_base": study.report.minimum_base,
        },
    }
    return {
        f"{section}.{key}": _format_setting(value)
        for section, settings in sections.items()
        for key, value in settings.items()
        if value not in (None, [], {})
    }


def _format_setting(value: object) -> str:
    if isinstance(value, dict):
        entries = (
            f"{key}: {_format_setting(item)}" for key, item in value.items() if item is not None
        )
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_setting, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
