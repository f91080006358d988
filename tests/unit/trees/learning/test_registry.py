"""The registered names, and the behaviour that is specific to one learner."""

import pytest
from support.learning import sample_independent_variables, sample_random_tree

import stagewise as sw
from stagewise.learner_names import STUDY_LEARNERS, parse_parent_limit
from stagewise.trees.learning.registry import LEARNERS


def test_study_can_name_every_learner_that_searches_for_structure():
    assert set(LEARNERS) == {*STUDY_LEARNERS, "saturated", "dag"}


def test_parent_limit_is_parsed_from_k1_to_k99_only():
    names = ["k1", "k99", "k0", "k01", "k100", "k", "kmeans"]
    assert [parse_parent_limit(name) for name in names] == [1, 99, *[None] * 5]


def test_bhc_dag_respects_max_parents():
    table = sample_random_tree(1, variable_count=7, row_count=5000, level_count=3)
    assert max(map(len, sw.learn(table, "bhc_dag").dag.values())) > 1
    assert max(map(len, sw.learn(table, "bhc_dag", max_parents=1).dag.values())) == 1


@pytest.mark.parametrize("learner", ["tabu", "pc", "mmhc"])
def test_network_consensus_has_a_required_edge(learner):
    table = sample_independent_variables(500, variable_count=3, level_count=2)
    fit = sw.bootstrap(table, learner, replicates=8, required=[("q2", "q0")])
    assert "q2" in fit.consensus.dag["q0"]


@pytest.mark.parametrize("learner", ["dag", "tabu"])
def test_given_network_is_the_minimal_dag_of_its_staged_tree(learner):
    dag = {"X1": [], "X2": [], "X3": ["X1", "X2"], "X4": ["X3"], "X5": ["X1", "X4"]}
    model = sw.learn(sample_random_tree(1), learner, dag=dag)
    assert model.dag == dag
    assert set(model.aldag()["label"]) == {"symmetric"}
