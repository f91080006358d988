"""Coverage of the 95% confidence intervals, over repeated samples from known models."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from common import create_parser, print_table
from fitting import fit_wave

from stagewise.analysis.drivers.table import build_drivers_table
from stagewise.analysis.scenarios import build_scenarios_table
from stagewise.config.schema import Scenario
from stagewise.modeling.response.ensemble import ResponseEnsemble
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model, Node

# `latent` is unobserved, and constant within a cluster.
LEVEL_COUNTS = {"latent": 3, "a": 2, "b": 3, "c": 2, "d": 4, "unrelated": 4, "y": 3}
OBSERVED_VARIABLES = list(LEVEL_COUNTS)[1:]
PARENTS = {
    "latent": (),
    "a": ("latent",),
    "b": ("a",),
    "c": ("a", "b"),
    "d": ("c",),
    "unrelated": (),
    "y": ("latent", "b", "c"),
}
SCENARIOS = {
    "one condition": Scenario(given={"a": "0"}),
    "three conditions": Scenario(given={"a": "1", "b": "2", "d": "0"}),
    "shares": Scenario(shares={"b": {"0": 0.2, "1": 0.3, "2": 0.5}, "c": {"0": 0.3, "1": 0.7}}),
    "likelihood": Scenario(likelihood={"c": {"0": 1, "1": 3}}),
}
# Whether each design has weights, and whether it has clusters.
DESIGNS = {
    "plain": (False, False),
    "weights": (True, False),
    "clusters": (False, True),
    "both": (True, True),
}
CLUSTER_SIZE = 25


def generate_model(rng: np.random.Generator) -> Model:
    nodes = {}
    for name, parents in PARENTS.items():
        stages = rng.integers(0, 4 if parents else 1, [LEVEL_COUNTS[parent] for parent in parents])
        nodes[name] = Node(parents, stages, rng.dirichlet(np.full(LEVEL_COUNTS[name], 6.0), 4))
    return Model({name: tuple(map(str, range(n))) for name, n in LEVEL_COUNTS.items()}, nodes)


def simulate_wave(
    truth: Model, row_count: int, has_weights: bool, has_clusters: bool, rng: np.random.Generator
) -> Wave:
    """Sample from `truth`. With weights, the inclusion probability depends on `a` and on `y`."""
    population_size = row_count * (2 if has_weights else 1)
    clusters = np.arange(population_size) // (CLUSTER_SIZE if has_clusters else 1)
    latent = rng.choice(LEVEL_COUNTS["latent"], clusters.max() + 1, p=truth.marginal("latent"))
    codes = {"latent": latent[clusters]}
    for name in OBSERVED_VARIABLES:
        cumulative = truth.compute_conditionals(name, codes, population_size).cumsum(axis=1)
        codes[name] = (rng.random((population_size, 1)) > cumulative[:, :-1]).sum(axis=1)
    inclusion_probabilities = np.where(has_weights, 0.2 + 0.3 * codes["a"] + 0.2 * codes["y"], 1.0)
    is_sampled = rng.random(population_size) < inclusion_probabilities
    answers = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(codes[name][is_sampled], truth.levels[name])
            for name in OBSERVED_VARIABLES
        }
    )
    weights = 1 / inclusion_probabilities[is_sampled]
    design = pd.DataFrame({"weight": weights, "count": 1, "modelled": True})
    if has_clusters:
        design["cluster"] = clusters[is_sampled]
    variables = {name: Variable(name, truth.levels[name], True) for name in OBSERVED_VARIABLES}
    return Wave("synthetic", 2000, "y", variables, answers, answers[[]], design, {})


def compute_true_adjusted_effect(truth: Model, driver: Any, parents: tuple[str, ...]) -> float:
    """Return the adjustment's regression coefficient for a `driver` row, in the population."""
    names = OBSERVED_VARIABLES[:-1]
    joint = truth.marginal(*names, "y")
    codes = dict(zip(names, np.indices(joint.shape[:-1]).reshape(len(names), -1), strict=True))
    joint = joint.reshape(-1, LEVEL_COUNTS["y"])
    other_parents = [parent for parent in parents if parent != driver.variable]
    contexts = sum(4**index * codes[parent] for index, parent in enumerate(other_parents))
    # The driver's dummies come first.
    columns = [codes.pop(driver.variable), *codes.values(), np.resize(contexts, len(joint))]
    dummies = np.hstack([column[:, None] == np.unique(column) for column in columns])
    roots = np.sqrt(joint.sum(axis=1))
    response = joint[:, int(driver.outcome_level)] / roots
    coefficients = np.linalg.lstsq(dummies * roots[:, None], response)[0]
    return float(coefficients[int(driver.to_level)] - coefficients[int(driver.from_level)])


def check_intervals(truth: Model, wave: Wave) -> Iterator[tuple[str, bool]]:
    """Yield each estimate's kind, and whether its interval covers the true value."""
    respondents = Respondents(wave, minimum_base=20)
    fit = fit_wave(respondents, replicate_count=24)
    # No interval depends on the what-if model, so the consensus saves building the ensemble.
    model, parents = fit.consensus, fit.consensus.nodes["y"].parents
    drivers = build_drivers_table(respondents, model, parents)
    for row in drivers.itertuples():
        from_share, to_share = (
            truth.query("y", {row.variable: level})[row.outcome_level]
            for level in (row.from_level, row.to_level)
        )
        is_covered = row.low <= to_share - from_share <= row.high
        yield "driver", is_covered
        if row.variable == "unrelated":
            yield "unrelated driver", is_covered
            yield "its verdict is unsupported", row.verdict == "unsupported"
        adjusted = compute_true_adjusted_effect(truth, row, parents)
        yield "adjusted", row.adjusted_low <= adjusted <= row.adjusted_high
    scenarios = build_scenarios_table(respondents, model, ResponseEnsemble(excluded=[]), SCENARIOS)
    for row in scenarios.query("variable == 'y' and note == ''").itertuples():
        evidence = SCENARIOS[row.scenario].model_dump(exclude_defaults=True)
        true_share = truth.query("y", **evidence)[row.level]
        yield row.scenario, row.low <= true_share <= row.high


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--samples", type=int, default=200)
    sample_count = parser.parse_args().samples
    columns = {}
    for row_count, (name, design) in itertools.product((1_500, 10_000), DESIGNS.items()):
        rng, results = np.random.default_rng(1), []
        for _ in range(sample_count):
            truth = generate_model(rng)
            results += check_intervals(truth, simulate_wave(truth, row_count, *design, rng))
        table = pd.DataFrame(results, columns=["estimate", "covered"])
        columns[row_count, name] = 100 * table.groupby("estimate", sort=False)["covered"].mean()
    title = f"Percent of {sample_count} samples, by respondents and design"
    print_table(title, pd.DataFrame(columns), digits=1)


if __name__ == "__main__":
    main()
