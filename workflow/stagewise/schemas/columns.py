"""The columns that several result tables share."""

from dataclasses import replace

from stagewise.schemas.table import Column, Flag, Integer, NameList, Proportion, Text
from stagewise.schemas.values import Measure, SamplingUnit, Verdict, WeightingKind


def add_interval(estimate: Column, prefix: str = "") -> tuple[Column, Column, Column]:
    """Return `estimate`, and its confidence limits in the columns `{prefix}low`, `{prefix}high`."""
    low, high = (
        replace(estimate, name=prefix + end, description=f"{side} 95% limit of `{estimate.name}`")
        for end, side in (("low", "Lower"), ("high", "Upper"))
    )
    return estimate, low, high


VARIABLE = Text("variable", "A variable's name in the study file")
LEVEL = Text("level", "A level of `variable`")
OUTCOME_LEVEL = Text("outcome_level", "The level of the outcome that the row's figures refer to")
MEASURE = Text("measure", "The [measure](tracking.md#measures) of the answers", values=Measure)
BREAKDOWN = Text("breakdown", "A variable of `report.breakdowns`, or `report.split_by`")
GROUP = Text("group", "A level of `breakdown`, or a country's code")
POOLED = Flag("pooled", "Whether a share was [pooled](disclosure.md#differencing)")
PARENT = Text("parent", "The variable that the edge starts from")
CHILD = Text("child", "The variable that the edge points to")
STAGE = Integer("stage", "The stage's index in the model, from 0")
BASE = Integer("base", "The unweighted sample size", unit="respondents")
HIDDEN = Flag("hidden", "Whether the figures are suppressed under the minimum base")
SHARE_ESTIMATE = (*add_interval(Proportion("share", "The level's weighted share")), BASE, HIDDEN)
SAMPLE_SHARE = Proportion(
    "sample_share", "`share` under the survey's own weights", analyst_only=True
)
WEIGHTING = (
    Text(
        "average",
        "[Which weights](estimates.md#whose-average) the estimates use",
        values=WeightingKind,
    ),
    Integer("countries", "The number of countries in the wave; 0 without regions"),
    NameList("unscaled_countries", "Countries that could not be scaled to population"),
    NameList("boosted_countries", "Countries whose NUTS1 regions were scaled to population too"),
)
VERDICT = Text(
    "verdict", "`supported` if the driver's adjusted p-value is at most 0.05", values=Verdict
)
UNIT = Text("unit", "The independent units behind the test and interval", values=SamplingUnit)
EDGE_LABELS = ("symmetric", "context", "partial", "context/partial", "local")
