"""Fit one wave's response ensemble, and tabulate its priorities."""

import pandas as pd

from stagewise.analysis.priorities.contexts import build_contexts_table
from stagewise.analysis.priorities.gains import GainEstimator, Target, has_enough_events
from stagewise.analysis.priorities.packages import build_packages_table
from stagewise.analysis.priorities.table import build_priorities_table
from stagewise.modeling.problem import LearningProblem
from stagewise.modeling.response.ensemble import ResponseEnsemble
from stagewise.modeling.response.fitting import fit_response_ensemble
from stagewise.modeling.response.sample import ResponseSample
from stagewise.schemas import PRIORITY_TABLES, TABLES


def estimate_priorities(
    problem: LearningProblem, outcome_level: str | None
) -> tuple[ResponseEnsemble, dict[str, pd.DataFrame]]:
    """Return the ensemble, and the `PRIORITY_TABLES`. `outcome_level` is the headline level.

    The ensemble leaves out the predictors that the study bars from the outcome's parents.
    """
    spec, respondents = problem.spec, problem.respondents
    forbidden = [parent for parent, child in spec.forbidden if child == respondents.wave.outcome]
    sample = ResponseSample(respondents, [*problem.excluded_parents, *forbidden])
    ensemble = fit_response_ensemble(sample, spec.seed)
    target = Target.from_respondents(respondents, outcome_level)
    if not (sample.items and has_enough_events(sample, target)):
        return ensemble, {name: TABLES[name].conform([]) for name in PRIORITY_TABLES}
    estimator = GainEstimator(sample, ensemble, target)
    return ensemble, {
        "priorities": build_priorities_table(estimator),
        "packages": build_packages_table(estimator),
        "priority_contexts": build_contexts_table(estimator, spec.seed),
    }
