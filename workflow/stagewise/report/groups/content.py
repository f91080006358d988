"""A group's report as data: the one source of its page and its slides."""

from collections.abc import Callable
from typing import NamedTuple

from stagewise.i18n import N_, _
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter
from stagewise.report.findings import Finding, describe_survey
from stagewise.report.formatting import format_labelled
from stagewise.report.groups import background, priorities, regions, scorecard, summary, trend
from stagewise.report.groups.data import GroupData, describe_base
from stagewise.report.groups.section import GroupSection
from stagewise.report.groups.summary import GroupHeadline

type _SectionBuilder = Callable[[GroupData, ReportData, FigureExporter], GroupSection | None]

# Each section's heading and builder, in page order after the key findings.
_SECTIONS: dict[str, tuple[str, _SectionBuilder]] = {
    "trend": (N_("The trend"), trend.build_section),
    "scorecard": (N_("Scorecard"), scorecard.build_section),
    "priorities": (N_("Priorities"), priorities.build_section),
    "regions": (N_("Regions"), regions.build_section),
    "drivers": (N_("Drivers"), background.build_drivers_section),
    "method": (N_("Data and method"), background.build_method_section),
}
# These sections cover all outcomes, and appear once.
_SHARED_SECTIONS = ("scorecard", "method")


class NamedSection(NamedTuple):
    """`name` is the element id. Only the first outcome's sections have a `link`."""

    name: str
    heading: str
    link: str
    data: ReportData
    parts: GroupSection


class GroupContent(NamedTuple):
    title: str
    dateline: str
    headlines: list[GroupHeadline]
    ratings: list[Finding]
    sections: list[NamedSection]

    @property
    def advice(self) -> Finding | None:
        """What to improve first, for the first outcome."""
        return next(
            (item.parts.advice for item in self.sections if item.name == "priorities"), None
        )


def build_content(group: GroupData) -> GroupContent:
    outcomes, sections = group.overview.outcomes, []
    for name, (message, build) in _SECTIONS.items():
        for data in outcomes[:1] if name in _SHARED_SECTIONS else outcomes:
            element_id, heading = name + data.id_suffix, _(message)
            exporter = FigureExporter(element_id, data.theme, group.study.synthetic)
            if parts := build(group, data, exporter):
                link = "" if data.outcome_index else heading
                heading = link or format_labelled(data.labels.outcome, heading)
                sections.append(NamedSection(element_id, heading, link, data, parts))
    return GroupContent(
        group.title,
        describe_base(group, outcomes[0], describe_survey(outcomes[0])),
        [summary.build_headline(group, data) for data in outcomes],
        scorecard.list_rating_findings(group),
        sections,
    )
