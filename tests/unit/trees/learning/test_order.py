from itertools import chain, combinations, permutations

import numpy as np
import pytest
from support.learning import sample_random_tree

import stagewise as sw
from stagewise.trees.learning.order_search import compute_kemeny_order


def compute_bic(table, learner, order):
    return sw.learn(table, learner, order=list(order), smoothing=0).bic


def assert_order_is_optimal(table, learner, order, candidates):
    min_bic = min(compute_bic(table, learner, candidate) for candidate in candidates)
    assert compute_bic(table, learner, order) == pytest.approx(min_bic, abs=1e-6)


@pytest.mark.parametrize("learner", ["bhc", "k1", "k2", "hc", "hclust"])
@pytest.mark.parametrize("seed", range(2))
def test_exact_search_matches_brute_force(learner, seed):
    table = sample_random_tree(seed, variable_count=4, row_count=1500).iloc[:, ::-1]
    assert_order_is_optimal(table, learner, sw.best_order(table, learner), permutations(table))


def test_order_is_optimal_given_the_last_variable():
    table = sample_random_tree(3, row_count=1500)
    order = sw.best_order(table, "bhc", last="X1")
    assert order[-1] == "X1"
    assert_order_is_optimal(table, "bhc", order, (o for o in permutations(table) if o[-1] == "X1"))


def test_groups_are_ordered_within_and_then_between():
    table = sample_random_tree(4, variable_count=6, row_count=2000)
    groups = [["X6", "X1", "X3"], ["X5", "X2"], ["X4"]]
    order = sw.best_order(table, "bhc", groups)
    blocks = [[name for name in order if name in group] for group in groups]
    for block in blocks:
        assert_order_is_optimal(table, "bhc", block, permutations(block))
    candidates = [list(chain(*permutation)) for permutation in permutations(blocks)]
    assert order in candidates
    assert_order_is_optimal(table, "bhc", order, candidates)


@pytest.mark.parametrize("seed", range(5))
def test_kemeny_order_matches_brute_force(seed):
    upper = np.triu(np.random.default_rng(seed).random((6, 6)), 1)
    votes = upper + np.tril(1 - upper.T, -1)

    def sum_votes(order):
        return sum(votes[pair] for pair in combinations(order, 2))

    expected = max(map(sum_votes, permutations(range(6))))
    assert sum_votes(compute_kemeny_order(votes)) == pytest.approx(expected)


def test_precedence_shares_of_each_pair_sum_to_one():
    table = sample_random_tree(1)
    shares = sw.precedence(table, "k2", last="X2", replicates=16)
    assert list(shares) == sw.best_order(table, "k2", last="X2", replicates=16)
    assert (shares + shares.T).to_numpy() == pytest.approx(1 - np.eye(5))
    assert (shares["X2"].drop("X2") == 1).all()


def test_local_search_achieves_three_quarters_of_the_exact_gain(monkeypatch):
    table = sample_random_tree(2, variable_count=9, row_count=4000, level_count=2).iloc[:, ::-1]
    exact_bic = compute_bic(table, "k2", sw.best_order(table, "k2"))
    monkeypatch.setattr("stagewise.trees.learning.order.MAX_EXACT_ITEMS", 2)
    local_bic = compute_bic(table, "k2", sw.best_order(table, "k2"))
    exact_gain = compute_bic(table, "k2", table.columns) - exact_bic
    assert exact_bic - 1e-6 <= local_bic < exact_bic + 0.25 * exact_gain


@pytest.mark.parametrize("learner", ["adaptive", "k2", "tabu", "bhc_dag"])
def test_order_beyond_the_exact_limit_is_a_permutation(learner):
    table = sample_random_tree(1, variable_count=24, row_count=500, level_count=2)
    assert sorted(sw.best_order(table, learner, replicates=4)) == sorted(table)
