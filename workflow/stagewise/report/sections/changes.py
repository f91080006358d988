"""The trend, and the changes between the last two waves."""

from functools import partial

from stagewise.analysis.highlights import select_largest_changes
from stagewise.i18n import N_, _
from stagewise.name_lists import split_names
from stagewise.report import movements
from stagewise.report.charts.canvas import ResponsiveChart
from stagewise.report.charts.trend import plot_trend
from stagewise.report.data import ReportData, StudyData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    capitalize_first,
    format_group_size,
    format_labelled,
    format_number,
    format_percent,
    join_sentences,
    join_words,
    quote,
)
from stagewise.report.labels import name_answer, name_measure
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.report.units import SHARE_UNITS, Units, get_units
from stagewise.report.weighting import describe_unweighted_waves, describe_weights
from stagewise.schemas.table import Row
from stagewise.schemas.values import ChangeStatus, DecompositionPart, ForecastVerdict, Measure

_MAX_CHANGED_VARIABLES = 12
# The label and the note of each component of the decomposition.
_COMPONENT_LABELS = {
    DecompositionPart.TOTAL: (N_("Whole change"),),
    DecompositionPart.COMPOSITION: (
        N_("A different mix of people"),
        N_("More of some kinds, fewer of others"),
    ),
    DecompositionPart.RATE: (N_("Different answers"), N_("From the same kinds of people")),
}
_FORECAST_VERDICTS = {
    ForecastVerdict.HOLDS: N_(
        "The model from {previous} still tells who gives which answer in {wave}."
    ),
    ForecastVerdict.WEAKER: N_(
        "The model from {previous} still helps to predict {wave}, but less than a new model does."
    ),
    ForecastVerdict.FAILS: N_(
        "The model from {previous} predicts {wave} no better than its overall shares alone."
    ),
    ForecastVerdict.UNCLEAR: N_(
        "The model from {previous} predicts {wave} about as well as a new model, but neither "
        "clearly beats the overall shares alone."
    ),
}


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    is_lead = not data.outcome_index
    if len((data.overview.study if is_lead else data.study).survey.waves) < 2:
        return {}
    trend, changes = to_records(data.tables.trend), movements.list_change_findings(data)
    measure = data.tables.headline_measure["measure"]
    measures = data.tables.get_rows("measures", variable=data.study.outcome, measure=measure)
    series = [
        row | measure_row for row, measure_row in zip(trend, to_records(measures), strict=True)
    ]
    drivers = data.tables.list_headline_rows("driver_changes")
    edges = to_records(data.tables.get_latest("edge_changes"))
    return {
        "previous": trend[-1]["previous"],
        "change": next(iter(changes), None),
        "changes": changes,
        "source": _describe_source(data),
        "level_changes": _describe_level_changes(data),
        "series": series,
        "units": get_units(measure),
        "has_groups": len(data.tables.get_latest("change_sources")) > 0,
        "moves": _list_moves(data.overview) if is_lead else [],
        "trend": trend,
        "has_countries": trend[-1]["countries"] > 0,
        "trend_figure": _draw_trend(data, exporter, series),
        "parts": _draw_decomposition(data, exporter),
        "movers": _draw_largest_changes(data, exporter) if is_lead else None,
        "drivers": [row for row in drivers if row["status"] != ChangeStatus.STEADY],
        "edges": [row for row in edges if row["status"] != ChangeStatus.STEADY],
        "forecast": _describe_forecast(data) if data.study.report.has_diagnostics else [],
    }


def _draw_trend(data: ReportData, exporter: FigureExporter, trend: list[Row]) -> ReportFigure:
    waves = [row["wave"] for row in trend]
    points = [PointInterval(row["estimate"], row["low"], row["high"]) for row in trend]
    measure = trend[0]["measure"]
    units, scale = get_units(measure), data.study.variables[data.study.outcome].points
    origin = min(scale) if measure == Measure.MEAN else 0
    notes = [describe_weights(data), describe_unweighted_waves(data.study, waves)]
    if any(row["previous"] and not row["same_countries"] for row in trend):
        notes.append(
            _("The waves cover different countries: the like-for-like change allows for that.")
        )
    values = join_words(
        format_labelled(row["wave"], units.format_value(row["estimate"])) for row in trend
    )
    return exporter.export_image(
        "trend",
        ResponsiveChart(partial(plot_trend, waves, points, units, origin, data.theme.accent)),
        Caption(
            _("The trend"),
            _("{subject}, with its likely range.", subject=data.labels.headline_subject),
            join_sentences(*notes),
        ),
        _("Line chart: {values}.", values=values),
    )


def _describe_source(data: ReportData) -> str:
    """Give the figures of the group in which the headline's change is concentrated, if any."""
    row = data.tables.headline_measure
    if not (source := movements.find_source(data.overview, row)):
        return ""
    units = get_units(row["measure"]).for_groups
    return _(
        "It stands for {share} of all {respondents}. The change there was {points}, against "
        "{other_points} among the others.",
        share=format_group_size(source["size"]),
        respondents=data.labels.respondents,
        points=units.format_points(source["change"], signed=True),
        other_points=units.format_change(source["other_change"], signed=True),
    )


def _describe_level_changes(data: ReportData) -> list[str]:
    """Describe each level of the outcome whose share moved, if the headline does not imply it."""
    if len(data.tables.outcome_levels) < 3:
        return []
    table = data.tables.get_latest("waves", variable=data.study.outcome, notable=True)
    sentences = []
    for row in to_records(table[table["level"] != data.tables.headline_measure["answers"]]):
        values = {
            "wave": row["previous"],
            "answer": quote(name_answer(data.study, row["level"])),
            "points": SHARE_UNITS.format_points(abs(row["like_change"])),
            "result": _("to {share}", share=format_percent(row["share"]))
            if row["same_countries"]
            else _("like for like"),
        }
        sentences.append(
            _("Since {wave}, the share answering {answer} rose by {points}, {result}.", **values)
            if row["like_change"] > 0
            else _(
                "Since {wave}, the share answering {answer} fell by {points}, {result}.", **values
            )
        )
        if source := _describe_level_source(data.overview, row):
            sentences.append(f"{source}.")
    return sentences


def _describe_level_source(overview: StudyData, row: Row) -> str:
    """Say where the change in a row of `waves` took place."""
    statistic = row | {"measure": Measure.LEVEL, "change": row["like_change"]}
    return movements.describe_source(overview, statistic)


def _list_moves(overview: StudyData) -> list[Row]:
    return [
        row
        | {
            "label": overview.get_label(row["variable"]),
            "measure_name": capitalize_first(name_measure(overview.study, row)),
            "units": get_units(row["measure"]),
            "source": movements.describe_source(overview, row),
        }
        for row in movements.list_moved_measures(overview)
    ]


def _build_change_row(
    change: PointInterval,
    label: str,
    note: str = "",
    *,
    units: Units = SHARE_UNITS,
    is_significant: bool = True,
) -> ChartRow:
    text = units.format_change(change.value, signed=True)
    interval = units.format_change_range(change.low, change.high)
    return ChartRow(label, note, text, interval, estimate=change, faded=not is_significant)


def _draw_decomposition(data: ReportData, exporter: FigureExporter) -> ReportFigure | None:
    measure, level = (data.tables.headline_measure[key] for key in ("measure", "level"))
    table = data.tables.get_latest("decomposition", measure=measure, outcome_level=level)
    table, units = table.dropna(subset="change"), get_units(measure)
    components = {row["part"]: row for row in to_records(table)}
    # With a single composition cell, the composition cannot change.
    if set(components) != set(DecompositionPart) or table["kinds"].min() < 2:
        return None
    total, composition, rate = (components[part] for part in _COMPONENT_LABELS)
    rows = [
        _build_change_row(
            PointInterval(row["change"], row["low"], row["high"]),
            *map(_, _COMPONENT_LABELS[row["part"]]),
            units=units,
            is_significant=row["significant"],
        )
        for row in (total, composition, rate)
    ]
    title = {
        (True, True): _("Both the mix of people and their answers changed"),
        (True, False): _("The mix of people changed; their answers did not clearly change"),
        (False, True): _("The same kinds of people now answer differently"),
        (False, False): _("Neither the mix of people nor their answers clearly changed"),
    }[composition["significant"], rate["significant"]]
    factors = [quote(data.labels.get_label(name)) for name in split_names(total["variables"])]
    factors += [_("place")] * total["by_place"]
    caption = Caption(
        title,
        _(
            "Change since {wave} in the {measure}, in {units}, with its likely range.",
            wave=total["previous"],
            measure=data.labels.headline_measure,
            units=units.name,
        ),
        _(
            "The two parts add up to the whole. A change whose range crosses zero, in grey, could "
            "be chance. People are of one kind if they are alike in {factors}. Ratings and "
            "attitudes count as answers.",
            factors=join_words(factors),
        ),
    )
    return exporter.export_intervals("parts", IntervalPlot(rows, _("Change"), units=units), caption)


def _draw_largest_changes(data: ReportData, exporter: FigureExporter) -> ReportFigure | None:
    """Plot the level with the largest clear change, of each question whose measures held."""
    overview = data.overview
    questions = {name for name, spec in overview.study.variables.items() if not spec.indicator}
    questions -= set(overview.study.outcomes)
    questions -= {row["variable"] for row in movements.list_moved_measures(overview)}
    moved = to_records(select_largest_changes(overview.tables.get_latest("waves"), questions))
    rows = []
    for row in moved[:_MAX_CHANGED_VARIABLES]:
        notes = [
            _(
                "{answer}, now {share}",
                answer=quote(row["level"]),
                share=format_percent(row["share"]),
            ),
            _describe_level_source(overview, row),
        ]
        change = PointInterval(row["like_change"], row["like_change_low"], row["like_change_high"])
        label = overview.get_label(row["variable"])
        rows.append(_build_change_row(change, label, ". ".join(filter(None, notes))))
    omitted = join_words(
        overview.get_label(row["variable"]) for row in moved[_MAX_CHANGED_VARIABLES:]
    )
    if not rows:
        return None
    caption = Caption(
        _("Other answers that moved"),
        _(
            "The largest clear change in each question since it was last asked, in percentage "
            "points, with its likely range."
        ),
        join_sentences(
            _("The tests allow for the number of questions compared."),
            omitted and _("Smaller changes, which the workbook lists: {items}.", items=omitted),
        ),
    )
    return exporter.export_intervals("answers", IntervalPlot(rows, _("Change")), caption)


def _describe_forecast(data: ReportData) -> list[str]:
    """Return a summary and a note on how well the previous model predicts the latest wave."""
    rows = to_records(data.tables.get_headline_level("forecast").dropna(subset="log_loss"))
    if not rows:
        return []
    (row,) = rows
    verdict = _(_FORECAST_VERDICTS[row["verdict"]], previous=row["previous"], wave=row["wave"])
    shares = {name: format_percent(row[name]) for name in ("predicted", "observed")}
    losses = {
        name: format_number(row[name], 3)
        for name in ("log_loss", "shares_log_loss", "refit_log_loss")
    }
    return [
        join_sentences(
            verdict,
            _(
                "It expected {predicted} to answer {answer}, and {observed} did.",
                answer=data.labels.answer,
                **shares,
            ),
        ),
        _(
            "Its log-loss (lower is better) is {log_loss}, against {shares_log_loss} for the old "
            "shares alone and {refit_log_loss} for the new model on its own data.",
            **losses,
        ),
    ]
