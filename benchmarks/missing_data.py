"""How well each treatment of missing values recovers a known model, with 30% of answers missing."""

import time

import numpy as np
import pandas as pd
from common import create_parser, has_r_package, print_table, run_r_script

import stagewise as sw

MISSING_SHARE = 0.3
# Variables, levels and rows.
SMALL_DESIGNS = [(5, 2, 2000), (5, 2, 10_000), (4, 3, 2000), (6, 2, 5000)]
WIDE_DESIGNS = [(30, 2, 5000), (30, 3, 20_000)]
METHODS = {
    "EM, adaptive": {"learner": "adaptive", "missing": "em"},
    "EM, bhc": {"learner": "bhc", "missing": "em"},
    "drop, bhc": {"learner": "bhc", "missing": "drop"},
}


def remove_values(table: pd.DataFrame, cause: str | None, seed: int) -> pd.DataFrame:
    """Remove `MISSING_SHARE` of all values, completely at random or else depending on `cause`.

    That column stays complete. Where it is 0, the others are missing 20 points more often.
    """
    rates = np.full(table.shape, MISSING_SHARE)
    if cause:
        is_zero = (table[[cause]] == 0).to_numpy()
        rates = rates * table.shape[1] / (table.shape[1] - 1) + 0.2 * (is_zero - is_zero.mean())
        rates[:, table.columns.get_loc(cause)] = 0
    return table.mask(np.random.default_rng(seed).random(table.shape) < rates)


def measure_errors(design: tuple[int, int, int], is_dependent: bool, seed: int) -> dict[str, float]:
    """Return each method's total variation distance from the true joint distribution, and times."""
    variable_count, level_count, row_count = design
    truth = sw.random_tree(variable_count, 2, seed, level_count)
    complete = truth.sample(row_count, seed)
    table = remove_values(complete, truth.variables[-1] if is_dependent else None, seed)
    joints, seconds = {"no missing": sw.learn(complete, "bhc").marginal(*truth.variables)}, {}
    for name, options in METHODS.items():
        start_time = time.perf_counter()
        joints[name] = sw.learn(table, **options).marginal(*truth.variables)
        seconds[name] = time.perf_counter() - start_time
    times = {"seconds, EM": seconds["EM, bhc"]}
    if has_r_package("stagedtrees"):
        times["seconds, R"], *joints["R"] = run_r_script("missing_data.R", table, level_count)
    expected = truth.marginal(*truth.variables).ravel()
    return {name: np.abs(np.ravel(p) - expected).sum() / 2 for name, p in joints.items()} | times


def measure_divergences(design: tuple[int, int, int], seed: int) -> dict[str, float]:
    """Return the Kullback-Leibler divergence of `adaptive` from the truth, on new rows."""
    variable_count, level_count, row_count = design
    truth = sw.random_tree(variable_count, 2, seed, level_count)
    complete, test = truth.sample(row_count, seed), truth.sample(50_000, seed + 1000)
    table = remove_values(complete, truth.variables[-1], seed)
    start_time = time.perf_counter()
    model = sw.learn(table, missing="em")
    return {
        "seconds, EM": time.perf_counter() - start_time,
        "no missing": truth.score(test) - sw.learn(complete).score(test),
        "EM": truth.score(test) - model.score(test),
        "complete rows": len(table.dropna()),
    }


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--samples", type=int, default=10, help="random models per design")
    # These seeds were not used in choosing the settings of EM.
    seeds = range(100, 100 + parser.parse_args().samples)
    sw.learn(
        remove_values(sw.random_tree(3, 2, 1).sample(100, 1), None, 1), missing="em"
    )  # warm-up
    errors = pd.DataFrame(
        {
            (str(design), mechanism, seed): measure_errors(design, mechanism == "MAR", seed)
            for design in SMALL_DESIGNS
            for mechanism in ("MCAR", "MAR")
            for seed in seeds
        }
    ).T
    print_table("Total variation distance", errors.groupby(level=[0, 1], sort=False).mean())
    wins = errors.filter(["drop, bhc", "R"]).gt(errors["EM, bhc"], axis=0).sum()
    print_table(f"Samples of {len(errors)} in which EM with bhc is closer", wins.to_frame("count"))
    divergences = {
        str(design): pd.DataFrame(measure_divergences(design, seed) for seed in seeds[:3]).mean()
        for design in WIDE_DESIGNS
    }
    print_table("Divergence on 30 variables, in nats", pd.DataFrame(divergences).T)


if __name__ == "__main__":
    main()
