"""Every column heading of the workbook, with its explanation and the labels of its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

from stagewise.i18n import N_, _
from stagewise.report.formatting import format_labelled
from stagewise.report.provenance import ROUTE_LABELS, WEIGHTING_LABELS
from stagewise.schemas.values import (
    AreaKind,
    Asymmetry,
    ChangeStatus,
    DecompositionPart,
    ForecastVerdict,
    Link,
    SegmentHeadline,
    SegmentKind,
    Verdict,
)


class CellType(Enum):
    """How a column's values become cells."""

    TEXT = auto()
    LEVEL_LIST = auto()
    VARIABLE = auto()
    VARIABLE_LIST = auto()
    NUMBER = auto()  # with `Heading.decimals`
    ESTIMATE = auto()  # a share, or a value of the row's measure
    DIFFERENCE = auto()  # of two estimates
    P_VALUE = auto()


_NUMERIC_TYPES = {CellType.NUMBER, CellType.ESTIMATE, CellType.DIFFERENCE, CellType.P_VALUE}


@dataclass(frozen=True, eq=False)
class Heading:
    """A column's `name` and `explanation`, both untranslated.

    `labels` maps each value of a flag or an enum to its text, where "" leaves the cell empty.
    `decimals` is that of a number, or None for four significant digits. A column that `is_scope`
    is stated above the table instead if it has only one value.
    """

    name: str
    explanation: str
    cell_type: CellType = CellType.TEXT
    decimals: int | None = 0
    labels: Mapping[Any, str] = field(default_factory=dict)
    is_scope: bool = False
    is_diagnostic: bool = False
    prefix: Heading | None = None

    @property
    def text(self) -> str:
        return format_labelled(self.prefix.text, _(self.name)) if self.prefix else _(self.name)

    @property
    def is_numeric(self) -> bool:
        return self.cell_type in _NUMERIC_TYPES

    def add_prefix(self, prefix: Heading) -> Self:
        """Return the heading "`prefix`: name", for a column that describes column `prefix`."""
        return replace(self, prefix=prefix)

    def derive_limit(self, limit: Heading) -> Self:
        """Return the heading of `limit`, which is `LOW` or `HIGH`, of this column's interval."""
        return replace(self, name=limit.name, explanation=limit.explanation, prefix=self)


_LIST, _VARIABLE, _NUMBER = CellType.LEVEL_LIST, CellType.VARIABLE, CellType.NUMBER
_ESTIMATE, _DIFFERENCE = CellType.ESTIMATE, CellType.DIFFERENCE
_YES_NO = {True: N_("Yes"), False: N_("No")}
_MARK = _YES_NO | {False: ""}
NOT_A_FINDING = N_("Not a finding")

# What a row is about.
WAVE = Heading(N_("Wave"), N_("The round of the survey."), is_scope=True)
OUTCOME = Heading(
    N_("Outcome"), N_("The question that the model explains."), _VARIABLE, is_scope=True
)
VARIABLE = Heading(
    N_("Variable"), N_("A question, or a fact about the respondent's region."), _VARIABLE
)
ANSWER = Heading(N_("Answer"), N_("The answer or category that the row is about."))
MEASURE = Heading(N_("Measure"), N_("How the answers are summed up in one figure."), is_scope=True)
BREAKDOWN = Heading(N_("Breakdown"), N_("The variable that forms the groups."), _VARIABLE)
GROUP = Heading(N_("Group"), N_("The respondents that the figures are about."))
GROUPS = replace(GROUP, cell_type=_LIST)
CONDITION = Heading(
    N_("Condition"), N_("The variable by which respondents are selected."), _VARIABLE
)
SECOND_CONDITION = replace(CONDITION, name=N_("Second condition"))
SCENARIO = Heading(N_("Scenario"), N_("The what-if question."))
AREA_KIND = Heading(
    N_("Kind"),
    N_("What the row stands for."),
    labels={AreaKind.COUNTRY: N_("Country"), AreaKind.REGION: N_("Region")},
)
COUNTRY = Heading(N_("Country"), N_("Where the respondents are."))
REGION = replace(COUNTRY, name=N_("Region"))
PLACE_CODE = Heading(N_("Code"), N_("The place's code in the European classification NUTS."))

# Estimates.
SHARE = Heading(N_("Share"), N_("The weighted percentage who give the answer."), _ESTIMATE)
ESTIMATE = Heading(N_("Result"), N_("The weighted value of the measure."), _ESTIMATE)
# Translators: This heading and the next follow another one, as in "Share: likely from".
LOW = Heading(N_("likely from"), N_("The lower end of the likely range, a 95% interval."))
HIGH = Heading(N_("likely up to"), N_("The upper end of the likely range, a 95% interval."))
BASE = Heading(
    N_("Respondents"), N_("How many were counted. A group's number is rounded to tens."), _NUMBER
)
COUNT = replace(BASE, explanation=N_("How many were counted."))
SIZE = Heading(N_("Size"), N_("The group's percentage of all respondents."), _ESTIMATE)
COVERAGE = Heading(N_("Coverage"), N_("The percentage of respondents with a value."), _ESTIMATE)
POOLED = Heading(
    N_("Pooled"),
    N_("A few people were counted with a larger group, to protect their answers."),
    labels=_MARK,
)
CAVEAT = Heading(
    N_("Caveat"),
    N_("Why there is no figure, or why it may only reflect places or missing answers."),
    labels={True: NOT_A_FINDING, False: ""},
)
FINDING = replace(CAVEAT, labels={True: "", False: NOT_A_FINDING})
NOTE = replace(CAVEAT, labels={})
HIGHER_THAN = Heading(N_("Higher than"), N_("The groups with a clearly lower figure."), _LIST)
DIFFERENCE = Heading(
    N_("Against the whole survey"), N_("The group's figure minus everyone's."), _DIFFERENCE
)
ABOVE_WHOLE = Heading(
    N_("Clearly above"), N_("Whether the group differs by more than chance."), labels=_MARK
)
BELOW_WHOLE = replace(ABOVE_WHOLE, name=N_("Clearly below"))
TOTAL = replace(ESTIMATE, name=N_("All"))
BEFORE = Heading(N_("Everyone today"), N_("The share in the whole sample."), _ESTIMATE)
SOURCE = Heading(
    N_("Based on"),
    N_("Whether the share is counted from the answers, or estimated by the model."),
    labels={"survey": N_("Survey"), "model": N_("Model")},
)
REWEIGHTED = Heading(
    N_("Assumed share"), N_("The share once the respondents are reweighted."), _ESTIMATE
)
PREDICTED = Heading(N_("Model"), N_("The share that the model estimates."), _ESTIMATE)

# Changes.
PREVIOUS = Heading(N_("Compared with"), N_("The earlier wave of the comparison."))
CHANGE = Heading(
    N_("Change"),
    N_("The later figure minus the earlier. Only the countries in both waves count."),
    _DIFFERENCE,
)
FIRST_CHANGE = replace(CHANGE, name=N_("Since first asked"))
SCENARIO_CHANGE = replace(CHANGE, explanation=N_("The scenario's figure minus today's."))
SIGNIFICANT = Heading(
    N_("Beyond chance?"), N_("Whether the change passes a test at the 5% level."), labels=_YES_NO
)
NOTABLE = Heading(
    N_("Clear?"),
    N_("Whether the change is more than chance, given how many were tested."),
    labels=_YES_NO,
)
P_VALUE = Heading(
    N_("p-value"),
    N_("How often chance alone would give so strong a result."),
    CellType.P_VALUE,
    is_diagnostic=True,
)
CHANGE_SHARE = Heading(
    N_("Part of the change"), N_("How much of the whole change took place in the group."), _ESTIMATE
)
PART = replace(
    AREA_KIND,
    labels={
        DecompositionPart.TOTAL: N_("Whole change"),
        DecompositionPart.COMPOSITION: N_("A different mix of people"),
        DecompositionPart.RATE: N_("Different answers"),
    },
)
STATUS = Heading(
    N_("What changed"),
    N_("How the link moved, if by more than chance."),
    labels={
        ChangeStatus.STEADY: N_("No clear change"),
        ChangeStatus.ROSE: N_("grew stronger"),
        ChangeStatus.FELL: N_("grew weaker"),
        ChangeStatus.APPEARED: N_("appeared"),
        ChangeStatus.WENT: N_("disappeared"),
        ChangeStatus.REVERSED: N_("reversed"),
    },
)
# These are only prefixes, so they need no explanation.
EARLIER, LATER = Heading(N_("Before"), ""), Heading(N_("Now"), "")
OTHERS = Heading(N_("Everyone else"), "")
LOWEST, HIGHEST = Heading(N_("Lowest"), ""), Heading(N_("Highest"), "")
# Translators: The second of a pair, as in "Second: Variable".
SECOND = Heading(N_("Second"), "")

# Priorities and drivers.
ITEM = Heading(N_("Item"), N_("What the respondents rated."), _VARIABLE)
ITEMS = replace(ITEM, cell_type=CellType.VARIABLE_LIST)
RANK = Heading(N_("Rank"), N_("1 is the largest."), _NUMBER)
GAIN = Heading(
    N_("Gain"), N_("The model's change in the outcome if ratings rose one step."), _DIFFERENCE
)
LOSS = Heading(
    N_("Loss"), N_("The model's change in the outcome if ratings fell one step."), _DIFFERENCE
)
PENALTY = Heading(
    N_("The worst rating"),
    N_("The outcome at this rating, against a middle rating."),
    _DIFFERENCE,
)
REWARD = replace(PENALTY, name=N_("The best rating"))
ASYMMETRY = Heading(
    N_("Failure and excellence"),
    N_("Whether bad or good ratings clearly count for more."),
    labels={
        Asymmetry.PUNISHES_FAILURE: N_("Failure is punished"),
        Asymmetry.REWARDS_EXCELLENCE: N_("Excellence is rewarded"),
    },
)
VERDICT = replace(
    NOTABLE,
    explanation=N_("Whether the link with the outcome is more than chance."),
    labels={Verdict.SUPPORTED: _YES_NO[True], Verdict.UNSUPPORTED: _YES_NO[False]},
)
SUM_OF_GAINS = Heading(N_("Sum of gains"), N_("The items' separate gains, added up."), _DIFFERENCE)
IMPORTANCE = Heading(
    N_("Importance"), N_("The variable's part of all that the variables explain."), _ESTIMATE
)
GAP = Heading(N_("Gap"), N_("The highest group's share minus the lowest group's."), _DIFFERENCE)
ADJUSTED_GAP = Heading(
    N_("Gap among similar people"), N_("The gap with all other variables held equal."), _DIFFERENCE
)
LINK = Heading(
    N_("Link"),
    N_("What becomes of the link among otherwise similar people."),
    labels={
        Link.REMAINS: N_("Link remains"),
        Link.REVERSES: N_("Link reverses"),
        Link.DISAPPEARS: N_("Link disappears"),
        Link.UNCLEAR: N_("Cannot tell"),
    },
)
FAVOURABLE = Heading(N_("Answers"), N_("The answers that count as a good rating."))
PERFORMANCE = replace(SHARE, name=N_("Rated favourably"))

# Segments and stages.
SEGMENT = Heading(
    N_("Segment"), N_("People who answer alike. The number is the one in the report."), _NUMBER
)
STAGE = replace(SEGMENT, name=N_("Stage"))
SEGMENT_KIND = replace(
    AREA_KIND,
    labels={
        SegmentKind.SEGMENT: N_("Whole segment"),
        SegmentKind.RULE: N_("Group"),
        SegmentKind.REST: N_("Rest of the segment"),
    },
)
RULE = Heading(N_("Group"), N_("The group's number within its segment."), _NUMBER)
CONDITIONS = Heading(N_("Who"), N_("The combination of answers that these people have in common."))
CONTEXT = replace(CONDITIONS, name=N_("Context"))
SEGMENT_HEADLINE = Heading(
    N_("Key findings"),
    N_("Marks the groups that the key findings name."),
    labels={
        SegmentHeadline.HIGHEST: N_("Among the most likely"),
        SegmentHeadline.LOWEST: N_("Among the least likely"),
    },
)

# The model.
PARENT = Heading(N_("Depends on"), N_("What the model predicts the variable from."), _VARIABLE)
PARENTS = replace(PARENT, cell_type=CellType.VARIABLE_LIST)
CONTEXT_COUNT = Heading(N_("Contexts"), N_("The combinations of what it depends on."), _NUMBER)
STAGE_COUNT = Heading(N_("Stages"), N_("The sets of contexts that answer alike."), _NUMBER)
PARAMETER_COUNT = Heading(N_("Parameters"), N_("How many probabilities are estimated."), _NUMBER)
STRENGTH = Heading(
    N_("Strength"), N_("How often this holds when the survey is resampled."), _ESTIMATE
)
FREQUENCY = replace(STRENGTH, name=N_("How often"))
IN_MODEL = Heading(N_("In the model"), N_("Whether the model has the link."), labels=_YES_NO)
EDGE_LABEL = Heading(N_("Kind"), N_("How the variable depends on the other."))
LEARNER = Heading(N_("Learner"), N_("The method that makes the predictions."))
FOLD = Heading(N_("Fold"), N_("The part of the sample that was held out for testing."), _NUMBER)
LOG_LOSS = Heading(
    N_("Outcome log-loss"), N_("The error in predicting the outcome. Lower is better."), _NUMBER, 4
)
LOG_LIKELIHOOD = Heading(
    N_("Log-likelihood per row"),
    N_("The fit to all held-out answers. Higher is better."),
    _NUMBER,
    4,
)
BIC = Heading(N_("BIC"), N_("The misfit, with a penalty for size. Lower is better."), _NUMBER)
FORECAST_VERDICT = Heading(
    N_("Still holds?"),
    N_("Whether the earlier model still predicts the outcome."),
    labels={
        ForecastVerdict.HOLDS: _YES_NO[True],
        ForecastVerdict.WEAKER: N_("Less well"),
        ForecastVerdict.FAILS: _YES_NO[False],
        ForecastVerdict.UNCLEAR: N_("Cannot tell"),
    },
)

# The data.
WEIGHTS = Heading(N_("Weights"), N_("Where the weights come from."), labels=WEIGHTING_LABELS)
EFFECTIVE_BASE = Heading(
    N_("Effective base"), N_("How many respondents the weighted sample is worth."), _NUMBER
)
EFFICIENCY = Heading(
    N_("Efficiency"), N_("The effective base as a percentage of the respondents."), _ESTIMATE
)
VALUE = Heading(N_("Value"), N_("The region's figure, in the source's unit."), _NUMBER, None)
YEAR = Heading(N_("Years"), N_("When the source's figures date from."))
ROUTE = Heading(N_("Route"), N_("How the region got its figure."), labels=ROUTE_LABELS)
RAW_VALUES = Heading(N_("In the file"), N_("The source's values that make up the answer."))
FILE = Heading(N_("File"), N_("Where the data come from."))
CITATION = replace(FILE, name=N_("Source"))

# The glossary.
SHEET = Heading(N_("Sheet"), N_("Where to find the column in this workbook."))
HEADING = replace(SHEET, name=N_("Heading"))
EXPLANATION = Heading(N_("Meaning"), N_("What the column shows."))
CSV_FILE = Heading(N_("CSV file"), N_("Where analysts find the unrounded values."))
CSV_COLUMN = replace(CSV_FILE, name=N_("CSV column"))
