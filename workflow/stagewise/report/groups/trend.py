"""An outcome's first measure by wave, in a group and in the whole survey."""

from functools import partial

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.charts.canvas import ResponsiveChart
from stagewise.report.charts.trend import plot_trend
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter
from stagewise.report.formatting import format_labelled, join_words
from stagewise.report.groups.data import WHOLE_SURVEY, Comparison, GroupData, to_interval
from stagewise.report.groups.section import GroupSection
from stagewise.report.series import SeriesRow, SeriesTable, build_cell
from stagewise.report.slides.elements import ChartPoint, ChartSeries, LineChart
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.report.weighting import describe_unweighted_waves
from stagewise.schemas.values import Measure


def build_section(
    group: GroupData, data: ReportData, exporter: FigureExporter
) -> GroupSection | None:
    """Show the waves from the group's first figure on, if it has a figure in two of them."""
    measure = data.tables.headline_measure["measure"]
    rows = data.tables.get_rows("measures", variable=data.study.outcome, measure=measure)
    series = list(map(group.compare, to_records(rows)))
    shown = [item for item in series if item.own]
    if len(shown) < 2:
        return None
    series, units = series[series.index(shown[0]) :], shown[0].units
    waves = [item.whole["wave"] for item in series]
    points = [to_interval(item.own_point) for item in series]
    origin = min(data.study.variables[data.study.outcome].points) if measure == Measure.MEAN else 0
    plot = partial(plot_trend, waves, points, units.for_groups, origin, data.theme.accent)
    table = _tabulate_series(group, series)
    caption = Caption(
        _describe_trend(group, shown[0], shown[-1]),
        _("{subject}, with its likely range.", subject=data.labels.headline_subject),
        describe_unweighted_waves(data.study, waves),
        {group.name: data.theme.accent, _(WHOLE_SURVEY): palette.SECONDARY},
    )
    values = join_words(
        map(format_labelled, waves, (cell.text for cell in table.rows[0].cells), strict=True)
    )
    chart = ResponsiveChart(partial(plot, reference=[item.whole["estimate"] for item in series]))
    figure = exporter.export_image(
        "trend", chart, caption, _("Line chart: {values}.", values=values)
    )
    lines = [
        ChartSeries(group.name, [item.own_point for item in series]),
        ChartSeries(_(WHOLE_SURVEY), [ChartPoint(*item.whole_point[:2]) for item in series]),
    ]
    return GroupSection(figures=[figure], lines=LineChart(waves, lines, units, origin), table=table)


def _describe_trend(group: GroupData, first: Comparison, last: Comparison) -> str:
    return _(
        "{group}: {first} in {first_wave} and {last} in {last_wave}, against {whole_first} and "
        "{whole_last} in the whole survey",
        group=group.name,
        first=first.own_point.text,
        first_wave=first.whole["wave"],
        last=last.own_point.text,
        last_wave=last.whole["wave"],
        whole_first=first.whole_point.text,
        whole_last=last.whole_point.text,
    )


def _tabulate_series(group: GroupData, series: list[Comparison]) -> SeriesTable:
    study, units = group.study, series[0].units
    own = [build_cell(study, item.own, units.for_groups) for item in series]
    whole = [build_cell(study, item.whole, units) for item in series]
    rows = [SeriesRow(group.name, "", own), SeriesRow(_(WHOLE_SURVEY), "", whole)]
    headings = [_("Wave"), *(f">{item.whole['wave']}" for item in series)]
    return SeriesTable(headings, rows, len(series) - 1)
