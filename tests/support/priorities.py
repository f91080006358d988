"""Synthetic ratings with a known response function, and the priorities of such a survey."""

import numpy as np
import pandas as pd
from scipy.special import expit

from stagewise.analysis.priorities.pipeline import estimate_priorities
from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents

ITEMS = list("abcdef")
TOP_LEVEL = 4


def draw_ratings(rng, size):
    """Draw ratings from 0 to `TOP_LEVEL` that share a halo, and an independent `group`."""
    latent = rng.normal(size=(size, 1)) + rng.normal(size=(size, len(ITEMS)))
    table = pd.DataFrame(np.digitize(latent, [-1.8, -0.7, 0.3, 1.4]), columns=ITEMS)
    return table.assign(group=rng.integers(2, size=size))


def draw_survey(compute_logit, size=3000, seed=1):
    rng = np.random.default_rng(seed)
    table = draw_ratings(rng, size)
    return table.assign(y=(rng.random(size) < expit(compute_logit(table))) * 1)


def compute_true_change(compute_logit, items, step=1):
    """Return the population's change in P(y = 1) if `items` moved by `step` levels."""
    table = draw_ratings(np.random.default_rng(0), 200_000)
    moved = table.assign(**(table[list(items)] + step).clip(0, TOP_LEVEL))
    return (expit(compute_logit(moved)) - expit(compute_logit(table))).mean()


def compute_additive_logit(table):
    return 0.9 * table["a"] + 0.4 * table["b"] - 2.8


def compute_weakest_link_logit(table):
    return 1.4 * table[["a", "b", "c"]].min(axis=1) - 2


def compute_context_logit(table):
    return 1.1 * (table["a"] - 2) * table["group"] + 0.6 * (table["b"] - 2)


def fit_priorities(wave, outcome_level=None, **settings):
    """Return the respondents of `wave`, its response ensemble, and its tables by name."""
    respondents = Respondents(wave, 20)
    problem = LearningProblem(respondents, ModelSpec(**settings))
    return respondents, *estimate_priorities(problem, outcome_level)
