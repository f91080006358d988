"""Marginal and conditional queries, shared by models, ensembles and empirical distributions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import pandas as pd

from stagewise.arguments import validate_arguments
from stagewise.arrays import FloatArray, Level
from stagewise.errors import InputError
from stagewise.trees.data.dataset import require_variable

# Per variable, a factor of shape (levels,) that multiplies the joint distribution.
Evidence = dict[str, FloatArray]
# Per variable and level, a share or a likelihood.
LevelWeights = Mapping[str, Mapping[Any, float]]

# The code of an absent value, or of a level that the distribution does not have.
UNKNOWN = -1
NO_SUPPORT = "No supporting data"
# The limit for one exact query. Above it, a seeded Monte Carlo sample replaces the model.
MAX_OPERATIONS = 2e9


class NoSupportError(InputError):
    """The evidence has probability zero."""


class Distribution(ABC):
    """A joint distribution over categorical variables.

    Attributes
    ----------
    levels : dict of str to tuple
        The levels of each variable.
    """

    levels: dict[str, tuple[Level, ...]]

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables, in the model's order.

        Returns
        -------
        tuple of str

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).variables
        ('X1', 'X2', 'X3')
        """
        return tuple(self.levels)

    @abstractmethod
    def compute_marginal(
        self, names: list[str], evidence: Evidence, max_operations: float = MAX_OPERATIONS
    ) -> FloatArray:
        """Return the joint distribution of `names` given `evidence`, with one axis per name."""

    @validate_arguments
    def marginal(self, *names: str) -> FloatArray:
        """Compute the joint distribution of some variables.

        Parameters
        ----------
        *names : str
            Distinct variable names.

        Returns
        -------
        numpy.ndarray
            Probabilities that sum to 1, with one axis per name, indexed as in `levels`.

        Examples
        --------
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> model.marginal("X1", "X3").round(2)
        array([[0.14, 0.06],
               [0.55, 0.25]])
        """
        return self.compute_marginal([self.check_variable(name) for name in names], {})

    @validate_arguments
    def query(
        self,
        target: str,
        given: Mapping[str, Level] | None = None,
        shares: LevelWeights | None = None,
        likelihood: LevelWeights | None = None,
        do: Mapping[str, Level] | None = None,
    ) -> "pd.Series[float]":  # noqa: UP037 (unquoted, it makes inspect.signature fail)
        """Compute the distribution of one variable given evidence, or under an intervention.

        Parameters
        ----------
        target : str
            The variable whose distribution is returned.
        given : mapping of str to level, optional
            Hard evidence: the observed level of each variable.
        shares : mapping of str to mapping of level to float, optional
            Soft evidence (Jeffrey's rule): the shares that each variable's levels must have. They
            must sum to 1. A variable with `shares` can have no other evidence.
        likelihood : mapping of str to mapping of level to float, optional
            Virtual evidence (Pearl): a non-negative weight that multiplies each level's
            probability.
        do : mapping of str to level, optional
            An intervention, which sets each variable to a level. Any evidence applies after it.
            The result is a causal effect only if the order is causal and no confounder is omitted.

        Returns
        -------
        pandas.Series
            Probabilities, indexed by the levels of `target`.

        Raises
        ------
        InputError
            If a variable or level is unknown, or the evidence is invalid or has probability zero.
            Also if `do` reaches a context for which an unsmoothed model has no estimate.

        Warns
        -----
        UserWarning
            If positivity fails: `do` reaches contexts without supporting observations with a
            probability of 0.005 or more, and the model backs off to other contexts there.

        Notes
        -----
        A level that `shares` or `likelihood` omits gets weight zero, except that "No answer" and
        "No data" keep their share. An ensemble answers from a seeded Monte Carlo sample, as does
        a model if the exact sum would take more than 2e9 operations.

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models", section 4.1 (what-if
        analysis).

        Examples
        --------
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> model.query("X3", given={"X1": 0}).round(2).to_dict()
        {0: 0.71, 1: 0.29}
        >>> model.query("X3", shares={"X1": {0: 0.3, 1: 0.7}}).round(2).to_dict()
        {0: 0.69, 1: 0.31}
        >>> model.query("X3", do={"X2": 1}).round(2).to_dict()
        {0: 0.31, 1: 0.69}
        """
        self.check_variable(target)
        levels = {name: self.get_level_index(name, level) for name, level in (do or {}).items()}
        if conflicts := levels.keys() & {*(given or {}), *(shares or {}), *(likelihood or {})}:
            raise InputError(f"{list(conflicts)} have `do` and evidence too. Keep one of them.")
        distribution = self.intervene(levels) if levels else self
        evidence = distribution.build_evidence(given, shares, likelihood)
        probabilities = distribution.compute_marginal([target], evidence)
        if levels:
            self.check_positivity(levels, target, evidence)
        return pd.Series(probabilities, index=pd.Index(self.levels[target], name=target))

    def intervene(self, levels: Mapping[str, int]) -> Distribution:
        """Return the distribution in which each variable is set to the level with that index."""
        raise InputError("`do` needs a model or an ensemble.")

    def check_positivity(  # noqa: B027 (only a fitted model knows its empty contexts)
        self, levels: Mapping[str, int], target: str, evidence: Evidence
    ) -> None:
        """Warn, or raise `NoSupportError`, if the data do not support an intervention's result."""

    def build_evidence(
        self,
        given: Mapping[str, Level] | None = None,
        shares: LevelWeights | None = None,
        likelihood: LevelWeights | None = None,
    ) -> Evidence:
        """Convert the evidence arguments of `query` to one factor per variable."""
        from stagewise.trees.model.evidence import combine_evidence

        return combine_evidence(self, given or {}, shares or {}, likelihood or {})

    def check_variable(self, variable: str) -> str:
        """Return `variable`, or raise `InputError` if it is unknown."""
        return require_variable(variable, self.levels)

    def get_level_index(self, variable: str, level: Level) -> int:
        """Return the index of `level` in `levels[variable]`, or raise `InputError`."""
        index = self._find_level_index(self.check_variable(variable), level)
        if index == UNKNOWN:
            levels = list(self.levels[variable])
            raise InputError(f"{variable!r} has no level {level!r}. Use one of {levels}.")
        return index

    def _find_level_index(self, variable: str, level: Level) -> int:
        """Match `level` by value, then by its string form. Return `UNKNOWN` if neither matches."""
        levels = self.levels[variable]
        if level in levels:
            return levels.index(level)
        level_strings = list(map(str, levels))
        return level_strings.index(str(level)) if str(level) in level_strings else UNKNOWN


def normalize_joint(joint: FloatArray, evidence: Evidence) -> FloatArray:
    """Scale `joint` to sum to 1, or raise `NoSupportError`, which names the `evidence`."""
    if not joint.sum() > 0:
        raise NoSupportError(f"{NO_SUPPORT}: the evidence on {list(evidence)} has probability 0.")
    return joint / float(joint.sum())
