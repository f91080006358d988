"""Regret, false priorities and coverage of the gains, on synthetic surveys with a known truth."""

import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
from common import create_parser, print_table
from rating_surveys import Design, RatingPopulation, Truth

import stagewise as sw
from stagewise.analysis.priorities.frames import FrameColumns, build_frame_wave
from stagewise.analysis.priorities.pipeline import estimate_priorities
from stagewise.arrays import FloatArray
from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.name_lists import split_names
from stagewise.survey.respondents import Respondents

SAMPLE_SIZES = (800, 3_000, 20_000)
DESIGNS = {
    "plain": Design(),
    "weights": Design(has_weights=True),
    "non-users": Design(has_non_users=True),
    "weights, non-users": Design(has_weights=True, has_non_users=True),
    "weights, non-users, clusters": Design(has_weights=True, has_non_users=True, has_clusters=True),
    "hidden stratum": Design(has_hidden_stratum=True),
}


def compute_relative_weights(table: pd.DataFrame, items: list[str]) -> FloatArray:
    """Return Johnson's relative weights from weighted correlations, with means imputed."""
    codes = table[[*items, "overall"]].astype(float)
    covariance = np.cov(codes.fillna(codes.mean()), rowvar=False, aweights=table["weight"])
    correlation = covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2))
    eigenvalues, vectors = np.linalg.eigh(correlation[:-1, :-1])
    root = vectors * np.sqrt(eigenvalues) @ vectors.T
    return np.asarray(root**2 @ np.linalg.solve(root, correlation[:-1, -1]) ** 2)


def compute_bagged_gains(table: pd.DataFrame, items: list[str]) -> FloatArray:
    """Return the gains under the bagged staged trees of `sw.bootstrap`."""
    columns = table[[*items, "overall", "weight"]]
    # Only the outcome's conditional distribution is needed, so the items get no parents.
    forbidden = list(itertools.permutations(items, 2))
    fit = sw.bootstrap(columns, replicates=32, cores=1, weight="weight", forbidden=forbidden)

    def predict_share(rows: pd.DataFrame) -> float:
        probabilities = fit.ensemble.predict_proba(rows, "overall").iloc[:, -1]
        return float(np.average(probabilities, weights=table["weight"]))

    top = table[items[0]].cat.categories[-1]
    improved = (table.assign(**{x: (table[x].astype(float) + 1).clip(upper=top)}) for x in items)
    return np.array(list(map(predict_share, improved))) - predict_share(table)


def compute_regret(scores: FloatArray, gains: FloatArray) -> float:
    """Return the share of the three largest true `gains` that the three best `scores` miss."""
    return float(1 - gains[np.argsort(-scores)[:3]].sum() / np.sort(gains)[-3:].sum())


def evaluate_survey(truth: Truth, size: int, design: str, seed: int) -> dict[str, object]:
    """Return one survey's regrets, and its counts of errors with their denominators."""
    rng = np.random.default_rng([seed, size, [*Truth].index(truth), [*DESIGNS].index(design)])
    population = RatingPopulation(truth, DESIGNS[design], rng)
    table, items = population.draw_survey(size), population.names
    compute_gain = cache(lambda *indices: population.compute_gain(indices))
    is_null = np.arange(len(items)) >= population.effective_count
    gains = np.array([0.0 if null else compute_gain(index) for index, null in enumerate(is_null)])

    columns = {"weight": "weight", "cluster": "cluster" if population.design.has_clusters else None}
    wave = build_frame_wave(table, FrameColumns("overall", sorted(items), [], columns))
    _, tables = estimate_priorities(LearningProblem(Respondents(wave, 20), ModelSpec()), None)
    rows = tables["priorities"].set_index("variable").loc[items]
    is_covered = ((rows["low"] <= gains) & (gains <= rows["high"])).to_numpy()
    is_supported = rows["verdict"].eq("supported").to_numpy()
    packages = tables["packages"]
    package_gains = [compute_gain(*map(items.index, split_names(x))) for x in packages["variables"]]
    contexts = tables["priority_contexts"][["variable", "context_variable"]].to_numpy().tolist()
    planted = [[name, items[0]] for name in items[1:3] if truth == Truth.CONTEXT]
    # A planted interaction also makes the effect of item 0 depend on the other item.
    has_false_context = any(x not in planted and x[::-1] not in planted for x in contexts)
    return {
        "truth": truth.value,
        "size": size,
        "design": design,
        "Johnson": compute_regret(compute_relative_weights(table, items), gains),
        "bagged trees": compute_regret(compute_bagged_gains(table, items), gains),
        "ours": compute_regret(rows["gain"].fillna(0).to_numpy(), gains),
        "nulls supported": is_supported[is_null],
        "effects supported": is_supported[~is_null],
        "coverage": is_covered,
        "of effects": is_covered[~is_null],
        "of packages": (packages["low"] <= package_gains) & (packages["high"] >= package_gains),
        "contexts found": [pair in contexts for pair in planted],
        # Under a weakest link, an item does matter only where the others are good.
        "false context": [has_false_context] * (truth != Truth.WEAKEST_LINK),
    }


def summarize_results(results: pd.DataFrame) -> pd.Series[float]:
    """Pool each measure over the surveys, in percent."""
    pooled = {name: np.hstack(column.tolist()) for name, column in results.items()}
    return pd.Series({name: 100 * x.mean() if len(x) else np.nan for name, x in pooled.items()})


def compare_regrets(results: pd.DataFrame) -> pd.Series[float]:
    """Return our mean regret over Johnson's, with a 95% bootstrap interval over the surveys."""
    regrets = results[["ours", "Johnson"]].to_numpy(np.float64)
    sums = np.random.default_rng(1).choice(regrets, (2_000, len(regrets))).sum(axis=1)
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    return pd.Series({"ratio": np.divide(*regrets.sum(axis=0)), "low": low, "high": high})


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--surveys", type=int, default=10, help="per truth, size and design")
    arguments = parser.parse_args()
    first_seed = arguments.first_seed
    cases = [
        (truth, size, design, seed)
        for truth, size, design in itertools.product(Truth, SAMPLE_SIZES, DESIGNS)
        for seed in range(first_seed, first_seed + arguments.surveys)
    ]
    with ProcessPoolExecutor() as pool:
        results = pd.DataFrame(pool.map(evaluate_survey, *zip(*cases, strict=True)))
    results = results.assign(all="all").set_index(["all", "truth", "size", "design"])
    for keys in (["truth", "size"], ["truth"], ["size"], ["design"], ["all"]):
        summary = results.groupby(keys, sort=False).apply(summarize_results)
        print_table(f"Regret, then rates, in percent, by {' and '.join(keys)}", summary, 1)
    sparse_results = results.drop(Truth.MANY_EFFECTS.value, level="truth")
    for key in ("truth", "size", "design", "all"):
        ratios = sparse_results.groupby(key, sort=False).apply(compare_regrets)
        print_table(f"Our regret over Johnson's where few items matter, by {key}", ratios, 2)


if __name__ == "__main__":
    main()
