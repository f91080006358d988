"""The positions of the chain event graph, against their definition on the full event tree."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import stagewise as sw
from stagewise.trees.model.staged_tree import Node


def build_coloured_subtree(model, path):
    """Return the stages of the vertex at `path` and of all its descendants, as nested tuples."""
    if len(path) == len(model.variables):
        return ()
    name = model.variables[len(path)]
    stage = model.stage(name, dict(zip(model.variables, path, strict=False)))
    return stage, *(build_coloured_subtree(model, (*path, level)) for level in model.levels[name])


def assert_positions_match_brute_force(model):
    for depth, name in enumerate(model.variables):
        paths = list(product(*(model.levels[earlier] for earlier in model.variables[:depth])))
        subtrees = [build_coloured_subtree(model, path) for path in paths]
        distinct_subtrees = list(dict.fromkeys(subtrees))
        positions = model.get_positions(name)
        assert positions.tolist() == list(map(distinct_subtrees.index, subtrees))
        if depth:
            assert positions.index.tolist() == paths
            assert positions.index.names == list(model.variables[:depth])


@pytest.mark.parametrize(("variable_count", "level_count"), [(7, 2), (5, 3)])
@pytest.mark.parametrize("max_parents", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_positions_of_a_random_tree_match_brute_force(
    variable_count, level_count, max_parents, seed
):
    model = sw.random_tree(variable_count, max_parents, seed, level_count)
    assert_positions_match_brute_force(model)


def test_positions_allow_unsorted_levels_and_parents_and_a_constant_variable():
    levels = {"a": ("z", 1, "No answer"), "b": ("only",), "c": (1, 0), "d": ("y", "n")}
    nodes = {name: Node((), np.array(0), np.ones((1, len(levels[name])))) for name in "abc"}
    nodes["d"] = Node(
        ("c", "a"), np.array([[2, 0, 2], [1, 1, 1]]), np.ones((3, 2)), np.zeros(0), True
    )
    assert_positions_match_brute_force(sw.StagedTree(levels, nodes))


def test_index_of_a_deep_variable_has_only_the_variables_that_positions_depend_on():
    model = sw.random_tree(30, max_parents=2, seed=1)
    # 2 ** 14 vertices are within the limit of 20,000, and 2 ** 15 are not.
    assert model.get_positions("X15").index.nlevels == 14
    assert model.get_positions("X16").index.nlevels < 15

    positions = model.get_positions("X27")
    earlier = positions.index.to_frame().reindex(columns=model.variables[:26], fill_value=1)
    subtrees = pd.Series(build_coloured_subtree(model, tuple(row)) for row in earlier.to_numpy())
    assert positions.tolist() == subtrees.factorize()[0].tolist()
    for name in positions.index.names:
        assert (positions.xs(0, level=name) != positions.xs(1, level=name)).any()


def test_positions_over_the_size_limit_raise_but_later_ones_are_computed():
    model = sw.random_tree(60, max_parents=4, seed=1)
    with pytest.raises(sw.InputError, match="over the limit of 4,194,304"):
        model.get_positions("X1")
    assert model.get_positions("X60").nunique() == model.subtree("X60")["stage"].nunique()


def test_unknown_variable_raises():
    with pytest.raises(sw.InputError, match="X9"):
        sw.random_tree(3, max_parents=2, seed=1).get_positions("X9")
