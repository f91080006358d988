"""Key findings in plain language. They state associations, never causal effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stagewise.config.scales import split_nps_points
from stagewise.i18n import N_, _, ngettext
from stagewise.report.data import ReportData
from stagewise.report.formatting import (
    format_answer_count,
    format_contrast_with_unit,
    format_country_name,
    format_group_base,
    format_group_range,
    format_group_share,
    format_labelled,
    format_percent,
    join_sentences,
    join_words,
    quote,
)
from stagewise.report.labels import describe_scale, name_points
from stagewise.report.units import get_units
from stagewise.report.weighting import describe_weights
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind, Link, Measure, SegmentHeadline

_MAX_KEY_DRIVERS = 3
_MAX_FILTER_VALUES = 6


class LevelShare(NamedTuple):
    level: str
    share: float


@dataclass(frozen=True)
class RuleCondition:
    """One condition of a segment rule, as display text."""

    variable: str
    levels: str

    def __str__(self) -> str:
        return format_labelled(self.variable, self.levels)


@dataclass(frozen=True)
class Finding:
    """A `subject`, its formatted statistic `figure`, and the `text` that explains it.

    `conditions` define a group, and `sides` are the two levels that a driver compares.
    """

    subject: str
    figure: str
    text: str
    caveat: str = ""
    conditions: Sequence[RuleCondition] = ()
    sides: Sequence[LevelShare] = ()

    def __str__(self) -> str:
        # A `text` that starts in lower case continues the sentence that `figure` begins.
        separator = " " if self.text[:1].islower() else " · "
        statement = separator.join(filter(None, (self.figure, self.text)))
        conditions = "; ".join(map(str, self.conditions))
        return " · ".join(filter(None, (statement, conditions, self.caveat))).replace(". · ", ". ")


def describe_base(data: ReportData) -> str:
    """Return the wave, the numbers of answers and of countries, and the filters."""
    row = data.tables.headline
    parts = [
        _("Wave {wave}", wave=data.study.latest),
        "" if row["hidden"] else format_answer_count(row["base"]),
        ngettext("{count} country", "{count} countries", row["countries"]) * (row["countries"] > 1),
    ]
    wave = data.study.survey.waves[data.study.latest]
    for message, filters in (
        (N_("Only {column} {values}"), wave.filter),
        (N_("Without {column} {values}"), wave.exclude),
    ):
        parts += [
            _(
                message,
                column=column,
                values=join_words(map(quote, values), "or", _MAX_FILTER_VALUES),
            )
            for column, values in filters.items()
        ]
    return " · ".join(filter(None, parts))


def describe_survey(data: ReportData) -> str:
    """Return the line under the title: the base and the source."""
    return " · ".join(filter(None, [describe_base(data), data.study.survey.source]))


def build_headline_finding(data: ReportData) -> Finding:
    """State the outcome's first measure in the latest wave that asked it."""
    row, labels = data.tables.headline_measure, data.labels
    if row["hidden"]:
        return Finding(labels.outcome, "", _("There are too few answers for a figure."))
    units = get_units(row["measure"])
    interval, answers = (
        units.format_value_range(row["low"], row["high"]),
        format_answer_count(row["base"]),
    )
    if row["wave"] != data.overview.study.latest:
        answers = _("{answers} in wave {wave}", answers=answers, wave=row["wave"])
    if interval:
        base = _("Likely range {interval}, from {answers}", interval=interval, answers=answers)
    else:
        base = _("From {answers}", answers=answers)
    return Finding(
        labels.outcome,
        units.format_value(row["estimate"]),
        describe_headline(data),
        join_sentences(explain_headline(data), f"{base}.", describe_weights(data)),
    )


def describe_headline(data: ReportData) -> str:
    """Return the words that follow the headline's figure."""
    row, labels = data.tables.headline_measure, data.labels
    spec, answers = data.study.variables[data.study.outcome], row["answers"]
    if row["measure"] in (Measure.MEAN, Measure.NPS):
        # Translators: This follows a figure, so start in lower case.
        return _("is the {measure}", measure=labels.headline_measure)
    values = {"respondents": labels.respondents, "answer": quote(answers)}
    if spec.scale and any(map(str.isdigit, answers)):
        # Translators: This follows a percentage, so start in lower case.
        return _(
            "of {respondents} answer {answer} on a scale of {scale}",
            scale=describe_scale(spec.points),
            **values,
        )
    # Translators: This follows a percentage, so start in lower case.
    return _("of {respondents} answer {answer}", **values)


def explain_headline(data: ReportData) -> str:
    """Define a headline that is a Net Promoter Score. Any other needs no definition."""
    if data.tables.headline_measure["measure"] != Measure.NPS:
        return ""
    bands = split_nps_points(data.study.variables[data.study.outcome].points)
    return _(
        "That is the share of promoters ({promoters}) minus that of detractors ({detractors}).",
        promoters=name_points(bands[-1]),
        detractors=name_points(bands[0]),
    )


def describe_interval(row: Row) -> str:
    if row["high"] - row["low"] >= 1:
        return _("Too few sampling points for a likely range.")
    return _("Likely range {interval}.", interval=format_group_range(row["low"], row["high"]))


def list_driver_findings(data: ReportData) -> list[Finding]:
    return [
        Finding(
            data.labels.get_label(row["variable"]),
            ngettext("{count}-point gap", "{count}-point gap", 100 * row["observed_change"]),
            _(
                "{answer} is the answer of {share} in the group {group}, and of {other_share} in "
                "{other_group}.",
                answer=data.labels.answer,
                share=format_group_share(row["to_observed"]),
                group=quote(row["to_level"]),
                other_share=format_group_share(row["from_observed"]),
                other_group=quote(row["from_level"]),
            ),
            join_sentences(
                _("Importance {share}.", share=format_percent(row["importance"])),
                _describe_link(row),
            ),
            sides=(
                LevelShare(_name_side(data, row, "to_level"), row["to_observed"]),
                LevelShare(_name_side(data, row, "from_level"), row["from_observed"]),
            ),
        )
        for row in data.tables.ranked_drivers[:_MAX_KEY_DRIVERS]
    ]


def _name_side(data: ReportData, row: Row, column: str) -> str:
    """Name a level beside its bar, where a bare point of a scale would look like a figure."""
    is_point = data.tables.variables[row["variable"]][0]["rating"] and row[column][0].isdecimal()
    return _("Rated {points}", points=row[column]) if is_point else str(row[column])


def _describe_link(row: Row) -> str:
    """Word the `link` of a `drivers` row. Quote the adjusted contrast only if it is significant."""
    if row["link"] == Link.DISAPPEARS:
        return _(
            "It matters little or not at all in its own right: the link disappears among "
            "otherwise similar people."
        )
    if row["link"] == Link.REVERSES:
        return _("The link reverses among otherwise similar people.")
    points = format_contrast_with_unit(row["adjusted_change"])
    if row["observed_low"] <= 0:
        return _("Only the gap among otherwise similar people, {points}, is clear.", points=points)
    if row["link"] == Link.UNCLEAR:
        return _(
            "The survey cannot tell how much of the link remains among otherwise similar people."
        )
    if row["adjusted_low"] > 0:
        return _(
            "The link remains among otherwise similar people, with a gap of {points}.",
            points=points,
        )
    return _("The link remains among otherwise similar people.")


def list_conditions(data: ReportData, rule: Row, *, answered: bool = False) -> list[RuleCondition]:
    """Return the conditions of `rule`, a row of `segments`.

    `answered` selects the conditions that only exclude missing values, instead of the others.
    """
    table = data.tables.get_latest(
        "segment_rules", segment=rule["segment"], rule=rule["rule"], answered=answered
    )
    return [
        RuleCondition(data.labels.get_label(str(variable)), join_words(rows["level"], "or"))
        for variable, rows in table.groupby("variable", sort=False)
    ]


def list_group_findings(data: ReportData) -> list[Finding]:
    """Describe the rules that `segments` marks as having the highest and the lowest share."""
    rows = {row["headline"]: row for row in data.tables.list_headline_rows("segments")}
    subjects = {
        SegmentHeadline.HIGHEST: _("Among the most likely"),
        SegmentHeadline.LOWEST: _("Among the least likely"),
    }
    return [
        Finding(
            subject,
            format_group_share(row["share"]),
            # Translators: This follows a percentage, so start in lower case.
            _("answer {answer}", answer=data.labels.answer),
            join_sentences(
                describe_interval(row),
                _(
                    "They make up {share} of {sample} ({base} in the sample), and belong to "
                    "segment {number}.",
                    share=format_group_share(row["size"]),
                    sample=data.labels.sample,
                    base=format_group_base(row["base"]),
                    number=row["segment"],
                ),
                _describe_missing_exclusions(data, row),
            ),
            list_conditions(data, row),
        )
        for extreme, subject in subjects.items()
        if (row := rows.get(extreme))
    ]


def _describe_missing_exclusions(data: ReportData, rule: Row) -> str:
    labels = [quote(condition.variable) for condition in list_conditions(data, rule, answered=True)]
    names = join_words(labels, "or")
    return names and _("Those with no value for {variables} are left out.", variables=names)


def build_country_finding(data: ReportData) -> Finding | None:
    """Describe the countries with the lowest and the highest headline share."""
    rows = data.tables.list_headline_rows("places", kind=AreaKind.COUNTRY, hidden=False)
    if len(rows) < 2:
        return None
    # Among equal shares, these are the ends of the chart of countries.
    ranked = sorted(rows, key=lambda row: -row["share"])
    lowest, highest = ranked[-1], ranked[0]
    return Finding(
        _("Across countries"),
        format_group_range(lowest["share"], highest["share"]),
        describe_extremes(
            data, *(row | {"name": format_country_name(row["code"])} for row in (lowest, highest))
        ),
        "" if lowest["high"] < highest["low"] else _("Their likely ranges overlap."),
    )


def describe_extremes(data: ReportData, lowest: Row, highest: Row) -> str:
    """Give the headline share in two rows of `places`."""
    # Translators: The name of a country or a region comes without an article.
    return _(
        "The share answering {answer} runs from {low} in {low_country} to {high} in "
        "{high_country}.",
        answer=data.labels.answer,
        low=format_group_share(lowest["share"]),
        low_country=lowest["name"],
        high=format_group_share(highest["share"]),
        high_country=highest["name"],
    )
