"""Every measure of the outcomes and the ratings by wave, and the multiple-response questions."""

import pandas as pd

from stagewise.i18n import _, ngettext
from stagewise.report.data import ReportData, StudyData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    capitalize_first,
    format_answer_count,
    format_number,
    format_percent,
    format_points_range,
)
from stagewise.report.labels import name_measure
from stagewise.report.movements import FROM_FIRST
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval
from stagewise.report.series import (
    Cell,
    SeriesRow,
    SeriesTable,
    build_wave_cells,
    get_direction,
    mark_change,
)
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.report.units import SHARE_UNITS, get_units
from stagewise.report.weighting import describe_unweighted_waves, describe_weights
from stagewise.schemas.table import Row

_MAX_CHOICES = 25
# One measure of one question: its rows of `measures`, from the first wave to the last.
type _Series = list[Row]


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    overview, study = data.overview, data.overview.study
    groups = overview.tables.frames["measures"].groupby(["variable", "measure"], sort=False)
    all_series = [to_records(rows) for _key, rows in groups]
    outcomes = [
        item for name in study.outcomes for item in all_series if item[0]["variable"] == name
    ]
    by_measure: dict[str, list[_Series]] = {}
    for series in all_series:
        if series[0]["variable"] not in study.outcomes:
            by_measure.setdefault(capitalize_first(name_measure(study, series[-1])), []).append(
                series
            )
    sets = overview.tables.get_latest("mentions").groupby("question_set", sort=False)
    mentions = [_draw_mentions(data, exporter, str(name), rows) for name, rows in sets]
    if not (by_measure or mentions or outcomes[1:]):
        return {}
    waves = list(study.survey.waves)
    countries_note = _(
        "The waves cover different countries, so each change and its mark compare those in both "
        "waves."
    )
    return {
        "outcomes": _tabulate_series(overview, outcomes, names_measures=True),
        "ratings": {
            name: _tabulate_series(
                overview, sorted(members, key=lambda item: _rank_series(overview, item))
            )
            for name, members in by_measure.items()
        },
        "mentions": mentions,
        "countries_note": ""
        if overview.tables.frames["waves"]["same_countries"].all()
        else countries_note,
        "has_changes": len(waves) > 1,
        "weights_note": f"{describe_weights(data)} {describe_unweighted_waves(study, waves)}",
    }


def _rank_series(overview: StudyData, series: _Series) -> tuple[bool, float]:
    """Sort from the best rated, and put those without a figure in the latest wave last."""
    row = series[-1]
    is_absent = row["wave"] != overview.study.latest or row["hidden"]
    return is_absent, 0 if is_absent else -get_direction(overview.study, row) * row["estimate"]


def _tabulate_series(
    overview: StudyData, members: list[_Series], names_measures: bool = False
) -> SeriesTable:
    study, rows = overview.study, []
    waves = list(study.survey.waves)
    for series in members:
        last, units = series[-1], get_units(series[-1]["measure"])
        is_current = last["wave"] == study.latest and not last["hidden"]
        cells = build_wave_cells(study, series, waves, units)
        if len(waves) > 2:
            text = units.format_change(last["change_from_first"], signed=True)
            cells.append(
                Cell(
                    text,
                    mark_change(study, last, FROM_FIRST),
                    _("Since {wave}", wave=last["first"]) * bool(last["first"]),
                )
            )
        else:
            cells.append(Cell(units.format_value_range(last["low"], last["high"]) * is_current))
        cells.append(Cell(format_number(last["base"]) * is_current))
        note = capitalize_first(name_measure(study, last)) if names_measures else ""
        rows.append(SeriesRow(overview.get_label(last["variable"]), note, cells))
    summary_heading = _("Since first asked") if len(waves) > 2 else _("Likely range")
    headings = [f">{name}" for name in (*waves, summary_heading, _("Answers"))]
    return SeriesTable([_("Question"), *headings], rows, len(waves) - 1)


def _draw_mentions(
    data: ReportData, exporter: FigureExporter, name: str, table: pd.DataFrame
) -> ReportFigure:
    study = data.overview.study
    question_set = study.question_sets[name]
    choices = to_records(table.sort_values("estimate", ascending=False, kind="stable"))
    rows = [
        ChartRow(
            study.get_label(row["choice"])
            if row["choice"] in question_set.columns
            else row["choice"],
            _(
                "{change} since {wave}",
                change=SHARE_UNITS.format_points(row["change"], signed=True),
                wave=row["previous"],
            )
            * row["notable"],
            format_percent(row["estimate"]),
            format_points_range(row["low"], row["high"]),
            estimate=PointInterval(row["estimate"], row["low"], row["high"]),
        )
        for row in choices[:_MAX_CHOICES]
    ]
    note = _(
        "People can mention several choices, so the shares need not add up to 100%. A choice that "
        "too few mention is left out."
    )
    if omitted := choices[_MAX_CHOICES:]:
        note += " " + ngettext(
            "The workbook lists {count} more choice.",
            "The workbook lists {count} more choices.",
            len(omitted),
        )
    caption = Caption(
        question_set.label or study.get_label(name),
        _(
            "Share of {respondents} who mention each choice, in percent, with the likely range. "
            "From {answers}.",
            respondents=data.labels.respondents,
            answers=format_answer_count(table["base"].max()),
        ),
        note,
    )
    return exporter.export_intervals(name, IntervalPlot(rows, _("Mention it")), caption)
