"""The regions of a country."""

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter
from stagewise.report.findings import describe_extremes
from stagewise.report.formatting import format_group_range, format_group_share
from stagewise.report.groups.data import GroupData, describe_answers
from stagewise.report.groups.section import GroupSection
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval
from stagewise.report.sections import places
from stagewise.report.series import WITHHELD
from stagewise.report.svg import Caption


def build_section(
    group: GroupData, data: ReportData, exporter: FigureExporter
) -> GroupSection | None:
    """Chart the headline level's share by region, if two regions of the country have a figure."""
    all_regions = places.build_section(data, exporter).get("regions", []) if group.country else []
    regions = [row for row in all_regions if row["country"] == group.country]
    shown = sorted((row for row in regions if not row["hidden"]), key=lambda row: -row["share"])
    if len(shown) < 2:
        return None
    rows = [
        ChartRow(
            row["name"],
            describe_answers(row),
            format_group_share(row["share"]),
            format_group_range(row["low"], row["high"]),
            estimate=PointInterval(row["share"], row["low"], row["high"]),
        )
        for row in shown
    ]
    rows += [ChartRow(row["name"], detail=_(WITHHELD)) for row in regions if row["hidden"]]
    extremes = (
        row | {"name": row["name"].removesuffix(f" ({row['code']})")}
        for row in (shown[-1], shown[0])
    )
    caption = Caption(
        describe_extremes(data, *extremes).rstrip("."),
        _("{subject}, with its likely range.", subject=data.labels.measure),
        _("Regions whose ranges overlap may not truly differ."),
    )
    plot = IntervalPlot(rows, data.labels.answer)
    return GroupSection(figures=[exporter.export_intervals("regions", plot, caption)])
