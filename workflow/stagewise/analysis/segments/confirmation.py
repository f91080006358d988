"""A cross-validated test of a data-selected subgroup, which guards against selection bias."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from stagewise.arrays import BoolArray, FloatArray
from stagewise.modeling.held_out import CRITICAL_Z, split_folds
from stagewise.modeling.problem import LearningProblem
from stagewise.trees.data.dataset import EncodedDataset
from stagewise.trees.learning.fitting import fit_model


class HeldOutConfirmation:
    """Repeats the search for the outcome's parents and stages on each training fold."""

    def __init__(
        self, problem: LearningProblem, excluded_parents: Sequence[str], order: Sequence[str]
    ) -> None:
        self._problem = problem
        self._config = problem.restrict_to_outcome(
            problem.build_adaptive_config(excluded_parents, order)
        )

    @cached_property
    def _folds(self) -> list[tuple[EncodedDataset, FloatArray]]:
        """Each fold's test set and its predictions. Empty if there are too few units to split."""
        problem, folds = self._problem, []
        for train, test in split_folds(problem.responses, problem.spec.seed):
            predictions = fit_model(train, self._config).compute_conditionals(
                problem.wave.outcome, test.pattern_codes, len(test.weights)
            )
            folds.append((test, predictions))
        return folds

    def confirm_group(
        self, conditions: Mapping[str, Sequence[str]], level_index: int, sign: int
    ) -> bool:
        """Return whether the group is above average (`sign` 1) or below it (-1) out of sample.

        The measure is the share of the outcome's level `level_index`.

        The group was selected on all rows, so a test of its own outcomes would be biased. Instead,
        each fold's model selects its most extreme test rows, with as much weight as the group has.
        The Cochran-Mantel-Haenszel test, stratified by fold, compares them with the other rows.
        The models must also predict most of the group to be on that side of the average.
        """
        observed_minus_expected = variance = agreement = 0.0
        for test, predictions in self._folds:
            w, n, scores = test.weights, test.effective_size, sign * predictions[:, level_index]
            is_member = _match_conditions(test, conditions)
            is_on_side = scores > np.average(scores, weights=w) + 1e-9
            agreement += float(w[is_member] @ np.where(is_on_side[is_member], 1, -1))
            quantile = np.clip(1 - w[is_member].sum() / n, 0, 1)
            cutoff = np.quantile(scores, quantile, weights=w, method="inverted_cdf")
            w_selected = w * (is_on_side & (scores >= cutoff))
            y = test.codes[self._problem.outcome_index] == level_index
            p = w @ y / n
            observed_minus_expected += sign * w_selected @ (y - p)
            variance += p * (1 - p) * w_selected.sum() * (1 - w_selected.sum() / n)
        standard_error = np.sqrt(max(variance, 0.0))
        return bool(agreement > 0 and observed_minus_expected > CRITICAL_Z * standard_error)


def _match_conditions(data: EncodedDataset, conditions: Mapping[str, Sequence[str]]) -> BoolArray:
    is_member = np.ones(len(data.weights), bool)
    for name, levels in conditions.items():
        is_member &= np.isin(data.levels[name], levels)[data.pattern_codes[name]]
    return is_member
