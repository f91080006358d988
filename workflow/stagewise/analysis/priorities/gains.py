"""The effects of moving rating items by one level, on one measure of the outcome."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from stagewise.analysis.statistics import Statistic
from stagewise.arrays import BoolArray, FloatArray
from stagewise.modeling.response.ensemble import Effect, ResponseEnsemble, Standardizer
from stagewise.modeling.response.interventions import shift_levels
from stagewise.modeling.response.sample import ResponseSample
from stagewise.schemas.values import Measure
from stagewise.survey.estimators import ALPHA, adjust_benjamini_hochberg
from stagewise.survey.means import estimate_means
from stagewise.survey.respondents import Respondents

# With fewer effective respondents at a level or away from it, the prior would decide the gains.
MIN_EVENT_COUNT = 10


class Target(NamedTuple):
    """The `measure` of the gains: the mean of `level_scores`. `level` is the headline level."""

    measure: Measure
    level: str
    level_scores: dict[str, float]

    @classmethod
    def from_level(cls, level: str) -> Self:
        return cls(Measure.LEVEL, level, {level: 1.0})

    @classmethod
    def from_respondents(cls, respondents: Respondents, level: str | None) -> Self:
        """Return the outcome's first measure. A level's score is the mean of its respondents'."""
        wave, levels = respondents.wave, respondents.outcome_levels
        variable, level = wave.variables[wave.outcome], level or levels[-1]
        if not variable.measures:
            return cls.from_level(level)
        scores = Statistic(wave.outcome, variable.measures[0]).score_rows(wave)
        codes = wave.get_level_codes(wave.outcome)
        means = estimate_means(scores, False, respondents.design, codes, len(levels)).values
        # A level outside the scale has no score, so it counts as an average answer.
        means[np.isnan(means)] = estimate_means(scores, False, respondents.design).values[0]
        return cls(
            variable.measures[0], level, dict(zip(levels, means.round(12).tolist(), strict=True))
        )

    def score_levels(self, levels: Sequence[str]) -> FloatArray:
        return np.array([self.level_scores.get(level, 0.0) for level in levels])

    def tabulate(self) -> dict[str, str]:
        return {"outcome_level": self.level, "measure": self.measure}


class GainEstimator:
    """`gains` has each item's effect on the measure of `target`, from the best item down.

    `sign` is 1 if better ratings should raise that measure, and -1 if they should lower it.
    """

    def __init__(self, sample: ResponseSample, ensemble: ResponseEnsemble, target: Target) -> None:
        self.sample, self.ensemble, self.target = sample, ensemble, target
        self.standardizer = Standardizer(sample, ensemble, target.level_scores)
        scores = target.score_levels(sample.outcome_levels)
        self.sign = 1 if scores @ (2 * np.arange(len(scores)) - len(scores) + 1) >= 0 else -1
        gains = {item: self.estimate_shift([item]) for item in sample.items}
        self.gains = dict(sorted(gains.items(), key=lambda entry: -self.get_benefit(entry[1])))

    def estimate_shift(
        self, items: Iterable[int], step: int = 1, domain: BoolArray | FloatArray | None = None
    ) -> Effect:
        return self.standardizer.estimate_effect(shift_levels(self.sample, items, step), domain)

    def get_benefit(self, effect: Effect) -> float:
        """Return the estimate of `effect`, signed so that an improvement is positive."""
        return self.sign * effect.estimate.value

    def test_gains(self, gains: Mapping[int, Effect]) -> tuple[FloatArray, list[int]]:
        """Return the p-values after Benjamini-Hochberg's adjustment, and the supported items."""
        p_values = adjust_benjamini_hochberg([x.estimate.compute_p_value() for x in gains.values()])
        return p_values, [
            item
            for item, p_value in zip(gains, p_values, strict=True)
            if p_value <= ALPHA and self.get_benefit(gains[item]) > 0
        ]

    def is_beneficial(self, effect: Effect) -> bool:
        """Return whether the whole 95% interval of `effect` is an improvement."""
        return self.get_benefit(effect) > effect.estimate.compute_margin()


def has_enough_events(sample: ResponseSample, target: Target) -> bool:
    """Return whether the answers above the mean score, and the others, reach `MIN_EVENT_COUNT`."""
    data = sample.data
    scores = target.score_levels(sample.outcome_levels)[data.codes[-1]]
    event_count = data.weights @ (scores > np.average(scores, weights=data.weights))
    return bool(min(event_count, data.effective_size - event_count) >= MIN_EVENT_COUNT)


def tabulate_effect(effect: Effect, name: str, prefix: str = "") -> dict[str, float]:
    """Return the columns `name`, `{prefix}low` and `{prefix}high`."""
    low, high = effect.estimate.compute_interval(np.inf)
    return {name: effect.estimate.value, f"{prefix}low": low, f"{prefix}high": high}
