"""Translated labels for the values of the tables `sample`, `weights`, `routes` and `sources`."""

import re
from collections.abc import Callable

from stagewise.i18n import N_, _
from stagewise.missing_levels import NO_ANSWER, NO_DATA
from stagewise.report.data import ReportData
from stagewise.report.formatting import quote
from stagewise.schemas.values import Route

ROUTE_LABELS = {
    Route.PUBLISHED: N_("Published for the region itself"),
    Route.AGGREGATED: N_("Combined from its smaller regions"),
    Route.CONVERTED: N_("Converted from another NUTS edition"),
    Route.PARENT: N_("Taken from the larger region around it"),
    Route.FORMULA: N_("Computed from other indicators"),
    Route.MISSING: N_("No value"),
    Route.UNKNOWN_REGION: N_("No value: the region is unknown"),
}
WEIGHTING_LABELS = {
    "none": N_("Unweighted"),
    "supplied": N_("The survey's own weights"),
    "raked": N_("Matched to the population"),
}
# By the part of a step before any ": ". The part after it is a column or a variable.
_STEP_LABELS = {
    "read": N_("In the survey file"),
    "no answer on the outcome": N_("Left out: no answer on the outcome"),
    "weight of zero": N_("Left out: weight of zero"),
    NO_ANSWER.lower(): N_("Left out: no answer for {variable}"),
    NO_DATA.lower(): N_("Left out: no data for {variable}"),
    "modelled": N_("In the model"),
}
_FLAG_COUNT = re.compile(r"(?:^|, )(.+?) \((\d+)\)")


def describe_step(data: ReportData, step: str, format_column: Callable[[str], str] = str) -> str:
    """Label a `step` of `sample`. A filter's column is named only with diagnostics."""
    reason, name = step.partition(": ")[::2]
    if reason in _STEP_LABELS:
        return _(_STEP_LABELS[reason], variable=quote(data.labels.get_label(name)))
    if data.study.report.has_diagnostics:
        return _("Left out by the filter on {column}", column=format_column(name))
    return _("Left out: outside the study's scope")


def translate_flags(flags: str) -> str:
    """Translate the `flags` of a row of `sources`, such as "estimated (3), provisional (1)"."""
    return ", ".join(f"{_(label)} ({count})" for label, count in _FLAG_COUNT.findall(flags))
