"""The report's sections as data: the one source of the page, the slides and the workbook."""

from collections.abc import Callable
from typing import NamedTuple

from stagewise.i18n import N_, get_language
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter
from stagewise.report.sections import (
    analysts,
    breakdowns,
    changes,
    drivers,
    method,
    places,
    priorities,
    scenarios,
    scorecard,
    segments,
    summary,
)


class SectionSpec(NamedTuple):
    """A section whose `build` returns no variables is omitted."""

    heading: str
    build: Callable[[ReportData, FigureExporter], TemplateVariables]


# In page order.
SECTIONS = {
    "summary": SectionSpec(N_("Key findings"), summary.build_section),
    "scorecard": SectionSpec(N_("Scorecard"), scorecard.build_section),
    "priorities": SectionSpec(N_("Priorities"), priorities.build_section),
    "drivers": SectionSpec(N_("Drivers"), drivers.build_section),
    "segments": SectionSpec(N_("Segments"), segments.build_section),
    "places": SectionSpec(N_("Places"), places.build_section),
    "breakdowns": SectionSpec(N_("Breakdowns"), breakdowns.build_section),
    "scenarios": SectionSpec(N_("Scenarios"), scenarios.build_section),
    "changes": SectionSpec(N_("What changed"), changes.build_section),
    "analysts": SectionSpec(N_("For analysts"), analysts.build_section),
    "method": SectionSpec(N_("Data and method"), method.build_section),
}


def build_section(name: str, data: ReportData) -> tuple[TemplateVariables, FigureExporter]:
    """Return the sentences and figures of section `name`. Nothing is drawn yet.

    All formats share the result, so do not modify it.
    """
    key = name, get_language(), data.boundaries_path
    if key not in data.section_cache:
        exporter = FigureExporter(name + data.id_suffix, data.theme, data.study.synthetic)
        data.section_cache[key] = SECTIONS[name].build(data, exporter), exporter
    return data.section_cache[key]
