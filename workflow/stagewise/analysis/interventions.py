"""Scenarios that change answers, with `improve` and `set`, while every other predictor stays.

The estimate is the observed share plus the response ensemble's standardized change.
"""

import numpy as np
import pandas as pd

from stagewise.analysis.priorities.gains import Target, tabulate_effect
from stagewise.arrays import cross_tabulate
from stagewise.config.schema import Scenario
from stagewise.errors import InputError
from stagewise.modeling.response.ensemble import ResponseEnsemble, Standardizer
from stagewise.modeling.response.interventions import (
    Intervention,
    apply_intervention,
    fix_level,
    shift_levels,
)
from stagewise.modeling.response.sample import ResponseSample
from stagewise.schemas.values import Measure
from stagewise.survey.estimators import Estimate
from stagewise.survey.respondents import Respondents

# One note for an empty level and a rare one, since the difference would disclose a few answers.
EXTRAPOLATION_NOTE = (
    "Refused as an extrapolation: too few respondents gave the answers that this change would "
    "produce"
)
EXCLUDED_NOTE = (
    "Refused: this changes a variable whose link with the outcome is unsupported, or ruled out by "
    "the study"
)
# An empty cell of a two-way table lacks support if its expected count is at least this.
_MIN_EXPECTED_COUNT = 3.0
# The largest weighted share of the changed respondents who may end up in such cells.
_MAX_UNSUPPORTED_SHARE = 0.2


class RefusedInterventionError(InputError):
    """The survey cannot estimate the effect of an intervention. The message is a table's note."""


def estimate_intervention(
    respondents: Respondents, ensemble: ResponseEnsemble, scenario: Scenario
) -> pd.DataFrame:
    """Return a row per level of the outcome, with the estimate, the change and their intervals.

    If the outcome has measures, every row also has the change in the first.
    """
    sample = ResponseSample(respondents, ensemble.excluded)
    intervention = _build_intervention(sample, ensemble, scenario)
    if not _has_support(sample, intervention, scenario):
        raise RefusedInterventionError(EXTRAPOLATION_NOTE)
    shares, rows = respondents.estimate_outcome([]), []
    for index, level in enumerate(respondents.outcome_levels):
        change = Standardizer(sample, ensemble, {level: 1.0}).estimate_effect(intervention).estimate
        before = shares.get_estimate(0, index)
        after = before.subtract(Estimate(-change.value, change.standard_error, change.df))
        rows.append(
            [*np.clip([after.value, *after.compute_interval()], 0, 1), *change.compute_interval()]
        )
    table = pd.DataFrame(rows, columns=["estimate", "low", "high", "change_low", "change_high"])
    target = Target.from_respondents(respondents, None)
    if target.measure == Measure.LEVEL:
        return table
    effect = Standardizer(sample, ensemble, target.level_scores).estimate_effect(intervention)
    changes = tabulate_effect(effect, "measure_change", "measure_change_")
    return table.assign(measure=target.measure, **changes)


def _build_intervention(
    sample: ResponseSample, ensemble: ResponseEnsemble, scenario: Scenario
) -> Intervention:
    if not set(ensemble.excluded).isdisjoint(scenario.changed_variables):
        raise RefusedInterventionError(EXCLUDED_NOTE)
    if not (ensemble.coefficients and set(scenario.changed_variables) <= sample.indices.keys()):
        raise RefusedInterventionError(EXTRAPOLATION_NOTE)
    intervention = dict(shift_levels(sample, [sample.indices[x] for x in scenario.improve], 1))
    for name, level in scenario.set_levels.items():
        if level not in sample.regressors[sample.indices[name]].levels:
            raise RefusedInterventionError(EXTRAPOLATION_NOTE)
        intervention |= fix_level(sample, sample.indices[name], level)
    return intervention


def _has_support(sample: ResponseSample, intervention: Intervention, scenario: Scenario) -> bool:
    """Check positivity: for the levels in `set` jointly, and for each pair of predictors."""
    data, counts = sample.data, sample.data.respondent_counts
    has_levels = np.ones(len(counts), bool)
    for name, level in scenario.set_levels.items():
        index = sample.indices[name]
        has_levels &= data.codes[index] == sample.regressors[index].levels.index(level)
    if counts @ has_levels < max(sample.respondents.minimum_base, 1):
        return False
    new_codes = apply_intervention(intervention, data.codes)
    is_unsupported = np.zeros(len(counts), bool)
    for changed in intervention:
        for other in {*range(len(sample.regressors))} - {changed}:
            pair = [changed, other]
            table = cross_tabulate(data.codes[pair], data.cardinalities[pair].tolist(), counts)
            expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
            lacks_support = (table == 0) & (expected >= _MIN_EXPECTED_COUNT)
            is_unsupported |= lacks_support[new_codes[changed], new_codes[other]]
    changed_weight = data.weights @ (new_codes != data.codes).any(axis=0)
    return bool(data.weights @ is_unsupported <= _MAX_UNSUPPORTED_SHARE * changed_weight)
