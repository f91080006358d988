"""Sentences about what moved between waves, and where."""

import pandas as pd

from stagewise.i18n import N_, _, ngettext
from stagewise.report.data import ReportData, StudyData
from stagewise.report.findings import Finding
from stagewise.report.formatting import join_sentences, join_words, quote, translate_country_name
from stagewise.report.labels import name_measure
from stagewise.report.series import get_direction
from stagewise.report.tables import to_records
from stagewise.report.units import get_units
from stagewise.report.weighting import describe_unweighted_waves, format_countries
from stagewise.schemas.table import Row

FROM_FIRST = "_from_first"
_MAX_NAMED_RATINGS = 3
# The phrase for a group's share of a change is that of the nearest of these fractions.
_FRACTIONS = {
    1 / 4: N_("about a quarter"),
    1 / 3: N_("about a third"),
    1 / 2: N_("about half"),
    2 / 3: N_("about two thirds"),
    3 / 4: N_("about three quarters"),
    0.9: N_("nearly all"),
    1.0: N_("all"),
}


def list_change_findings(data: ReportData) -> list[Finding]:
    """Describe the outcome's change since the previous wave, and since the first.

    A further measure is included if it moved and the first measure did not.
    """
    headline, *others = to_records(data.tables.get_latest("measures", variable=data.study.outcome))
    if not headline["previous"]:
        return []
    moved = [row for row in others if row["significant"] and not headline["significant"]]
    findings = [_describe_change(data, row) for row in [headline, *moved[:1]]]
    if headline["first"] != headline["previous"]:
        findings.append(_describe_change(data, headline, FROM_FIRST))
    return findings


def _describe_change(data: ReportData, row: Row, suffix: str = "") -> Finding:
    earlier_wave, units = row["first" if suffix else "previous"], get_units(row["measure"])
    subject, change = _("Since {wave}", wave=earlier_wave), row[f"change{suffix}"]
    caveat = join_sentences(
        _describe_comparability(data, row, suffix),
        describe_unweighted_waves(data.study, [earlier_wave, row["wave"]]),
    )
    if pd.isna(change):
        text = _("The two waves have too few respondents in the same countries to be compared.")
        return Finding(subject, "", text, caveat)
    values = {name: units.format_value(row[name + suffix]) for name in ("before", "after")}
    values["measure"] = name_measure(data.study, row)
    if not row[f"significant{suffix}"]:
        text = _(
            "The {measure} was {before} and is {after}, a difference that could be chance.",
            **values,
        )
        return Finding(subject, _("No clear change"), text, caveat)
    if change > 0:
        text = _(
            "The {measure} rose from {before} to {after}, by more than chance would explain.",
            **values,
        )
    else:
        text = _(
            "The {measure} fell from {before} to {after}, by more than chance would explain.",
            **values,
        )
    if not suffix and (source := describe_source(data.overview, row)):
        text += f" {source}."
    return Finding(subject, units.format_points(change, signed=True), text, caveat)


def _describe_comparability(data: ReportData, row: Row, suffix: str) -> str:
    """Return a note if the figures that `row` compares differ from the waves' own."""
    (trend,) = data.tables.list_headline_rows("trend")
    if not (suffix or trend["same_countries"]):
        changes = [
            _(message, countries=format_countries(codes))
            for codes, message in (
                (trend["countries_added"], N_("{countries} joined")),
                (trend["countries_dropped"], N_("{countries} left")),
            )
            if codes
        ]
        return _(
            "The countries differ ({changes}), so this compares those in both waves.",
            changes="; ".join(changes),
        )
    series = data.tables.get_rows("measures", variable=row["variable"], measure=row["measure"])
    estimates = series.set_index("wave")["estimate"]
    compared = {row["first" if suffix else "previous"]: "before", row["wave"]: "after"}
    if any(abs(estimates[wave] - row[name + suffix]) > 0 for wave, name in compared.items()):
        return _(
            "This compares the same countries, weighted alike, which moves the waves' figures."
        )
    return ""


def find_source(overview: StudyData, row: Row) -> Row | None:
    """Return the leading row of `change_sources` for a row with a variable, measure and level."""
    keys = {column: row[column] for column in ("wave", "variable", "measure", "level")}
    return next(
        iter(to_records(overview.tables.get_rows("change_sources", leading=True, **keys))), None
    )


def describe_source(overview: StudyData, row: Row) -> str:
    """Name the group in which the change in `row` is concentrated, or return ""."""
    if not (source := find_source(overview, row)):
        return ""
    group = source["group"]
    if source["breakdown"]:
        group = f"{overview.get_label(source['breakdown'])} {quote(group)}"
    else:
        group = translate_country_name(group)
    nearest = min(_FRACTIONS, key=lambda value: abs(value - source["share_of_change"]))
    values = {"group": group, "fraction": _(_FRACTIONS[nearest])}
    if row["change"] > 0:
        return _("{group} accounts for {fraction} of the rise", **values)
    return _("{group} accounts for {fraction} of the fall", **values)


def list_moved_measures(overview: StudyData) -> list[Row]:
    """Return the latest wave's clear changes: the outcomes', then by measure and size."""
    rows = to_records(overview.tables.get_latest("measures", notable=True))
    measures = [row["measure"] for row in rows]
    outcomes = [row for row in rows if row["variable"] in overview.study.outcomes]
    others = (row for row in rows if row not in outcomes)
    return outcomes + sorted(
        others, key=lambda row: (measures.index(row["measure"]), -abs(row["change"]))
    )


def describe_moved_ratings(overview: StudyData) -> str:
    """Name the questions, other than the outcomes, that clearly got better or worse."""
    study = overview.study
    compared = overview.tables.get_latest("measures").dropna(subset="change")
    names = set(compared["variable"]) - set(study.outcomes)
    directions: dict[str, bool] = {}
    for row in list_moved_measures(overview):
        if row["variable"] in names:
            directions.setdefault(row["variable"], get_direction(study, row) * row["change"] > 0)
    worse, better = (
        join_words(
            (
                quote(overview.get_label(name))
                for name in directions
                if directions[name] == is_better
            ),
            limit=_MAX_NAMED_RATINGS,
        )
        for is_better in (False, True)
    )
    ratings = ngettext("{count} rating", "{count} ratings", len(names))
    return join_sentences(
        worse
        and _(
            "Clearly worse than when last asked, of {ratings}: {items}.",
            ratings=ratings,
            items=worse,
        ),
        better
        and _(
            "Clearly better than when last asked, of {ratings}: {items}.",
            ratings=ratings,
            items=better,
        ),
    )
