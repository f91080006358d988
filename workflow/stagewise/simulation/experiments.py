"""Structure recovery: learn random k-parents trees of binary variables from their own samples.

These are the experiments of Leonelli and Varando, "Highly efficient structural learning of sparse
staged trees".
"""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from stagewise.api.learning import learn
from stagewise.arguments import Dag
from stagewise.errors import InputError
from stagewise.limits import MAX_CONTEXTS
from stagewise.schemas.table import Row
from stagewise.survey.estimators import compute_t_quantile
from stagewise.trees.model.distances import hamming_distance, intervention_distance
from stagewise.trees.model.random_trees import generate_random_tree
from stagewise.trees.model.staged_tree import Model

METHODS = ("bhc_dag", "dag", "bhc", "adaptive")
TIMING_VARIABLES = range(3, 21)
TIMING_ROWS = 10_000
ACCURACY_VARIABLES = (6, 10, 20)
ACCURACY_ROWS = (100, 250, 500, 1000, 2500, 5000, 10_000)
# With more binary variables than this, the full tree exceeds MAX_CONTEXTS.
MAX_FULL_TREE_VARIABLES = MAX_CONTEXTS.bit_length()


class Trial(NamedTuple):
    """One random tree. All methods and sample sizes use the same trees."""

    variables: int
    max_parents: int
    repeat: int

    def derive_seed(self, row_count: int = 0) -> int:
        return int(np.random.SeedSequence([*self, row_count]).generate_state(1)[0])

    def generate_tree(self) -> tuple[Model, dict[str, list[str]]]:
        return generate_random_tree(self.variables, self.max_parents, self.derive_seed())


def run_experiments(
    max_parents: int, repeats: object, progress: Callable[[list[Trial], str], Iterable[Trial]]
) -> dict[str, pd.DataFrame]:
    """Return the tables `accuracy` and `timing`, for `repeats` random trees of each size.

    `progress` wraps a list of trials, given their description.
    """
    if not isinstance(repeats, int) or repeats < 2:
        raise InputError(f"`--config repeats` is {repeats!r}. Use a whole number, 2 or more.")
    tables = {}
    # Accuracy runs first, so that no timing includes loading the compiled code.
    for name, run_trial, variable_counts in (
        ("accuracy", run_accuracy_trial, ACCURACY_VARIABLES),
        ("timing", run_timing_trial, TIMING_VARIABLES),
    ):
        trials = progress(list_trials(variable_counts, max_parents, repeats), f"trees for {name}")
        tables[name] = pd.DataFrame([row for trial in trials for row in run_trial(trial)])
    return tables


def list_trials(variable_counts: Iterable[int], max_parents: int, repeats: int) -> list[Trial]:
    return [
        Trial(count, max_parents, repeat) for count in variable_counts for repeat in range(repeats)
    ]


def run_timing_trial(trial: Trial) -> Iterator[Row]:
    """Time the fit of a starting tree alone, and with backward hill climbing (figure 4)."""
    truth, dag = trial.generate_tree()
    sample = truth.sample(TIMING_ROWS, trial.derive_seed(TIMING_ROWS))
    initial_trees: dict[str, tuple[str, Dag | None]] = {"bhc_dag": ("dag", dag)}
    if trial.variables <= MAX_FULL_TREE_VARIABLES:
        initial_trees["bhc"] = ("saturated", None)
    for method, (initial_learner, network) in initial_trees.items():
        start_time = time.process_time()
        learn(sample, initial_learner, truth.variables, network)
        search_time = time.process_time()
        model = learn(sample, "bhc", truth.variables, network)
        seconds = {
            "start_seconds": search_time - start_time,
            "seconds": time.process_time() - search_time,
        }
        yield _score_model(trial, TIMING_ROWS, method, truth, model) | seconds


def run_accuracy_trial(trial: Trial) -> Iterator[Row]:
    """Score each method at each sample size (figure 5). The distances need the true order."""
    truth, _ = trial.generate_tree()
    order = truth.variables
    for row_count in ACCURACY_ROWS:
        sample = truth.sample(row_count, trial.derive_seed(row_count))
        network = learn(sample, "tabu", order, max_parents=trial.max_parents)
        models = {
            "dag": network,
            "bhc_dag": learn(sample, "bhc", order, network.dag),
            "adaptive": learn(sample, "adaptive", order),
        }
        if trial.variables <= MAX_FULL_TREE_VARIABLES:
            models["bhc"] = learn(sample, "bhc", order)
        for method, model in models.items():
            yield _score_model(trial, row_count, method, truth, model)


def _score_model(trial: Trial, row_count: int, method: str, truth: Model, model: Model) -> Row:
    return trial._asdict() | {
        "rows": row_count,
        "method": method,
        "hamming": hamming_distance(truth, model),
        "intervention": intervention_distance(truth, model),
    }


def compare_methods(accuracy: pd.DataFrame, distance: str) -> pd.DataFrame:
    """Compare each pair of methods by a paired t interval, over random trees, on `distance`.

    A positive `difference` favours `first`. A setting is a number of variables, parents and rows.
    """
    setting, tree = ["variables", "max_parents", "rows"], list(Trial._fields)
    wide = accuracy.pivot(index=[*setting, "repeat"], columns="method", values=distance)
    rows = []
    for first, second in combinations(METHODS, 2):
        differences = (wide[second] - wide[first]).dropna()
        by_setting, by_tree = differences.groupby(setting).mean(), differences.groupby(tree).mean()
        margin = float(compute_t_quantile(len(by_tree) - 1)) * by_tree.std() / np.sqrt(len(by_tree))
        rows.append(
            {
                "first": first,
                "second": second,
                "difference": differences.mean(),
                "low": differences.mean() - margin,
                "high": differences.mean() + margin,
                "win_count": int((by_setting > 0).sum()),
                "setting_count": len(by_setting),
            }
        )
    return pd.DataFrame(rows)
