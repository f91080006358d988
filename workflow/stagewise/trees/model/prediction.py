"""Log-likelihoods and posterior predictions for new rows, shared by models and ensembles.

Both factorize the joint distribution into one conditional per variable. A prediction applies Bayes'
rule on the target's Markov blanket: its parents, its children and their other parents.

`codes` maps a variable to its level indices, of shape (rows,), where `UNKNOWN` is an absent column
or a level that the model does not have.
"""

import warnings
from abc import abstractmethod
from collections.abc import Mapping
from math import isnan, prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stagewise.arguments import validate_arguments
from stagewise.arrays import FloatArray, IntArray, divide_or_nan, factorize_rows, sum_rows_by_code
from stagewise.errors import InputError
from stagewise.missing_levels import MISSING_LEVELS, NO_ANSWER
from stagewise.trees.data.dataset import parse_weights
from stagewise.trees.model.distribution import UNKNOWN, Distribution

_MAX_JOINT_CELLS = 2**22
_MAX_TOTAL_COMPLETIONS = 2**20


class Completions(NamedTuple):
    """Weighted ways to fill the unknown values of some rows. See `completion.py`."""

    codes: dict[str, Any]  # per variable, (completions,)
    rows: IntArray  # (completions,): the index of the row that is completed
    fractions: FloatArray  # (completions,): posterior probabilities, which sum to 1 in each row
    logliks: FloatArray  # (rows,): the log-likelihood of each row's observed values

    def average_by_row(self, values: FloatArray) -> FloatArray:
        """Return each row's posterior mean of `values` (completions, columns)."""
        return sum_rows_by_code(self.rows, values * self.fractions[:, None], len(self.logliks))


def get_completion_limit(row_count: int) -> int:
    """Return the number of completions that each of `row_count` rows may have in a prediction."""
    return min(max(_MAX_TOTAL_COMPLETIONS // max(row_count, 1), 8), 4096)


class Predictor(Distribution):
    """A distribution that is a product of conditionals, fitted to `effective_size` respondents."""

    effective_size: float
    marginalizes_missing: bool

    @abstractmethod
    def get_parents(self, variable: str) -> tuple[str, ...]:
        """Return the variables that the conditional distribution of `variable` may depend on."""

    @abstractmethod
    def compute_conditionals(
        self, variable: str, codes: Mapping[str, IntArray], row_count: int
    ) -> FloatArray:
        """Return the distribution of `variable` given its parents' `codes`, as (rows, levels)."""

    @abstractmethod
    def complete_rows(self, codes: Mapping[str, IntArray], max_completions: int) -> Completions:
        """Return the posterior distribution of the unknown values in `codes`."""

    def compute_joint(self, names: list[str]) -> FloatArray:
        """Return the joint distribution of `names` to use for rows with unknown values."""
        return self.marginal(*names)

    @validate_arguments
    def score(
        self, table: pd.DataFrame, weight: str | None = None, count: str | None = None
    ) -> float:
        """Compute the mean log-likelihood per row. Higher is better.

        Parameters
        ----------
        table : pandas.DataFrame
            A column for every variable of the model. A missing value is the level "No answer",
            except that a model from `missing="em"` sums it out.
        weight : str, optional
            The name of a column of survey weights.
        count : str, optional
            The name of a column with the number of respondents that each row represents.

        Returns
        -------
        float
            The weighted mean, in nats. An unsmoothed model can give minus infinity.

        Raises
        ------
        InputError
            If a column is absent, a weight is missing or negative, or the total weight is zero.

        Warns
        -----
        UserWarning
            If a level is not in the model. It gets the probability 0.5 / (N + 1), where N is the
            effective training size. As a parent, it is replaced by the most probable level.

        Examples
        --------
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> round(model.score(model.sample(100, seed=1)), 2)
        -1.45
        """
        weight_columns = [name for name in (weight, count) if name is not None]
        if absent := [name for name in [*self.levels, *weight_columns] if name not in table]:
            raise InputError(f"The table lacks the columns {absent}.")
        factors = [parse_weights(table[name], len(table)) for name in weight_columns]
        weights = np.broadcast_to(np.prod(factors, axis=0), len(table))
        if not weights.any():
            raise InputError("The table has no rows, or every weight or count is zero.")
        codes = self.encode_columns(table, self.variables)
        row_pattern, pattern_row = factorize_rows([column + 1 for column in codes.values()])
        pattern_codes = {name: column[pattern_row] for name, column in codes.items()}
        logliks = self.compute_logliks(pattern_codes)[row_pattern]
        return float(np.average(logliks[weights > 0], weights=weights[weights > 0]))

    @validate_arguments
    def predict_proba(self, table: pd.DataFrame, target: str) -> pd.DataFrame:
        """Compute each row's distribution of `target`, given all other variables.

        Parameters
        ----------
        table : pandas.DataFrame
            The predictors. Absent columns and levels that are not in the model are summed out. A
            missing value is the level "No answer", if the model has that level.
        target : str
            The variable to predict. A column of that name is ignored.

        Returns
        -------
        pandas.DataFrame
            The index of `table`, and a column of probabilities per level of `target`. A row that
            has probability zero for every level gets the marginal distribution.

        Raises
        ------
        InputError
            If `target` is unknown, or `table` has columns and none is a predictor.

        Warns
        -----
        UserWarning
            If a level is not in the model.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> model.predict_proba(pd.DataFrame({"X1": [0, 0], "X2": [0, 1]}), "X3").round(2)
              0     1
        0  0.82  0.18
        1  0.21  0.79
        """
        children = [name for name in self.levels if target in self.get_parents(name)]
        blanket = {*children, *self.get_parents(self.check_variable(target))}
        blanket.update(parent for child in children for parent in self.get_parents(child))
        blanket.discard(target)
        predictors = tuple(name for name in self.levels if name != target)
        # A table without columns requests the marginal. One with only other columns is an error.
        if predictors and len(table.columns) and not any(name in table for name in predictors):
            raise InputError(
                f"The table has none of the model's predictors {list(predictors)}. Its columns "
                f"are {list(table.columns)}. For the overall shares, use query({target!r})."
            )
        codes = self.encode_columns(table, predictors)
        probabilities = np.empty((len(table), len(self.levels[target])))
        is_complete = np.ones(len(table), dtype=bool)
        for name in blanket:
            is_complete &= codes[name] != UNKNOWN
        blanket_codes = {name: codes[name][is_complete] for name in blanket}
        probabilities[is_complete] = self._predict_complete_rows(
            target, children, blanket_codes, int(is_complete.sum())
        )
        if not is_complete.all():
            blanket_first = sorted(codes, key=lambda name: name not in blanket)
            incomplete_codes = {name: codes[name][~is_complete] for name in blanket_first}
            probabilities[~is_complete] = self._predict_incomplete_rows(
                target, children, incomplete_codes
            )
        is_impossible = probabilities.sum(axis=1) == 0
        if is_impossible.any():
            probabilities[is_impossible] = self.compute_joint([target])
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return pd.DataFrame(probabilities, index=table.index, columns=list(self.levels[target]))

    def compute_logliks(self, codes: Mapping[str, IntArray]) -> FloatArray:
        """Return the log-likelihood of each row of `codes`, with unknown levels as in `score`."""
        row_count = len(codes[self.variables[0]])
        if self.marginalizes_missing and any(column.min() < 0 for column in codes.values()):
            return self.complete_rows(codes, get_completion_limit(row_count)).logliks
        imputed = {
            name: np.where(column < 0, self.compute_joint([name]).argmax(), column)
            if column.min() < 0
            else column
            for name, column in codes.items()
        }
        unseen_probability = 0.5 / (1 + (0 if isnan(self.effective_size) else self.effective_size))
        logliks = np.zeros(row_count)
        for name in self.levels:
            probabilities = self._compute_likelihoods(name, imputed, row_count)
            with np.errstate(divide="ignore"):
                logliks += np.log(np.where(codes[name] < 0, unseen_probability, probabilities))
        return logliks

    def _compute_likelihoods(
        self, variable: str, codes: Mapping[str, IntArray], row_count: int
    ) -> FloatArray:
        """Return the probability of each row's level of `variable`, given its parents."""
        conditionals = self.compute_conditionals(variable, codes, row_count)
        return conditionals[np.arange(row_count), codes[variable]]

    def _predict_complete_rows(
        self, target: str, children: list[str], codes: dict[str, IntArray], row_count: int
    ) -> FloatArray:
        """Return the unnormalized posterior (rows, levels), given the whole Markov blanket."""
        posterior = self.compute_conditionals(target, codes, row_count).copy()
        for level in range(posterior.shape[1]):
            assumed_codes = {**codes, target: np.full(row_count, level)}
            for child in children:
                posterior[:, level] *= self._compute_likelihoods(child, assumed_codes, row_count)
        return posterior

    def _predict_incomplete_rows(
        self, target: str, children: list[str], codes: dict[str, IntArray]
    ) -> FloatArray:
        """Return the unnormalized posterior (rows, levels), with unknown values summed out.

        Rows are grouped by their pattern of unknown values. If a joint table would exceed
        `_MAX_JOINT_CELLS`, known variables are summed out too, starting from the last in `codes`.
        If the tables of all groups would, the posterior is averaged over each row's completions.
        """
        row_group, group_row = factorize_rows([column != UNKNOWN for column in codes.values()])
        cell_count = prod(len(levels) for levels in self.levels.values())
        if len(group_row) > 1 and len(group_row) * cell_count > _MAX_JOINT_CELLS:
            all_codes = {**codes, target: np.full(len(row_group), UNKNOWN)}
            completions = self.complete_rows(all_codes, get_completion_limit(len(row_group)))
            completed, count = completions.codes, len(completions.rows)
            odds = self._predict_complete_rows(target, children, completed, count)
            shares = np.nan_to_num(divide_or_nan(odds, odds.sum(axis=1, keepdims=True)))
            return completions.average_by_row(shares)
        posterior = np.empty((len(row_group), len(self.levels[target])))
        for group, row in enumerate(group_row):
            known = [name for name, column in codes.items() if column[row] != UNKNOWN]
            while prod(len(self.levels[name]) for name in [*known, target]) > _MAX_JOINT_CELLS:
                known.pop()
            in_group = row_group == group
            cells = tuple(codes[name][in_group] for name in known)
            posterior[in_group] = self.compute_joint([*known, target])[cells]
        return posterior

    def encode_columns(self, table: pd.DataFrame, names: tuple[str, ...]) -> dict[str, IntArray]:
        """Return the `codes` of `names`, and warn about levels that the model does not have."""
        codes = {}
        for name in names:
            if name not in table:
                codes[name] = np.full(len(table), UNKNOWN)
                continue
            value_codes, values = pd.factorize(table[name])
            # A missing value has the code -1, which selects the last entry.
            levels = [*values.tolist(), NO_ANSWER]
            indices = [self._find_level_index(name, level) for level in levels]
            expected = MISSING_LEVELS if self.marginalizes_missing else ()
            pairs = zip(values, indices, strict=False)
            if unseen := [value for value, code in pairs if code < 0 and value not in expected]:
                warnings.warn(f"The model has not seen {name!r} = {unseen[:5]}.", stacklevel=3)
            codes[name] = np.array(indices, dtype=np.int64)[value_codes]
        return codes
