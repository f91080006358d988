"""Synthetic populations, and the analyses that the tests run on them."""

import numpy as np
import pandas as pd

import stagewise as sw
from stagewise.analysis.drivers.table import build_drivers_table
from stagewise.analysis.explorer import build_explorer_table
from stagewise.analysis.scenarios import build_scenarios_table
from stagewise.analysis.segments.confirmation import HeldOutConfirmation
from stagewise.config.schema import ModelSpec, Scenario
from stagewise.modeling.problem import LearningProblem
from stagewise.modeling.response.ensemble import ResponseEnsemble
from stagewise.survey.respondents import Respondents


def simulate_population(seed, row_count=6000):
    """Draw a sample in which z causes x and y, and `unrelated` is independent of all three."""
    rng = np.random.default_rng(seed)
    z = rng.integers(0, 3, row_count)
    x = (rng.random(row_count) < 0.2 + 0.3 * z) * 1
    y = (rng.random(row_count) < 0.2 + 0.2 * z) * 1
    return pd.DataFrame({"z": z, "x": x, "unrelated": rng.integers(0, 2, row_count), "y": y})


def build_drivers(respondents, model, p_values=None):
    return build_drivers_table(respondents, model, model.nodes["y"].parents, p_values)


def estimate_drivers(respondents, model, p_values=None):
    table = build_drivers(respondents, model, p_values)
    return table[table["outcome_level"] == "1"].set_index("variable")


def build_explorer(respondents, model, p_values=None):
    table = build_explorer_table(respondents, model, build_drivers(respondents, model, p_values))
    return table[table["outcome_level"] == "1"]


def query_scenario(respondents, model, **scenario):
    table = build_scenarios_table(
        respondents, model, ResponseEnsemble(excluded=[]), {"s": Scenario(**scenario)}
    )
    return table.set_index(["variable", "level"])


def fit_wave(wave, learner="adaptive"):
    """Return the respondents of `wave`, and a model fitted to them with negligible smoothing."""
    respondents = Respondents(wave, 20)
    pooled = respondents.pooling.wave
    rows = pooled.build_model_table().assign(weight=pooled.design["weight"])
    return respondents, sw.learn(rows, learner, weight="weight", smoothing=1e-9)


def build_confirmation(make_wave, seed, effect):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(3, size=(1000, 8))).add_prefix("q")
    table["y"] = (rng.random(1000) < 0.4 + effect * (table["q0"] == 0)) * 1
    problem = LearningProblem(Respondents(make_wave(table), 20), ModelSpec())
    return problem, HeldOutConfirmation(problem, [], list(table))
