"""Fit one wave without the workflow, for benchmarks that fit many."""

from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents
from stagewise.trees.bootstrap.fit import BootstrapFit
from stagewise.trees.bootstrap.resampling import ResamplingConfig


def fit_wave(respondents: Respondents, replicate_count: int, screen: bool = True) -> BootstrapFit:
    """Bootstrap the `adaptive` learner, in the order of the wave's variables."""
    problem = LearningProblem(respondents, ModelSpec(screen=screen))
    excluded_parents = problem.find_excluded_parents(problem.data)
    config = problem.build_adaptive_config(excluded_parents, problem.data.names)
    return BootstrapFit(problem.data, config, ResamplingConfig(replicate_count))
