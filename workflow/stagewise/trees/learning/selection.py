"""Parent selection: the part of a learner that decides which variables a staging may depend on.

Greedy selection by conditional mutual information is that of k-parents staged trees ("Robust
learning", section 3.1). Taking the parents from a learned Bayesian network follows "Highly
efficient structural learning", section 2.4. Adaptive selection is this project's own; see
docs/methods.md.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.limits import MAX_CONTEXTS, MAX_VARIABLES
from stagewise.trees.data.counts import CountCache
from stagewise.trees.learning.constraints import ParentConstraints
from stagewise.trees.learning.greedy_selection import select_greedy_parents
from stagewise.trees.learning.main_effects import add_main_effect_parents
from stagewise.trees.networks import independence
from stagewise.trees.networks.tabu import run_tabu_search

# Maps (cache, lane, allowed masks, required masks, max_parents) to a graph.
NetworkSearch = Callable[[CountCache, int, IntArray, IntArray, int], IntArray]


@dataclass(frozen=True, kw_only=True)
class ParentSelection:
    """Greedy selection of `max_parents` parents. Each subclass is another way to select."""

    max_parents: int = MAX_VARIABLES
    max_contexts: int = MAX_CONTEXTS
    margin: float = 0.0  # see `select_greedy_parents`

    def get_max_parents(self, constraints: ParentConstraints) -> int:
        return min(self.max_parents, constraints.max_parents)

    def takes_all_candidates(self, constraints: ParentConstraints) -> bool:
        return False

    def select_graphs(self, cache: CountCache, constraints: ParentConstraints) -> IntArray:
        """Return the parent masks, with shape (variables, lanes)."""
        masks, _ = self.select_parents(cache, _build_queries(cache, constraints), constraints)
        return masks.reshape(-1, cache.lane_count)

    def select_parents(
        self, cache: CountCache, queries: IntArray, constraints: ParentConstraints
    ) -> tuple[IntArray, FloatArray]:
        """Return each query's parent mask and its greedy score, which is 0 without a search."""
        if self.takes_all_candidates(constraints):
            return queries[:, 1].copy(), np.zeros(len(queries))
        limits = self.get_max_parents(constraints), self.max_contexts
        return select_greedy_parents(cache, queries, constraints.required, *limits, self.margin)


class FullSelection(ParentSelection):
    """Every allowed parent. Under a binding `max_parents`, selection is greedy instead."""

    def takes_all_candidates(self, constraints: ParentConstraints) -> bool:
        return bool(np.bitwise_count(constraints.allowed).max() <= constraints.max_parents)


@dataclass(frozen=True, kw_only=True)
class AdaptiveSelection(ParentSelection):
    """Forward selection with a significance margin, followed by a test of main effects."""

    max_parents: int = 8
    max_contexts: int = 512
    margin: float = 3.0

    def select_graphs(self, cache: CountCache, constraints: ParentConstraints) -> IntArray:
        graphs = super().select_graphs(cache, constraints)
        queries, max_parents = _build_queries(cache, constraints), self.get_max_parents(constraints)
        add_main_effect_parents(cache, queries, graphs.reshape(-1), max_parents, self.max_contexts)
        return graphs


@dataclass(frozen=True)
class NetworkSelection(ParentSelection):
    """The parents in a Bayesian network that `search` learns. It needs no variable order."""

    search: NetworkSearch

    def select_graphs(self, cache: CountCache, constraints: ParentConstraints) -> IntArray:
        limits = constraints.allowed, constraints.required, constraints.max_parents
        graphs = [self.search(cache, lane, *limits) for lane in range(cache.lane_count)]
        return np.column_stack(graphs)


def run_pc_stable(
    cache: CountCache, lane: int, allowed: IntArray, required: IntArray, max_parents: int
) -> IntArray:
    """Learn the PC-stable skeleton, orient it, and trim each family to the limits."""
    skeleton = independence.learn_pc_skeleton(cache, lane, allowed, *_get_test_settings(allowed))
    graph = independence.orient_skeleton(*skeleton, allowed, required)
    independence.trim_parents(cache, lane, graph, required, max_parents)
    return graph


def run_mmhc(
    cache: CountCache, lane: int, allowed: IntArray, required: IntArray, max_parents: int
) -> IntArray:
    """Run max-min hill climbing: a tabu search among the max-min parents and children."""
    test_settings = _get_test_settings(allowed)
    neighbours = independence.find_max_min_neighbours(cache, lane, allowed, *test_settings)
    return run_tabu_search(cache, lane, allowed & neighbours, required, max_parents)


def _get_test_settings(allowed: IntArray) -> tuple[FloatArray, int]:
    """Return the G-test's critical values, and the maximum size of a conditioning set.

    That size is unlimited up to 16 variables. Beyond that there would be too many sets.
    """
    return independence.compute_critical_values(), len(allowed) if len(allowed) <= 16 else 3


def _build_queries(cache: CountCache, constraints: ParentConstraints) -> IntArray:
    """Return a query for every variable in every lane, with the lane varying fastest."""
    children, lanes = np.indices((len(cache.cardinalities), cache.lane_count)).reshape(2, -1)
    return np.column_stack([children, constraints.allowed[children], lanes])
