import pytest
from support.learning import sample_independent_variables

from stagewise.config.schema import ModelSpec
from stagewise.errors import InputError
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents


def test_learner_with_too_many_contexts_is_rejected_before_fitting(make_wave):
    wave = make_wave(sample_independent_variables(200, variable_count=25, level_count=5))
    problem = LearningProblem(Respondents(wave, 20), ModelSpec(learners=["k2", "bhc"]))
    with pytest.raises(InputError, match=r"`bhc`.*`adaptive`"):
        problem.check_learner_sizes()
