"""The fitted staged tree ("Robust learning", sections 2.3 and 2.4).

Each variable's staging is stored over its parents only, so the full event tree is never built.

The tree has the same distribution as the Bayesian network on its ALDAG, so a query is a tensor
contraction of that network's conditional probability tables (section 4.1 of the paper).
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import log, nan

import numpy as np
import opt_einsum
import pandas as pd
from numpy.typing import NDArray

from stagewise.arguments import validate_arguments
from stagewise.arrays import BoolArray, FloatArray, IntArray, Level, compute_cell_indices
from stagewise.errors import InputError
from stagewise.schemas.columns import EDGE_LABELS
from stagewise.trees.model.distribution import MAX_OPERATIONS, Evidence, normalize_joint
from stagewise.trees.model.empirical import EmpiricalDistribution
from stagewise.trees.model.prediction import Completions, Predictor

_MAX_INTERMEDIATE_CELLS = 2**26
_MONTE_CARLO_SAMPLE_SIZE = 1_000_000


@dataclass(frozen=True, eq=False)
class Node:
    """One variable's staging and conditional distributions.

    Attributes
    ----------
    parents : tuple of str
        The earlier variables that the staging depends on.
    stages : array with one axis per parent
        The stage index of each context.
    probabilities : array of shape (stages, levels)
        The variable's distribution in each stage.
    stage_sizes : array of shape (stages,)
        The effective sample size of each stage. Empty if the model was not fitted to data.
    has_unobserved_stage : bool
        Whether the last stage consists of the contexts without observations.
    empty_contexts : array of int
        The flat indices into `stages` of the contexts without observations.
    """

    parents: tuple[str, ...]
    stages: IntArray
    probabilities: FloatArray
    stage_sizes: FloatArray = field(default_factory=lambda: np.zeros(0))
    has_unobserved_stage: bool = False
    empty_contexts: IntArray = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    @cached_property
    def is_empty(self) -> BoolArray:
        """The mask of the contexts without observations, with the shape of `stages`."""
        is_empty = self.has_unobserved_stage & (self.stages.ravel() == len(self.probabilities) - 1)
        is_empty[self.empty_contexts] = True
        return np.reshape(is_empty, self.stages.shape)

    @cached_property
    def table(self) -> FloatArray:
        """The conditional probability table: an axis per parent, then one for the variable."""
        return self.probabilities[self.stages]

    def get_stages(self, codes: Mapping[str, IntArray], shape: int | Sequence[int]) -> IntArray:
        """Return the stages of the contexts in `codes`, broadcast to `shape`."""
        return np.broadcast_to(self.stages[tuple(codes[parent] for parent in self.parents)], shape)


def drop_unused_parents[T](
    parents: Sequence[T], stages: IntArray
) -> tuple[tuple[T, ...], IntArray]:
    """Return `parents` and `stages` without each parent, and its axis, that changes no stage."""
    is_used = [np.ptp(stages, axis=axis).any() for axis in range(stages.ndim)]
    index = tuple(slice(None) if is_kept else 0 for is_kept in is_used)
    return tuple(compress(parents, is_used)), np.array(stages[index])


@dataclass(eq=False, repr=False)
class Model(Predictor):
    """A staged tree with its probabilities.

    Attributes
    ----------
    levels : dict of str to tuple
        The levels of each variable, in the tree's order.
    nodes : dict of str to Node
        The staging of each variable, in the same order.
    loglik : float
        The log-likelihood of the training data. NaN if the model was not fitted to data.
    effective_size : float
        The effective sample size of the training data, or NaN likewise.
    max_loglik : float
        What `loglik` would be with the same stages and no smoothing. NaN if it is not known.
    marginalizes_missing : bool
        Whether a missing value is summed out, as in a model from EM, instead of being a level.
    """

    levels: dict[str, tuple[Level, ...]]
    nodes: dict[str, Node]
    loglik: float = nan
    effective_size: float = nan
    max_loglik: float = nan
    marginalizes_missing: bool = False
    _marginal_cache: dict[tuple[str, ...], FloatArray] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<staged tree: {len(self.nodes)} variables, {self.n_parameters} parameters>"

    @property
    def n_parameters(self) -> int:
        """The number of free parameters.

        Returns
        -------
        int
            The sum over the variables of stages * (levels - 1).

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).n_parameters
        6
        """
        shapes = (node.probabilities.shape for node in self.nodes.values())
        return sum(stage_count * (level_count - 1) for stage_count, level_count in shapes)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion on the training data. Lower is better.

        Returns
        -------
        float
            ``-2 * loglik + n_parameters * log(N)``, where N is the effective sample size. NaN if
            the model was not fitted to data.

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models", section 3.1.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> model = sw.learn(pd.DataFrame({"coin": ["heads", "tails"] * 50}))
        >>> round(model.bic, 2)  # 200 log 2 + log 100
        143.23
        """
        return -2 * self.loglik + self.n_parameters * log(self.effective_size)

    @property
    def aic(self) -> float:
        """Akaike's information criterion on the training data. Lower is better.

        Returns
        -------
        float
            ``-2 * loglik + 2 * n_parameters``. NaN if the model was not fitted to data.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> model = sw.learn(pd.DataFrame({"coin": ["heads", "tails"] * 50}))
        >>> round(model.aic, 2)  # 200 log 2 + 2
        140.63
        """
        return -2 * self.loglik + 2 * self.n_parameters

    @property
    def dag(self) -> dict[str, list[str]]:
        """The minimal DAG: the smallest Bayesian network in this order that contains the model.

        Returns
        -------
        dict of str to list of str
            The parents of each variable.

        References
        ----------
        Leonelli and Varando, "Highly efficient structural learning of sparse staged trees", section
        2.3.

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).dag
        {'X1': [], 'X2': ['X1'], 'X3': ['X1', 'X2']}
        """
        return {name: list(node.parents) for name, node in self.nodes.items()}

    @validate_arguments
    def stage(self, variable: str, context: Mapping[str, Level]) -> int:
        """Look up the stage of a context.

        Parameters
        ----------
        variable : str
            The variable whose staging is used.
        context : mapping of str to level
            A level for each parent of `variable`. Other variables do not affect the result.

        Returns
        -------
        int
            The stage index, from 0. In an unsmoothed model, -1 is the stage of the contexts
            without observations.

        Raises
        ------
        InputError
            If a variable or level is unknown, or `context` omits a parent.

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models", section 2.3.

        Examples
        --------
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> model.stage("X3", {"X1": 1, "X2": 0})
        0
        """
        node = self.nodes[self.check_variable(variable)]
        indices = {name: self.get_level_index(name, level) for name, level in context.items()}
        if omitted := [parent for parent in node.parents if parent not in indices]:
            raise InputError(f"The stage of {variable!r} depends on {omitted}. Give their levels.")
        stage = int(node.stages[tuple(indices[parent] for parent in node.parents)])
        return -1 if node.has_unobserved_stage and stage == len(node.probabilities) - 1 else stage

    def aldag(self) -> pd.DataFrame:
        """List the edges of the asymmetry-labelled DAG (ALDAG).

        Returns
        -------
        pandas.DataFrame
            One row per edge, with the columns ``parent``, ``child`` and ``label``. With the other
            parents fixed, the levels of the parent

            - ``symmetric``: always lead to different stages;
            - ``context``: all lead to one stage, in some context;
            - ``partial``: partly share a stage, in some context;
            - ``context/partial``: do both;
            - ``local``: lead to different stages, which recur at other levels in other contexts.

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models", section 2.4, which takes the
        ALDAG from Varando et al. (2021).

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).aldag()
          parent child      label
        0     X1    X2  symmetric
        1     X1    X3    context
        2     X2    X3  symmetric
        """
        from stagewise.trees.model.aldag import NO_EDGE, label_edges

        edges = []
        for child, node in self.nodes.items():
            stagings = np.ascontiguousarray(node.stages, dtype=np.int64).reshape(1, -1)
            labels = label_edges(stagings, np.array(node.stages.shape, dtype=np.int64))[0]
            for parent, label in zip(node.parents, labels, strict=True):
                if label != NO_EDGE:
                    edges.append((parent, child, EDGE_LABELS[label]))
        table = pd.DataFrame(edges, columns=["parent", "child", "label"], dtype=object)
        return table.infer_objects()

    @validate_arguments
    def subtree(self, variable: str) -> pd.DataFrame:
        """Tabulate a variable's dependence subtree: its staging over its parents only.

        Parameters
        ----------
        variable : str
            The variable whose staging is returned.

        Returns
        -------
        pandas.DataFrame
            One row per context, indexed by the parents' levels. The column ``stage`` is followed
            by the probability of each level of `variable`.

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models", section 2.4.

        Examples
        --------
        >>> import stagewise as sw
        >>> model = sw.random_tree(3, max_parents=2, seed=21)
        >>> model.subtree("X3").round(2).reset_index()
           X1  X2  stage     0     1
        0   0   0      0  0.82  0.18
        1   0   1      1  0.21  0.79
        2   1   0      0  0.82  0.18
        3   1   1      2  0.34  0.66
        """
        node = self.nodes[self.check_variable(variable)]
        stages = node.stages.ravel()
        table = pd.DataFrame(node.probabilities[stages], columns=list(self.levels[variable]))
        table.insert(0, "stage", stages, allow_duplicates=True)
        if node.parents:
            levels = [list(self.levels[parent]) for parent in node.parents]
            table.index = pd.MultiIndex.from_product(levels, names=node.parents)
        return table

    @validate_arguments
    def sample(self, n: int, seed: int | None = None) -> pd.DataFrame:
        """Draw independent rows from the model, by ancestral sampling.

        Parameters
        ----------
        n : int
            The number of rows.
        seed : int, optional
            The random seed. By default, each call gives different rows.

        Returns
        -------
        pandas.DataFrame
            One categorical column per variable.

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).sample(3, seed=1)
          X1 X2 X3
        0  1  1  1
        1  1  0  0
        2  0  0  0
        """
        codes = self._sample_codes(n, seed)
        columns = {
            name: pd.Categorical.from_codes(codes[name], dtype=pd.CategoricalDtype(list(levels)))
            for name, levels in self.levels.items()
        }
        return pd.DataFrame(columns)

    def get_parents(self, variable: str) -> tuple[str, ...]:
        return self.nodes[variable].parents

    def compute_conditionals(
        self, variable: str, codes: Mapping[str, IntArray], row_count: int
    ) -> FloatArray:
        node = self.nodes[variable]
        return node.probabilities[node.get_stages(codes, row_count)]

    def list_ancestors(self, names: Iterable[str]) -> list[str]:
        """Return `names` and their ancestors, in the model's order."""
        relevant = set(names)
        for name, node in reversed(self.nodes.items()):
            if name in relevant:
                relevant.update(node.parents)
        return [name for name in self.nodes if name in relevant]

    def intervene(self, levels: Mapping[str, int]) -> Model:
        from stagewise.trees.model.interventions import truncate_model

        return truncate_model(self, levels)

    def check_positivity(self, levels: Mapping[str, int], target: str, evidence: Evidence) -> None:
        from stagewise.trees.model.interventions import check_positivity

        check_positivity(self, levels, target, evidence)

    def complete_rows(self, codes: Mapping[str, IntArray], max_completions: int) -> Completions:
        from stagewise.trees.model.completion import complete_rows

        return complete_rows(self, codes, max_completions)

    def compute_marginal(
        self, names: list[str], evidence: Evidence, max_operations: float = MAX_OPERATIONS
    ) -> FloatArray:
        if evidence or len(names) > 2:
            return self._contract_tables(names, evidence, max_operations)
        # One-way and two-way marginals without evidence are requested repeatedly.
        if tuple(names) not in self._marginal_cache:
            self._marginal_cache[tuple(names)] = self._contract_tables(names, {}, max_operations)
        return self._marginal_cache[tuple(names)].copy()

    def _contract_tables(
        self, names: list[str], evidence: Evidence, max_operations: float
    ) -> FloatArray:
        """Run variable elimination, or use a Monte Carlo sample if that would cost too much."""
        # Only `names`, the evidence and their ancestors are relevant: all other tables sum to 1.
        symbols = {name: opt_einsum.get_symbol(index) for index, name in enumerate(self.nodes)}
        subscripts, tables = [symbols[name] for name in evidence], list(evidence.values())
        for name in reversed(self.list_ancestors([*names, *evidence])):
            subscripts.append("".join(symbols[axis] for axis in (*self.nodes[name].parents, name)))
            tables.append(self.nodes[name].table)
        equation = ",".join(subscripts) + "->" + "".join(symbols[name] for name in names)
        path, cost = opt_einsum.contract_path(equation, *tables, optimize="greedy")
        if cost.opt_cost > max_operations or cost.largest_intermediate > _MAX_INTERMEDIATE_CELLS:
            return self._monte_carlo_sample.compute_marginal(names, evidence)
        joint = opt_einsum.contract(equation, *tables, optimize=path)
        return normalize_joint(np.asarray(joint, dtype=np.float64), evidence)

    @cached_property
    def _monte_carlo_sample(self) -> EmpiricalDistribution:
        codes = self._sample_codes(_MONTE_CARLO_SAMPLE_SIZE, seed=0)
        return EmpiricalDistribution(self.levels, codes, np.ones(_MONTE_CARLO_SAMPLE_SIZE))

    def _sample_codes(self, row_count: int, seed: int | None) -> dict[str, NDArray[np.int8]]:
        """Draw `row_count` level indices per variable, by ancestral sampling."""
        rng = np.random.default_rng(seed)
        codes: dict[str, NDArray[np.int8]] = {}
        for name, node in self.nodes.items():
            parent_codes = (codes[parent] for parent in node.parents)
            contexts = compute_cell_indices(parent_codes, node.stages.shape, row_count)
            uniform = rng.random(row_count)
            codes[name] = np.zeros(row_count, dtype=np.int8)
            for threshold in node.probabilities[node.stages.ravel()].cumsum(axis=1).T[:-1]:
                codes[name] += uniform >= threshold[contexts]
        return codes
