"""The stage of a context with very few respondents must not depend on their answers."""

import numpy as np
import pytest

from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.modeling.restaging import restage_small_contexts
from stagewise.survey.respondents import Respondents
from stagewise.trees.bootstrap.fit import BootstrapFit
from stagewise.trees.bootstrap.resampling import ResamplingConfig


@pytest.mark.parametrize("learner", ["k2", "csbhc", "simple_bhc"])
@pytest.mark.parametrize("variable", ["c", "y"])
def test_stage_of_a_single_respondent_is_independent_of_the_answer(make_wave, learner, variable):
    def fit_stages(answer):
        """Return the stages of `variable` before and after restaging."""
        a, b = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [200, 200, 200, 1], axis=1)
        values = np.arange(601) % 10 < np.where(a, 9, 5 - 4 * b)
        values[-1] = answer
        columns = {"a": a, "b": b, variable: values * 1}
        columns.setdefault("y", np.arange(601) // 10 % 2)
        problem = LearningProblem(Respondents(make_wave(columns), 20), ModelSpec())
        config = problem.apply_order(problem.build_config(learner), list(columns))
        consensus = BootstrapFit(problem.data, config, ResamplingConfig(24)).consensus
        restaged = restage_small_contexts(consensus, problem.data, config, max_base=5)
        return [model.nodes[variable].stages.tolist() for model in (consensus, restaged)]

    (first, first_restaged), (second, second_restaged) = fit_stages(0), fit_stages(1)
    assert first != second and first_restaged == second_restaged
