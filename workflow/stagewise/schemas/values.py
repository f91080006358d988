"""The closed sets of column values that code branches on. `docs/tables.md` has their meanings."""

from enum import StrEnum, auto


class Verdict(StrEnum):
    """Whether a predictor's association with the outcome passes its test."""

    SUPPORTED = auto()
    UNSUPPORTED = auto()


class Measure(StrEnum):
    """A one-number summary of a variable's answers."""

    TOP1 = auto()
    TOP2 = auto()
    TOP3 = auto()
    BOTTOM2 = auto()
    MEAN = auto()
    NPS = auto()
    FAVOURABLE = auto()  # of a rating without `measures`: the share at its favourable levels
    LEVEL = auto()  # of an outcome without `measures`: the share at its headline level


class Link(StrEnum):
    """What becomes of a supported driver's association given all other predictors."""

    REMAINS = auto()
    REVERSES = auto()
    DISAPPEARS = auto()
    UNCLEAR = auto()


class Direction(StrEnum):
    """Whether the model's probability is monotone in the order of a predictor's levels."""

    UP = auto()
    DOWN = auto()
    MIXED = auto()


class Asymmetry(StrEnum):
    """Which of a rating item's downside and upside is significantly the larger."""

    PUNISHES_FAILURE = "punishes failure"
    REWARDS_EXCELLENCE = "rewards excellence"


class ForecastVerdict(StrEnum):
    """How well the previous wave's model predicts the new wave."""

    HOLDS = auto()
    WEAKER = auto()
    FAILS = auto()
    UNCLEAR = auto()


class ChangeStatus(StrEnum):
    """What happened to a driver or an edge between two waves."""

    STEADY = auto()
    ROSE = auto()
    FELL = auto()
    APPEARED = auto()
    WENT = auto()
    REVERSED = auto()


class WeightingKind(StrEnum):
    """Which weights a wave's estimates use: the column `average`."""

    SURVEY = auto()  # one country, or scaling to population is off
    WEIGHTS = auto()  # the survey's weights are already proportional to population
    POPULATION = auto()  # scaled to population
    SAMPLE = auto()  # the survey's weights, because populations are unknown


class SamplingUnit(StrEnum):
    """The independent units from which an effect's variance is estimated."""

    RESPONDENTS = auto()
    REGIONS = auto()
    COUNTRIES = auto()


class SegmentKind(StrEnum):
    """A whole segment, one of its rules, or the remainder that no rule covers."""

    SEGMENT = auto()
    RULE = auto()
    REST = auto()


class NoticeTopic(StrEnum):
    """What a notice means for the report's figures. Each topic has one sentence in the report."""

    NOT_ASKED = "not asked"
    REVERSED_SCALE = "reversed scale"
    UNMATCHED_FORMULA = "unmatched formula"
    CIRCULAR_FORMULA = "circular formula"
    MISSING_REGION = "missing region"
    UNKNOWN_REGION = "unknown region"
    AMBIGUOUS_REGION = "ambiguous region"
    COARSENED_REGIONS = "coarsened regions"
    MISSING_INDICATOR = "missing indicator"
    UNLINKED_INDICATOR = "unlinked indicator"
    UNSCALED_COUNTRIES = "unscaled countries"
    INCONSISTENT_REPLICATES = "inconsistent replicates"


class Route(StrEnum):
    """How a region got an indicator's value."""

    PUBLISHED = auto()
    CONVERTED = auto()
    AGGREGATED = auto()
    FORMULA = auto()
    PARENT = "parent region"
    MISSING = auto()
    UNKNOWN_REGION = "unknown region"


class SegmentHeadline(StrEnum):
    """The mark on a rule that the key findings name."""

    HIGHEST = auto()
    LOWEST = auto()


class AreaKind(StrEnum):
    """The geographic level of a row of `places`."""

    COUNTRY = auto()
    REGION = auto()


class Quadrant(StrEnum):
    """A rating item's quadrant in the importance-performance analysis."""

    IMPROVE = auto()
    MAINTAIN = auto()
    WATCH = auto()
    SECURE = auto()


class DecompositionPart(StrEnum):
    """A change, or one of its two terms in Kitagawa's decomposition."""

    TOTAL = auto()
    COMPOSITION = "mix"
    RATE = "answers"


class SelectionReason(StrEnum):
    """Why a wave's model uses its learner."""

    VALIDATION = auto()
    FIRST = auto()
    BASELINE = auto()


class OrderMethod(StrEnum):
    """How a wave's variable order was obtained."""

    EXACT = auto()
    LOCAL = auto()
    GIVEN = auto()
    BASELINE = auto()


class ValidationScore(StrEnum):
    """The held-out score on which a Bayesian network beat the selected learner."""

    OUTCOME = auto()
    JOINT = auto()
    BOTH = auto()
