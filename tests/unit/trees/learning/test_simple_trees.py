"""Every model of `simple_bhc` is simple: each of its stages is one position."""

import pytest
from support.learning import sample_random_tree

import stagewise as sw


def count_stages(model):
    return [len(node.probabilities) for node in model.nodes.values()]


@pytest.mark.parametrize(
    ("variable_count", "row_count", "options"),
    [
        (5, 150, {}),
        (5, 150, {"smoothing": 0}),
        (6, 5000, {"max_parents": 2}),
        (6, 5000, {"forbidden": [("X2", "X5"), ("X3", "X4")]}),
        (30, 5000, {}),
    ],
)
def test_stages_of_the_model_and_the_consensus_are_positions(variable_count, row_count, options):
    table = sample_random_tree(3, variable_count, row_count, level_count=2)
    consensus = sw.bootstrap(table, "simple_bhc", replicates=8, **options).consensus
    for model in (sw.learn(table, "simple_bhc", **options), consensus):
        assert max(count_stages(model)) > 1
        assert [model.get_positions(name).nunique() for name in table] == count_stages(model)
