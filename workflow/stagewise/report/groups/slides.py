"""The slides of a group's report.pptx, in order."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stagewise.i18n import _
from stagewise.report import findings, notices
from stagewise.report.figures import ReportFigure
from stagewise.report.findings import Finding
from stagewise.report.formatting import join_sentences
from stagewise.report.groups.content import GroupContent, NamedSection
from stagewise.report.groups.data import WHOLE_SURVEY, GroupData, describe_base
from stagewise.report.groups.summary import GroupHeadline
from stagewise.report.row_charts import IntervalPlot
from stagewise.report.slides.deck import write_deck
from stagewise.report.slides.elements import (
    BarChart,
    ChartPoint,
    ChartSeries,
    Slide,
    TitleSlide,
    order_from_both_ends,
)
from stagewise.report.slides.outcome_slides import describe_measure, state_headline


def write_group_slides(group: GroupData, content: GroupContent, path: Path) -> None:
    accent = group.overview.outcomes[0].theme.accent
    title_slide = TitleSlide(content.title, content.dateline)
    write_deck(path, group.study, accent, title_slide, _iterate_slides(group, content))


def _iterate_slides(group: GroupData, content: GroupContent) -> Iterator[Slide]:
    for headline in content.headlines:
        yield _present_headline(group, headline)
    for section in content.sections:
        for figure in section.parts.figures:
            yield _present_figure(group, section, figure)
        if section.parts.notes:
            title = _("The figures come from a sample, and show links, not causes")
            yield Slide(title, describe_base(group, section.data), cards=section.parts.notes)


def _present_headline(group: GroupData, headline: GroupHeadline) -> Slide:
    data, level = headline.data, headline.level
    comparison = group.compare(data.tables.headline_measure)
    points = [comparison.own_point, comparison.whole_point._replace(is_muted=True)]
    series = ChartSeries(data.labels.headline_subject, points)
    cards = [*filter(None, [headline.difference, headline.change])]
    if not data.outcome_index and (flags := notices.list_prominent_notices(data)):
        cards.append(Finding(_("Check the data."), "", join_sentences(*flags)))
    return Slide(
        f"{group.name} · {state_headline(data, level)}",
        describe_base(group, data),
        describe_measure(data.labels.headline_subject) if comparison.own else "",
        BarChart([group.name, _(WHOLE_SURVEY)], [series], comparison.units)
        if comparison.own
        else None,
        cards,
        level.caveat,
    )


def _present_figure(group: GroupData, section: NamedSection, figure: ReportFigure) -> Slide:
    data, parts, caption = section.data, section.parts, figure.caption
    return Slide(
        f"{data.labels.outcome} · {caption.title}" if data.outcome_index else caption.title,
        findings.describe_base(data) if parts.is_about_whole else describe_base(group, data),
        caption.subtitle,
        _chart_intervals(figure.intervals) if figure.intervals else parts.lines,
        [parts.advice] if parts.advice else [],
        join_sentences(parts.lead, caption.note * (not parts.is_about_whole)),
        [caption.note],
    )


def _chart_intervals(plot: IntervalPlot) -> BarChart:
    """Chart the estimates, and beside them the whole survey's if `plot` has them.

    If not all rows fit, the faded ones go first, and the extremes of each kind last.
    """
    faded = [row.faded for row in plot.rows if row.estimate]
    kinds = ([i for i, is_faded in enumerate(faded) if is_faded == kind] for kind in (False, True))
    order = [kind[index] for kind in kinds for index in order_from_both_ends(len(kind))]
    chart = replace(BarChart.from_plot(plot), retention_order=order)
    references = [
        ChartPoint.from_estimate(plot.units, row.comparison.value)
        for row in plot.rows
        if row.estimate and row.comparison
    ]
    if not references:
        return chart
    own = [point._replace(is_muted=False) for point in chart.series[0].points]
    series = [ChartSeries(plot.estimate_name, own), ChartSeries(plot.comparison_name, references)]
    return replace(chart, series=series)
