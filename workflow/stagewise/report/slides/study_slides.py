"""The slides that a deck has once: the scorecard, the countries, the breakdowns and the method."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter

from stagewise.i18n import _
from stagewise.report import findings, movements
from stagewise.report.banner import Banner, list_banners
from stagewise.report.content import build_section
from stagewise.report.data import ReportData
from stagewise.report.findings import Finding
from stagewise.report.formatting import (
    format_country_name,
    format_labelled,
    join_sentences,
    quote,
)
from stagewise.report.methods import summarize_method
from stagewise.report.notices import list_notices
from stagewise.report.series import MARKS_NOTE, SeriesRow
from stagewise.report.slides.elements import (
    BarChart,
    ChartPoint,
    ChartSeries,
    Slide,
    SlideTable,
    order_from_both_ends,
)
from stagewise.report.slides.outcome_slides import describe_measure
from stagewise.report.units import SHARE_UNITS, Units, get_units
from stagewise.report.weighting import describe_weights
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind


def build_scorecard_slides(data: ReportData) -> Iterator[Slide]:
    """Tabulate the ratings' first measure. The best, the worst and those that moved are kept."""
    section = build_section("scorecard", data)[0]
    for measure, table in section.get("ratings", {}).items():
        # The last cell has the base of a question with a figure in the latest wave.
        rows: list[SeriesRow] = [row for row in table.rows if row.cells[-1].text]
        if len(rows) < 2:
            continue
        cells = [row.cells[table.latest_index] for row in rows]
        moved = [index for index, cell in enumerate(cells) if cell.mark.symbol]
        moved.sort(key=lambda index: cells[index].mark.symbol not in "▲▼")
        order = [0, len(rows) - 1, *moved, *order_from_both_ends(len(rows))]
        yield Slide(
            _(
                "The ratings run from {low} for {worst} to {high} for {best}",
                low=cells[-1].text,
                worst=quote(rows[-1].label),
                high=cells[0].text,
                best=quote(rows[0].label),
            ),
            findings.describe_base(data),
            join_sentences(f"{measure}.", movements.describe_moved_ratings(data.overview)),
            SlideTable.from_series(table._replace(rows=rows), order),
            caveat=_(MARKS_NOTE) * section["has_changes"],
            notes=[section["weights_note"], section["countries_note"]],
        )
        return


def build_country_slides(data: ReportData) -> Iterator[Slide]:
    if not (figure := build_section("places", data)[0].get("countries")):
        return
    rows = data.tables.list_headline_rows("places", kind=AreaKind.COUNTRY)
    groups = [
        row | {"group": format_country_name(row["code"]), "estimate": row["share"]} for row in rows
    ]
    overall = data.tables.headline
    total = overall | {"group": _("All countries"), "estimate": overall["share"]}
    yield Slide(
        figure.caption.title,
        findings.describe_base(data),
        describe_measure(data.labels.measure),
        _chart_groups(data.labels.measure, groups, total, SHARE_UNITS),
        caveat=join_sentences(figure.caption.note, _describe_suppression(data, groups)),
    )


def build_breakdown_slides(data: ReportData) -> Iterator[Slide]:
    """Chart the headline by the first breakdown that has two groups with a figure."""
    slides = (_present_banner(data, banner) for banner in list_banners(data.overview))
    yield from islice(filter(None, slides), 1)


def _present_banner(data: ReportData, banner: Banner) -> Slide | None:
    total, get_key = data.tables.headline_measure, itemgetter("variable", "measure")
    groups = [
        cell
        for row in banner.rows
        if get_key(row.total) == get_key(total)
        for cell in row.cells
        if cell
    ]
    ranked = sorted((row for row in groups if not row["hidden"]), key=itemgetter("estimate"))
    if len(ranked) < 2:
        return None
    units, variable = get_units(total["measure"]), quote(banner.label)
    title = _("No clear difference by {variable}", variable=variable)
    if any(row["letters"] for row in ranked):
        title = _(
            "By {variable}, from {low} for {low_group} to {high} for {high_group}",
            variable=variable,
            low=units.for_groups.format_value(ranked[0]["estimate"]),
            low_group=quote(ranked[0]["group"]),
            high=units.for_groups.format_value(ranked[-1]["estimate"]),
            high_group=quote(ranked[-1]["group"]),
        )
    caveat = _("Groups whose ranges overlap may not truly differ.")
    return Slide(
        format_labelled(data.labels.outcome, title),
        findings.describe_base(data),
        describe_measure(data.labels.headline_subject),
        _chart_groups(data.labels.headline_subject, groups, total | {"group": _("All")}, units),
        caveat=join_sentences(caveat, _describe_suppression(data, groups)),
    )


def _chart_groups(name: str, groups: Sequence[Row], total: Row, units: Units) -> BarChart:
    """Rank the unsuppressed `groups` and their `total`, which is drawn as the reference."""
    rows = [row for row in [*groups, total] if not row["hidden"]]
    rows.sort(key=lambda row: -row["estimate"])
    points = [
        ChartPoint.from_estimate(
            units if row is total else units.for_groups, row["estimate"], row["low"], row["high"]
        )._replace(is_muted=row is total)
        for row in rows
    ]
    references = [index for index, row in enumerate(rows) if row is total]
    order = [*references, *order_from_both_ends(len(rows))]
    return BarChart([row["group"] for row in rows], [ChartSeries(name, points)], units, order)


def _describe_suppression(data: ReportData, groups: Sequence[Row]) -> str:
    return data.labels.suppression_note * any(row["hidden"] for row in groups)


def build_method_slides(data: ReportData) -> Iterator[Slide]:
    survey = f"{findings.describe_survey(data)}."
    yield Slide(
        _("The figures come from a sample, and show links, not causes"),
        findings.describe_base(data),
        cards=[
            Finding(_("Who is counted"), "", join_sentences(survey, describe_weights(data))),
            Finding(_("Method"), "", join_sentences(*summarize_method(data))),
            Finding(_("Small groups"), "", data.labels.suppression_note),
        ],
        notes=list_notices(data),
    )
