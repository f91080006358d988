"""The parts of a section of a group's report, which the page and the slides both lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from stagewise.report.figures import ReportFigure
from stagewise.report.findings import Finding
from stagewise.report.series import SeriesTable
from stagewise.report.slides.elements import LineChart


@dataclass(frozen=True)
class GroupSection:
    """The parts in page order.

    `lines` has the data of a figure that is a line chart. `details` is the heading under which
    `table` is collapsed, if any. A section that `is_about_whole` has no figure of the group.
    """

    lead: str = ""
    advice: Finding | None = None
    figures: Sequence[ReportFigure] = ()
    lines: LineChart | None = None
    table: SeriesTable | None = None
    details: str = ""
    notes: Sequence[Finding] = ()
    is_about_whole: bool = False
