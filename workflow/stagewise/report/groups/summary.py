"""An outcome's headline in a group, against the whole survey and the previous wave."""

from typing import NamedTuple

import pandas as pd

from stagewise.i18n import _
from stagewise.report import findings
from stagewise.report.data import ReportData
from stagewise.report.findings import Finding
from stagewise.report.formatting import format_labelled, join_sentences
from stagewise.report.groups.data import WHOLE_SURVEY, Comparison, GroupData, describe_answers
from stagewise.report.series import mark_change
from stagewise.report.weighting import describe_unweighted_waves


class GroupHeadline(NamedTuple):
    """One outcome's `level` in the group, its `difference` from the whole, and its `change`."""

    data: ReportData
    level: Finding
    difference: Finding
    change: Finding | None


def build_headline(group: GroupData, data: ReportData) -> GroupHeadline:
    comparison = group.compare(data.tables.headline_measure)
    difference = _describe_difference(comparison)
    if not (own := comparison.own):
        text = _("There are too few answers for a figure.")
        return GroupHeadline(data, Finding(data.labels.outcome, "", text), difference, None)
    units, answers = comparison.units.for_groups, describe_answers(own)
    if own["wave"] != group.study.latest:
        answers = _("{answers} in wave {wave}", answers=answers, wave=own["wave"])
    base = _(
        "Likely range {interval}, from {answers}",
        interval=units.format_value_range(own["low"], own["high"]),
        answers=answers,
    )
    pooling = _("This figure is adjusted slightly, to protect a few respondents.") * own["pooled"]
    level = Finding(
        data.labels.outcome,
        comparison.own_point.text,
        findings.describe_headline(data),
        join_sentences(findings.explain_headline(data), f"{base}.", pooling),
    )
    return GroupHeadline(data, level, difference, _describe_change(group, comparison))


def _describe_difference(comparison: Comparison) -> Finding:
    own, units = comparison.own, comparison.units.for_groups
    text = f"{format_labelled(_(WHOLE_SURVEY), comparison.whole_point.text)}."
    if own and own["difference"]:
        points = units.format_points(own["difference"], signed=True)
        text += f" {format_labelled(_('Difference'), points)}."
    return Finding(_("Against the whole survey"), comparison.describe_verdict(), text)


def _describe_change(group: GroupData, comparison: Comparison) -> Finding | None:
    """Describe the change since the previous wave, if the group has a figure in both."""
    own, whole, units = comparison.own, comparison.whole, comparison.units
    if not own or pd.isna(own["change"]):
        return None
    meaning = mark_change(group.study, own).meaning
    text = _(
        "The change is {points} (likely range {interval}).",
        points=units.for_groups.format_points(own["change"], signed=True),
        interval=units.for_groups.format_change_range(own["change_low"], own["change_high"]),
    )
    if whole["previous"] == own["previous"] and pd.notna(whole["change"]):
        points = units.format_points(whole["change"], signed=True)
        text += f" {format_labelled(_(WHOLE_SURVEY), points)}."
    return Finding(
        _("Since {wave}", wave=own["previous"]),
        meaning or _("No clear change"),
        text,
        describe_unweighted_waves(group.study, [own["previous"], own["wave"]]),
    )
