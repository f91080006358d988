"""The slides about one outcome. Each builder yields nothing if there is no finding to state."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stagewise.i18n import _
from stagewise.report import advice, findings, notices
from stagewise.report.content import build_section
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import ReportFigure
from stagewise.report.findings import Finding
from stagewise.report.formatting import (
    format_bar_shares,
    format_group_size,
    format_labelled,
    join_sentences,
)
from stagewise.report.labels import name_answer
from stagewise.report.slides.elements import (
    BarChart,
    ChartPoint,
    ChartSeries,
    LineChart,
    Slide,
)
from stagewise.report.units import SHARE_UNITS
from stagewise.schemas.values import Measure

_MAX_SEGMENTS = 8
_MAX_SCENARIO_SLIDES = 2


def build_headline_slides(data: ReportData) -> Iterator[Slide]:
    section = build_section("summary", data)[0]
    headline, answers = section["headline"], section["answers"]
    cards = [*filter(None, [section["advice"], section["change"]])] or [headline]
    if cards == [headline] and section["countries"]:
        cards.append(section["countries"])
    if not data.outcome_index and (flags := notices.list_prominent_notices(data)):
        cards.insert(0, Finding(_("Check the data."), "", flags[0], join_sentences(*flags[1:])))
    yield Slide(
        state_headline(data, headline),
        findings.describe_base(data),
        answers.caption.subtitle if answers else "",
        answers and _chart_answers(data, answers.stacks.rows[0].shares),
        cards,
        "" if headline in cards else headline.caveat,
    )


def state_headline(data: ReportData, headline: Finding) -> str:
    """Word `headline`, the whole survey's or a group's, as a title."""
    statement = join_sentences(headline.figure, headline.text)
    if headline.figure and data.tables.headline_measure["measure"] in (Measure.MEAN, Measure.NPS):
        values = {"measure": data.labels.headline_measure, "value": headline.figure}
        # Translators: This follows a question's label and a colon.
        statement = _("the {measure} is {value}", **values)
    return format_labelled(headline.subject, statement)


def _chart_answers(data: ReportData, shares: Sequence[float]) -> BarChart:
    """Chart the outcome's levels from the best, with the headline level in the accent colour."""
    levels, labels = data.tables.outcome_levels, []
    for level in levels:
        answer = name_answer(data.study, level)
        labels.append(level if answer == level else f"{level} ({answer})")
    points = [
        ChartPoint(share, text, is_muted=level != data.tables.headline_level)
        for level, share, text in zip(levels, shares, format_bar_shares(shares), strict=True)
    ]
    return BarChart(labels[::-1], [ChartSeries(data.labels.outcome, points[::-1])], SHARE_UNITS)


def build_trend_slides(data: ReportData) -> Iterator[Slide]:
    section = build_section("changes", data)[0]
    if not (section and section["change"] and section["change"].figure):
        return
    rows, units, caption = section["series"], section["units"], section["trend_figure"].caption
    points = [ChartPoint.from_estimate(units, x["estimate"], x["low"], x["high"]) for x in rows]
    is_mean = rows[0]["measure"] == Measure.MEAN
    change = _("{change} since {wave}", change=section["change"].figure, wave=rows[-1]["previous"])
    yield Slide(
        format_labelled(data.labels.outcome, change),
        findings.describe_base(data),
        caption.subtitle,
        LineChart(
            [row["wave"] for row in rows],
            [ChartSeries(data.labels.headline_subject, points)],
            units,
            min(data.study.variables[data.study.outcome].points) if is_mean else 0,
        ),
        section["changes"],
        caption.note,
        section["level_changes"],
    )


def build_priority_slides(data: ReportData) -> Iterator[Slide]:
    if section := build_section("priorities", data)[0]:
        slide = _present_intervals(data, section["gains"])
        leaders = advice.build_advice(data)
        yield replace(
            slide,
            cards=section["packages"],
            caveat=advice.describe_assumption(data),
            notes=[str(leaders), slide.caveat, *map(str, section["contexts"])],
        )


def build_driver_slides(data: ReportData) -> Iterator[Slide]:
    if ranking := build_section("drivers", data)[0]["ranking"]:
        drivers = findings.list_driver_findings(data)
        notes = [format_labelled(driver.subject, str(driver)) for driver in drivers]
        yield replace(_present_intervals(data, ranking), cards=drivers[:2], notes=notes)


def _present_intervals(data: ReportData, figure: ReportFigure) -> Slide:
    assert figure.intervals is not None
    caption, chart = figure.caption, BarChart.from_plot(figure.intervals)
    base = findings.describe_base(data)
    return Slide(caption.title, base, caption.subtitle, chart, caveat=caption.note)


def build_segment_slides(data: ReportData) -> Iterator[Slide]:
    section, units = build_section("segments", data)[0], SHARE_UNITS.for_groups
    if not section.get("overview"):
        return
    segments = section["ranked"]
    points = [
        ChartPoint.from_estimate(units, item.share, item.row["low"], item.row["high"])._replace(
            # Translators: This is the size of a segment, beside its bar.
            note=_("({share} of all)", share=format_group_size(item.size))
        )
        for item in segments
    ]
    by_size = sorted(range(len(segments)), key=lambda index: -segments[index].size)
    chart = BarChart(
        [f"{segment.number}. {segment.name}" for segment in segments],
        [ChartSeries(data.labels.measure, points)],
        units,
        [0, len(segments) - 1, *by_size],
        _MAX_SEGMENTS,
    )
    yield Slide(
        section["overview"].caption.title,
        findings.describe_base(data),
        describe_measure(data.labels.measure),
        chart,
        caveat=_("Each segment is named by its largest group."),
        notes=chart.categories,
    )


def build_scenario_slides(data: ReportData) -> Iterator[Slide]:
    """Present the first scenarios that are findings, one to a slide."""
    if not data.study.scenarios:
        return
    views = build_section("scenarios", data)[0]["scenarios"]
    views = [view for view in views if "row" in view]
    for view in views[:_MAX_SCENARIO_SLIDES]:
        yield _present_scenario(data, view)


def _present_scenario(data: ReportData, view: TemplateVariables) -> Slide:
    name, caption, (today, scenario) = view["name"], view["bars"].caption, view["bars"].stacks.rows
    row = view["row"]
    values = {"share": scenario.text, "answer": data.labels.answer, "today": today.text}
    spec = data.study.scenarios[name]
    if spec.changed_variables or spec.shares or spec.likelihood:
        finding = _("{share} might answer {answer}, against {today} today", **values)
    else:
        finding = _("{share} answer {answer}, against {today} among all", **values)
    points = [
        ChartPoint(row["before"], today.text, is_muted=True),
        ChartPoint(row["estimate"], scenario.text, row["low"], row["high"]),
    ]
    labels = [
        f"{item.label} ({item.note})" if item.note else item.label for item in (today, scenario)
    ]
    return Slide(
        format_labelled(name, finding if view["is_clear"] else _("No clear change")),
        findings.describe_base(data),
        describe_measure(data.labels.measure),
        BarChart(labels, [ChartSeries(data.labels.measure, points)], SHARE_UNITS),
        [
            Finding(_("The conditions"), "", f"{'. '.join(view['conditions'])}."),
            Finding(_("The result"), "", view["sentence"]),
        ],
        caption.note,
    )


def describe_measure(subject: str) -> str:
    return _("{subject}, with its likely range.", subject=subject)
