"""Each predictor's importance and contrast, and the importance-performance analysis."""

from functools import partial

import pandas as pd

from stagewise.analysis.highlights import MIN_RANKED_CONTRAST
from stagewise.i18n import N_, _, ngettext
from stagewise.report.charts.canvas import ResponsiveChart
from stagewise.report.charts.importance import plot_importance
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    format_contrast,
    format_contrast_range,
    format_percent,
    format_points_range,
    join_sentences,
    quote,
)
from stagewise.report.labels import ReportLabels
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval
from stagewise.report.svg import Caption
from stagewise.report.tables import ReportTables, to_records
from stagewise.schemas.table import Row
from stagewise.schemas.values import Link, SamplingUnit, Verdict

_MAX_RANKED_DRIVERS = 20
_MAX_RATING_ITEMS = 20
# The least coverage that rounds to 100%.
_FULL_COVERAGE = 0.995
_LINK_LABELS = {
    Link.REMAINS: N_("Link remains"),
    Link.REVERSES: N_("Link reverses"),
    Link.DISAPPEARS: N_("Link disappears"),
    Link.UNCLEAR: N_("Cannot tell if the link remains"),
}
_SIMILARITY_NOTE = N_("“Otherwise similar” means alike in all the other factors in this report.")
_LINK_NOTE = N_(
    "A link “remains” if it is still there among people who are alike in all the other factors. "
    "If it “disappears”, little or none of it is left."
)


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    ranked = data.tables.ranked_drivers
    ranked_names = {row["variable"] for row in ranked}
    rows = data.tables.list_headline_rows("drivers")
    unranked = sorted(
        (row for row in rows if row["variable"] not in ranked_names),
        key=lambda row: (row["hidden"], row["verdict"], -row["observed_change"]),
    )
    labels_by_reason: dict[str, list[str]] = {}
    for row in ranked[_MAX_RANKED_DRIVERS:] + unranked:
        if row["variable"] in ranked_names:
            reason = _(
                "supported, but not among the {number} most important", number=_MAX_RANKED_DRIVERS
            )
        else:
            reason = _explain_unranked(row, data.labels.answer)
        labels_by_reason.setdefault(reason, []).append(data.labels.get_label(row["variable"]))
    charted, items = ranked[:_MAX_RANKED_DRIVERS], _list_rating_items(data)
    return {
        "ranking": draw_ranking(data, exporter, charted) if ranked else None,
        "gaps": _draw_contrasts(data, exporter, charted) if ranked else None,
        "disappearing": [row["variable"] for row in ranked if row["link"] == Link.DISAPPEARS],
        "link_labels": {link: _(label) for link, label in _LINK_LABELS.items()},
        "unranked": labels_by_reason,
        "has_indicators": bool(data.tables.indicator_variables),
        "effects": [
            _build_effect_row(data.tables, row)
            for row in ranked + unranked
            if data.study.report.has_diagnostics
        ],
        "rating_items": to_records(items),
        # Studies' templates print `importance` as a gap in points, and read `mark` and `priority`.
        "ratings": to_records(
            items.assign(importance=items["observed_change"], mark=items["label"], priority=False)
        ),
        "priorities": _draw_rating_items(data, exporter, items) if len(items) > 1 else None,
    }


def _build_effect_row(tables: ReportTables, row: Row) -> Row:
    """Extend a `drivers` row with the variable's levels and its rows for all outcome levels."""
    levels = tables.variables[row["variable"]]
    cells = tables.get_latest("drivers", variable=row["variable"]).set_index("outcome_level")
    return row | {
        "levels": [level["level"] for level in levels],
        "ordered": levels[0]["ordered"] or len(levels) == 2,
        "cells": to_records(cells.reindex(tables.outcome_levels)),
    }


def _explain_unranked(row: Row, answer: str) -> str:
    if row["hidden"]:
        return _("fewer than two of its groups are large enough for a figure")
    if row["verdict"] == Verdict.SUPPORTED and row["observed_change"] < MIN_RANKED_CONTRAST:
        return _(
            "linked to the answers, but the gap for {answer} is under one point", answer=answer
        )
    if row["verdict"] == Verdict.SUPPORTED:
        return _(
            "linked to the answers, but with no clear gap in the share for {answer}", answer=answer
        )
    if row["is_indicator"]:
        return _(
            "its gap cannot be separated from other differences between countries or regions, "
            "or from an indicator that goes with it"
        )
    if row["observed_low"] > 0:
        return _("could be chance, given the number of factors compared")
    return _("could be chance")


def draw_ranking(data: ReportData, exporter: FigureExporter, drivers: list[Row]) -> ReportFigure:
    rows = [
        ChartRow(
            data.labels.get_label(row["variable"]),
            _(_LINK_LABELS[row["link"]]),
            format_percent(row["importance"]),
            format_points_range(row["importance_low"], row["importance_high"]),
            estimate=PointInterval(
                row["importance"], row["importance_low"], row["importance_high"]
            ),
            faded=row["link"] == Link.DISAPPEARS,
        )
        for row in drivers
    ]
    first, *others = drivers
    factor = quote(rows[0].label)
    title = _("{factor} is the most important driver", factor=factor)
    if others and not first["importance_low"] > others[0]["importance_high"]:
        title = _("{factor} ranks first, but its range overlaps the next factor's", factor=factor)
    return exporter.export_intervals(
        "ranking",
        IntervalPlot(rows, _("Importance")),
        Caption(
            title,
            _(
                "Importance is a factor's share of all that the factors explain about {outcome}, "
                "in percent, with the likely range.",
                outcome=quote(data.labels.outcome),
            ),
            join_sentences(_("Factors that go together share the credit."), _(_LINK_NOTE)),
        ),
    )


def _draw_contrasts(data: ReportData, exporter: FigureExporter, drivers: list[Row]) -> ReportFigure:
    rows = [_build_contrast_row(data.labels, row) for row in drivers]
    widest = max(drivers, key=lambda row: row["observed_change"])
    notes = [_(_SIMILARITY_NOTE)]
    if any(row["is_indicator"] for row in drivers):
        notes.append(
            _("For an indicator, that range allows for the number of countries or regions.")
        )
    return exporter.export_intervals(
        "gaps",
        IntervalPlot(rows, _("Overall gap"), _("Overall gap"), _("Among otherwise similar people")),
        Caption(
            _(
                "The widest overall gap is by {factor}",
                factor=quote(data.labels.get_label(widest["variable"])),
            ),
            _(
                "{subject}. The widest clear gap between two of each factor's groups, in "
                "percentage points, with the likely range. Factors are in order of importance.",
                subject=data.labels.measure,
            ),
            join_sentences(*notes),
        ),
    )


def _describe_contrast(labels: ReportLabels, row: Row) -> str:
    """Name the two levels and, for an indicator, the areas that it has values for."""
    contrast = _(
        "{level} against {other_level}",
        level=quote(row["to_level"]),
        other_level=quote(row["from_level"]),
    )
    if not row["is_indicator"]:
        return contrast
    if row["unit"] == SamplingUnit.COUNTRIES:
        areas = ngettext("{count} country", "{count} countries", row["units"])
    else:
        areas = ngettext("{count} region", "{count} regions", row["units"])
    if row["coverage"] < _FULL_COVERAGE:
        share = format_percent(row["coverage"], 0)
        areas = _(
            "{areas}, covering {share} of {respondents}",
            areas=areas,
            share=share,
            respondents=labels.respondents,
        )
    return f"{contrast}; {areas}"


def _build_contrast_row(labels: ReportLabels, row: Row) -> ChartRow:
    adjusted = PointInterval(row["adjusted_change"], row["adjusted_low"], row["adjusted_high"])
    return ChartRow(
        labels.get_label(row["variable"]),
        _describe_contrast(labels, row),
        format_contrast(row["observed_change"]),
        format_contrast_range(row["observed_low"], row["observed_high"]),
        estimate=PointInterval(row["observed_change"], row["observed_low"], row["observed_high"]),
        comparison=adjusted if pd.notna(adjusted.value) else None,
    )


def _list_rating_items(data: ReportData) -> pd.DataFrame:
    """Return the supported rows of `ratings` by descending importance, with display columns."""
    items = data.tables.get_headline_level("ratings", hidden=False, verdict=Verdict.SUPPORTED)
    drivers = data.tables.get_headline_level("drivers", hidden=False)
    items = items.merge(drivers[["variable", "rank", "link", "observed_change"]], on="variable")
    items = items.nsmallest(_MAX_RATING_ITEMS, "rank")
    return items.assign(
        label=items["variable"].map(data.labels.get_label),
        link_label=items["link"].map(_LINK_LABELS).map(_),
    )


def _draw_rating_items(
    data: ReportData, exporter: FigureExporter, items: pd.DataFrame
) -> ReportFigure:
    favourable = items["favourable"].unique()
    x_label = _("share rating it favourably")
    if len(favourable) == 1:
        x_label = _("share rating it {answer}", answer=quote(favourable[0]))
    return exporter.export_image(
        "importance-performance",
        ResponsiveChart(partial(plot_importance, items, x_label, data.theme.accent)),
        Caption(
            _("How important each item is, and how well it is rated"),
            _(
                "Importance is an item's share of all that the factors explain about {outcome}. "
                "Performance is among those who rated the item.",
                outcome=quote(data.labels.outcome),
            ),
            join_sentences(
                _(_LINK_NOTE),
                _(
                    "Only items with a supported link are shown, {number} at most.",
                    number=_MAX_RATING_ITEMS,
                ),
            ),
        ),
        _("Scatter plot of importance against performance. The table below lists the values."),
    )
