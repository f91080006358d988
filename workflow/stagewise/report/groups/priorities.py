"""What to improve first in a group, or in the whole survey if the group is too small for that."""

from dataclasses import replace

from stagewise.analysis.priorities.groups import MIN_EFFECTIVE_BASE
from stagewise.i18n import _
from stagewise.report import advice
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter
from stagewise.report.formatting import format_labelled
from stagewise.report.groups.data import WHOLE_SURVEY, GroupData
from stagewise.report.groups.section import GroupSection
from stagewise.report.sections.priorities import draw_gains
from stagewise.report.units import get_units

_MAX_CHART_ITEMS = 10


def build_section(
    group: GroupData, data: ReportData, exporter: FigureExporter
) -> GroupSection | None:
    own_rows = group.list_priorities(data)
    if not (rows := own_rows or advice.list_priorities(data)):
        return None
    units = get_units(rows[0]["measure"])
    units, scope = (units.for_groups, group.name) if own_rows else (units, _(WHOLE_SURVEY))
    finding = advice.describe_leaders(data, rows, units)
    figure = draw_gains(data, exporter, rows[:_MAX_CHART_ITEMS], units)
    if own_rows:
        lead = _(
            "One model serves all groups, so this group's gains reflect how many in it use a "
            "service, and its room to improve."
        )
        caption = replace(figure.caption, note="")
    else:
        lead = _(
            "This group is worth fewer than {number} respondents, too few for advice of its own. "
            "This is the whole survey's advice.",
            number=max(MIN_EFFECTIVE_BASE, group.study.report.minimum_base),
        )
        caption = replace(figure.caption, title=format_labelled(scope, figure.caption.title))
    return GroupSection(
        lead,
        replace(finding, subject=f"{finding.subject} · {scope}"),
        [replace(figure, caption=caption)],
        is_about_whole=not own_rows,
    )
