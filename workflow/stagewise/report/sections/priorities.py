"""What to improve first: the items' gains and losses, the best packages, and for whom."""

import pandas as pd

from stagewise.i18n import N_, _, ngettext
from stagewise.report import advice
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    format_labelled,
    format_percent,
    join_words,
    quote,
)
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval
from stagewise.report.svg import Caption
from stagewise.report.units import Units, get_units
from stagewise.schemas.table import Row
from stagewise.schemas.values import Asymmetry, Verdict

_MAX_CHART_ITEMS = 25
# An item that fewer respondents rate has its coverage under its label.
_MIN_UNREMARKED_COVERAGE = 0.85
_MAX_TITLE_ITEMS = 2
ASYMMETRY_LABELS = {
    Asymmetry.PUNISHES_FAILURE: N_("punishes failure"),
    Asymmetry.REWARDS_EXCELLENCE: N_("rewards excellence"),
}


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    if not (rows := advice.list_priorities(data)):
        return {}
    shown, overflow = rows[:_MAX_CHART_ITEMS], rows[_MAX_CHART_ITEMS:]
    supported = [row for row in shown if row["verdict"] == Verdict.SUPPORTED]
    contrasted = [row for row in supported if pd.notna(row["penalty"])]
    hidden = data.tables.get_latest("priorities", hidden=True)["variable"]
    return {
        "gains": draw_gains(data, exporter, shown, get_units(rows[0]["measure"])),
        "omitted_labels": {
            _("smaller gains, which the workbook lists"): [row["label"] for row in overflow],
            _("too few different ratings for a figure"): list(map(data.labels.get_label, hidden)),
        },
        "packages": advice.list_package_findings(data),
        "contexts": advice.list_context_findings(data),
        "asymmetry": _draw_asymmetry(data, exporter, contrasted) if contrasted else None,
        "losses": _draw_losses(data, exporter, supported) if supported else None,
    }


def draw_gains(
    data: ReportData, exporter: FigureExporter, rows: list[Row], units: Units
) -> ReportFigure:
    leaders = [quote(row["label"]) for row in rows if row["leading"]]
    title = _("No item has a gain that is clear of chance")
    if leaders:
        title = ngettext(
            "{items} has the largest gain",
            "{items} are tied for the largest gain",
            len(leaders),
            items=join_words(leaders, limit=_MAX_TITLE_ITEMS),
        )
    chart_rows = [
        ChartRow(
            row["label"],
            _describe_item(row),
            units.format_change(row["gain"], signed=True),
            units.format_change_range(row["low"], row["high"]),
            estimate=PointInterval(row["gain"], row["low"], row["high"]),
            faded=row["verdict"] != Verdict.SUPPORTED,
        )
        for row in rows
    ]
    caption = Caption(
        title,
        _(
            "{subject}. The model's estimate of its change if the item were rated one step "
            "higher, in {units}, with the likely range.",
            subject=data.labels.headline_subject,
            units=units.name,
        ),
        _(
            "The gain is over all {respondents}. Those who did not rate the item, or already give "
            "it the top rating, stay as they are. With many items to compare, a range that only "
            "just misses zero does not always make a gain clear.",
            respondents=data.labels.respondents,
        ),
    )
    return exporter.export_intervals(
        "gains", IntervalPlot(chart_rows, _("Gain"), units=units), caption
    )


def _describe_item(row: Row) -> str:
    notes = []
    if row["verdict"] != Verdict.SUPPORTED:
        notes.append(_("no clear gain"))
    if row.get("coverage", 1) < _MIN_UNREMARKED_COVERAGE:
        notes.append(_("rated by {share}", share=format_percent(row["coverage"], 0)))
    return "; ".join(notes)


def _draw_asymmetry(data: ReportData, exporter: FigureExporter, rows: list[Row]) -> ReportFigure:
    rows = _sort_by_asymmetry(rows, "penalty", "reward")
    units = get_units(rows[0]["measure"])
    chart_rows = [
        ChartRow(
            row["label"],
            _(ASYMMETRY_LABELS[row["asymmetry"]]) if row["asymmetry"] else _("no clear difference"),
            " / ".join(
                units.for_groups.format_change(row[name], signed=True)
                for name in ("penalty", "reward")
            ),
            estimate=PointInterval(row["reward"], row["reward_low"], row["reward_high"]),
            comparison=PointInterval(row["penalty"], row["penalty_low"], row["penalty_high"]),
        )
        for row in rows
    ]
    caption = Caption(
        _describe_asymmetries(rows) or _("No item clearly punishes failure or rewards excellence"),
        _(
            "{subject}, among those who rated the item. The model's estimate of what the worst "
            "rating and the best would change, each against a middle rating, in {units}, with the "
            "likely range.",
            subject=data.labels.headline_subject,
            units=units.name,
        ),
        _(
            "Where failure is punished, avoid bad ratings. Where excellence is rewarded, aim for "
            "top ones. Only items with a clear gain are shown."
        ),
    )
    plot = IntervalPlot(
        chart_rows, _("Worst / best"), _("The best rating"), _("The worst rating"), units
    )
    return exporter.export_intervals("failure-and-excellence", plot, caption)


def _draw_losses(data: ReportData, exporter: FigureExporter, rows: list[Row]) -> ReportFigure:
    # The items that have a penalty are classified in their own chart.
    rows = [row | {"asymmetry": ""} if pd.notna(row["penalty"]) else row for row in rows]
    rows = _sort_by_asymmetry(rows, "loss", "gain")
    units = get_units(rows[0]["measure"])
    chart_rows = [
        ChartRow(
            row["label"],
            row["asymmetry"] and _(ASYMMETRY_LABELS[row["asymmetry"]]),
            " / ".join(units.format_change(row[name], signed=True) for name in ("loss", "gain")),
            estimate=PointInterval(row["gain"], row["low"], row["high"]),
            comparison=PointInterval(row["loss"], row["loss_low"], row["loss_high"]),
        )
        for row in rows
    ]
    caption = Caption(
        _describe_asymmetries(rows)
        or _("What failure would cost, beside what improvement would bring"),
        _(
            "{subject}. The model's estimate of its change if the item were rated one step lower "
            "or one step higher, in {units}, with the likely range.",
            subject=data.labels.headline_subject,
            units=units.name,
        ),
        _(
            "An item that is rated well has more to lose than to gain. Only items with a clear "
            "gain are shown."
        ),
    )
    plot = IntervalPlot(
        chart_rows, _("Loss / gain"), _("One step higher"), _("One step lower"), units
    )
    return exporter.export_intervals("losses", plot, caption)


def _sort_by_asymmetry(rows: list[Row], worse: str, better: str) -> list[Row]:
    """Sort from the most punishing item. Those without a clear asymmetry keep their order."""
    return sorted(
        rows, key=lambda row: abs(row[better]) - abs(row[worse]) if row["asymmetry"] else 0
    )


def _describe_asymmetries(rows: list[Row]) -> str:
    """Name the most extreme items of each kind. `rows` run from the most punishing."""
    return ". ".join(
        format_labelled(heading, join_words(labels, limit=_MAX_TITLE_ITEMS))
        for heading, kind, ordered_rows in (
            (_("Failure is punished"), Asymmetry.PUNISHES_FAILURE, rows),
            (_("Excellence is rewarded"), Asymmetry.REWARDS_EXCELLENCE, rows[::-1]),
        )
        if (labels := [quote(row["label"]) for row in ordered_rows if row["asymmetry"] == kind])
    )
