"""The drawings that a model offers through the Python API."""

import re
from itertools import pairwise, product
from xml.etree import ElementTree

import pandas as pd
import pygraphviz
import pytest

import stagewise as sw
from stagewise.errors import InputError


def list_svg_texts(svg):
    return [text.text.strip() for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.fixture(scope="module")
def model():
    """The outcome depends on `late` only if `wet` is 1, so that edge is context-specific."""
    rows = [
        (wet, late, answer, count if answer == "<no>" else 1000 - count)
        for (wet, late), count in zip(product([0, 1], repeat=2), [200, 200, 500, 900], strict=True)
        for answer in ("<no>", "yes")
    ]
    table = pd.DataFrame(rows, columns=["wet", "late", "a & b", "n"])
    return sw.learn(table, "bhc", count="n", smoothing=0)


def test_notebook_representation_is_the_labelled_graph(model):
    texts = list_svg_texts(model._repr_svg_())
    assert {"wet", "late", "a & b"} <= set(texts)
    assert any(text.startswith("context") for text in texts)


def test_subtree_shows_the_probabilities_of_each_stage(model):
    texts = list_svg_texts(model.draw("a & b"))
    # The fixture's counts per thousand.
    assert sorted(text for text in texts if "%" in text) == ["20% / 80%", "50% / 50%", "90% / 10%"]
    assert "<no>" in texts


def test_subtree_of_a_variable_without_parents_is_one_leaf(model):
    assert [text for text in list_svg_texts(model.draw("wet")) if "%" in text] == ["50% / 50%"]


def test_full_tree_has_one_vertex_per_situation(model):
    vertex_count, edge_count, heading_count = 1 + 2 + 4, 2 + 4, 3
    texts = list_svg_texts(model.draw_tree())
    assert len(texts) == vertex_count + edge_count + heading_count
    assert texts.count("3") == 1


def test_tree_over_the_size_limit_raises_but_its_graph_and_subtree_are_drawn():
    model = sw.random_tree(12, 3, seed=1)
    with pytest.raises(InputError, match=f"{2**11:,} vertices"):
        model.draw_tree()
    assert "X12" in list_svg_texts(model.draw())
    assert any("%" in text for text in list_svg_texts(model.draw("X12")))


def test_ceg_labels_each_edge_with_its_levels_and_their_probabilities(model):
    texts = list_svg_texts(model.draw_ceg())
    # The fixture's counts per thousand. Both levels of `late` lead to one position if `wet` is 0.
    pairs = [pair for pair in pairwise(texts) if pair[0] in ("<no>", "yes")]
    assert pairs == [
        *[("<no>", "20%"), ("yes", "80%"), ("<no>", "50%"), ("yes", "50%")],
        *[("<no>", "90%"), ("yes", "10%")],
    ]
    assert {"wet", "late", "a & b"} <= set(texts)


@pytest.mark.parametrize("seed", range(4))
def test_each_path_of_the_ceg_visits_the_stages_of_its_contexts(seed):
    model = sw.random_tree(4, 2, seed, levels=3)
    graph = pygraphviz.AGraph(string=model.draw_ceg()._dot_source)

    def list_words(node):
        return re.sub("<.*?>", " ", node.attr["label"]).split()

    visited = set()
    for path in product(range(3), repeat=4):
        vertex, context = graph.get_node("p0_0"), dict(zip(model.variables, path, strict=True))
        for name, level in context.items():
            assert list_words(vertex) == [str(model.stage(name, context) + 1)]
            [label] = [node for node in graph.successors(vertex) if str(level) in list_words(node)]
            [vertex] = graph.successors(label)
            visited.add(vertex)
        assert graph.out_degree(vertex) == 0
    assert len(visited) == sum(model.get_positions(name).nunique() for name in model.variables)


def test_unobserved_stage_has_no_number_and_no_probabilities():
    rows = [("a", "u", "n", 10), ("a", "u", "y", 90), ("a", "v", "n", 100), ("b", "u", "y", 200)]
    table = pd.DataFrame(rows, columns=["x", "z", "y", "count"])
    model = sw.learn(table, "saturated", count="count", smoothing=0)
    tree_texts, ceg_texts = list_svg_texts(model.draw_tree()), list_svg_texts(model.draw_ceg())
    for texts in (tree_texts, ceg_texts):
        assert "unobserved" in texts and "3" in texts and "4" not in texts
    # Two probabilities for the root, for each of 2 stages of z, and for each of 3 stages of y.
    assert sum("%" in text for text in ceg_texts) == 2 * (1 + 2 + 3)


def test_ceg_of_thirty_variables_is_drawn_if_it_has_few_positions():
    assert "X30" in list_svg_texts(sw.random_tree(30, 1, seed=3).draw_ceg())


@pytest.mark.parametrize(("variable_count", "max_parents"), [(30, 3), (60, 4)])
def test_ceg_over_the_size_limit_raises(variable_count, max_parents):
    with pytest.raises(InputError, match=r"too large to draw.*get_positions"):
        sw.random_tree(variable_count, max_parents, seed=1).draw_ceg()
