"""The sentences about what to improve first. Unlike the key findings, they assume causation."""

from stagewise.i18n import _, ngettext
from stagewise.name_lists import split_names
from stagewise.report.data import ReportData
from stagewise.report.findings import Finding
from stagewise.report.formatting import (
    format_group_size,
    format_labelled,
    join_words,
    quote,
)
from stagewise.report.tables import to_records
from stagewise.report.units import SHARE_UNITS, Units, get_units
from stagewise.schemas.table import Row
from stagewise.schemas.values import Direction, Measure

_MAX_NAMED_LEADERS = 4


def describe_assumption(data: ReportData) -> str:
    return _(
        "The model estimates this with all other answers as they are. It assumes that nothing the "
        "survey did not ask about, such as a person's mood, drives both that answer and {outcome}.",
        outcome=quote(data.labels.outcome),
    )


def list_priorities(data: ReportData) -> list[Row]:
    """Return the latest wave's rows of `priorities` that have a gain, by rank, with a `label`."""
    rows = to_records(data.tables.get_latest("priorities", hidden=False))
    return [row | {"label": data.labels.get_label(row["variable"])} for row in rows]


def build_advice(data: ReportData) -> Finding | None:
    rows = list_priorities(data)
    return describe_leaders(data, rows, get_units(rows[0]["measure"])) if rows else None


def describe_leaders(data: ReportData, rows: list[Row], units: Units) -> Finding:
    """Name the item to improve first, or the tied leaders, in one sentence."""
    subject, leaders = _("What to improve first"), [row for row in rows if row["leading"]]
    if not leaders:
        # Translators: This continues a sentence after a colon.
        text = _("with the other answers held equal, no rating has a gain that is clear of chance.")
        return Finding(subject, _("No item comes first:"), text)
    first = leaders[0]
    names = join_words((quote(row["label"]) for row in leaders), limit=_MAX_NAMED_LEADERS)
    effect = _describe_gain(data, first, first["direction"], units)
    if len(leaders) == 1:
        # If higher ratings lower the share, the scale may measure a nuisance, such as crowding.
        is_up = first["direction"] == Direction.UP or first["measure"] != Measure.LEVEL
        verdict = (
            _("Improve {item} first:", item=names) if is_up else _("Start with {item}:", item=names)
        )
        # Translators: This continues a sentence after a colon.
        text = _("rated one step higher, it might {effect}.", effect=effect)
    else:
        verdict = _("{items} are tied for first:", items=names)
        # Translators: This continues a sentence after a colon.
        text = ngettext(
            "rated one step higher, {item} might {effect}, and the other might do as much.",
            "rated one step higher, {item} might {effect}, and any of the others might do as much.",
            len(leaders) - 1,
            item=quote(first["label"]),
            effect=effect,
        )
    return Finding(subject, verdict, text, describe_assumption(data))


def list_package_findings(data: ReportData) -> list[Finding]:
    rows = list_priorities(data)
    subjects = {2: _("The best two together"), 3: _("The best three together")}
    return [
        Finding(
            subjects[package["size"]],
            join_words(map(data.labels.get_label, split_names(package["variables"]))),
            _(
                "Each rated one step higher, they might {effect}.",
                effect=_describe_gain(
                    data, package, rows[0]["direction"], get_units(package["measure"])
                ),
            ),
            _describe_interaction(package),
        )
        for package in to_records(data.tables.get_latest("packages"))
    ]


def list_context_findings(data: ReportData) -> list[Finding]:
    """Describe each item that matters in one context only."""
    labels, findings = data.labels, []
    for row in to_records(data.tables.get_latest("priority_contexts")):
        label, context = (
            labels.get_label(row["variable"]),
            labels.get_label(row["context_variable"]),
        )
        levels, other_levels = (
            join_words(map(quote, split_names(row[column])), "or")
            for column in ("context_levels", "other_levels")
        )
        text = _(
            "{item} matters among {respondents} for whom {variable} is {levels}, and little or "
            "not at all where it is {other_levels}.",
            item=quote(label),
            respondents=labels.respondents,
            variable=quote(context),
            levels=levels,
            other_levels=other_levels,
        )
        units = get_units(row["measure"]).for_groups
        caveat = _(
            "The first group is {share} of {respondents}. There, one step higher might move the "
            "{measure} by {points} (likely range {interval}), and in the second group by "
            "{other_points} ({other_interval}).",
            share=format_group_size(row["size"]),
            respondents=labels.respondents,
            measure=labels.headline_measure,
            points=units.format_points(row["gain"]),
            interval=units.format_change_range(row["low"], row["high"]),
            other_points=units.format_change(row["other_gain"]),
            other_interval=units.format_change_range(row["other_low"], row["other_high"]),
        )
        findings.append(Finding(format_labelled(_("For whom"), label), "", text, caveat))
    return findings


def describe_change(change: float, low: float, high: float, units: Units = SHARE_UNITS) -> str:
    """Describe the size of a whole-sample `change`, with its interval in the same direction."""
    if change < 0:
        change, low, high = -change, -high, -low
    interval = units.format_change_range(low, high)
    return _(
        "about {points} (likely range {interval})",
        points=units.format_points(change),
        interval=interval,
    )


def _describe_gain(data: ReportData, row: Row, direction: str, units: Units) -> str:
    change = describe_change(row["gain"], row["low"], row["high"], units)
    values = {"measure": data.labels.headline_measure, "change": change}
    if direction == Direction.UP:
        # Translators: This fills {effect}, after "might".
        return _("raise the {measure} by {change}", **values)
    # Translators: This fills {effect}, after "might".
    return _("lower the {measure} by {change}", **values)


def _describe_interaction(package: Row) -> str:
    total = get_units(package["measure"]).format_change(abs(package["sum_of_gains"]))
    if package["interaction_low"] <= 0 <= package["interaction_high"]:
        return _(
            "Their separate gains add up to {total}, which is not clearly different.", total=total
        )
    if package["interaction"] * package["gain"] > 0:
        return _(
            "Their separate gains add up to {total}, so they work better together.", total=total
        )
    return _(
        "Their separate gains add up to {total}, but they partly win over the same people.",
        total=total,
    )
