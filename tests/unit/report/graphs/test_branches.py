import re
from itertools import product
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import stagewise as sw
from stagewise.analysis.stages import build_path_bases_table
from stagewise.disclosure.rounding import round_table
from stagewise.report.graphs.branches import Subtree, get_path_bases
from stagewise.report.graphs.subtrees import build_stage_markers, build_subtree_graph
from stagewise.report.svg import get_pixel_width
from stagewise.report.tables import ReportTables
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model, Node


def build_model(stages):
    """Return a model in which `y` has `stages` over independent parents."""
    levels = {f"x{axis}": tuple(map(str, range(size))) for axis, size in enumerate(stages.shape)}
    nodes = {name: Node((), np.array(0), np.ones((1, len(levels[name])))) for name in levels}
    node = Node(tuple(levels), stages, np.full((stages.max() + 1, 2), 0.5))
    return Model(levels | {"y": ("0", "1")}, nodes | {"y": node})


def list_paths(node, conditions=()):
    if not node.children:
        return [conditions]
    return [
        path
        for child in node.children
        for path in list_paths(child, (*conditions, (child.variable, child.levels)))
    ]


@pytest.mark.parametrize("seed", range(20))
def test_cut_never_drops_a_path_with_more_respondents_than_one_it_keeps(make_wave, seed):
    rng = np.random.default_rng(seed)
    stages = rng.integers(3, size=rng.integers(2, 4, size=4))
    contexts = np.array(list(product(*map(range, stages.shape))))
    counts = rng.lognormal(3, 1.2, len(contexts)).astype(int)
    survey = pd.DataFrame(contexts.repeat(counts, axis=0)).add_prefix("x")
    model, wave = build_model(stages), make_wave(survey.assign(y=survey.index % 2))
    bases = round_table("path_bases", build_path_bases_table(Respondents(wave, 20), model))
    assert (bases["base"] % 10 == 0).all() and bases["base"].min() >= 20
    tables = ReportTables(SimpleNamespace(latest="a"), {"path_bases": bases.assign(wave="a")})
    subtree = Subtree(model, "y", get_path_bases(tables, model, "y"))

    whole_tree, answers = subtree.select_largest_paths(1000), survey.astype(str)
    expected_bases = {
        path: np.all([answers[name].isin(levels) for name, levels in path], axis=0).sum()
        for path in list_paths(whole_tree.root)
    }
    assert sum(expected_bases.values()) == len(survey) and not whole_tree.note
    for max_count in (3, 6):
        tree = subtree.select_largest_paths(max_count)
        kept = [expected_bases.pop(path) for path in list_paths(tree.root)]
        assert tree.is_cut and len(kept) <= max_count and min(kept) > max(expected_bases.values())
        expected_bases |= dict(zip(list_paths(tree.root), kept, strict=True))


@pytest.mark.parametrize("shape", [(2,) * 12, (5, 5, 5, 5), (60, 20)])
def test_drawing_of_a_large_subtree_fits_on_a_page(shape):
    rng = np.random.default_rng(0)
    model = build_model(rng.integers(3, size=shape))
    markers = build_stage_markers({0: 1}, {0: [0.5, 0.5]})
    graph, note = build_subtree_graph(
        Subtree(model, "y", rng.lognormal(0, 3, shape)),
        markers,
        lambda name: f"How would you rate the escalators, lifts and walkways at {name}?",
        {"0": "#000000", "1": "#ffffff"},
    )
    svg = graph.render_inline_svg()
    root = ElementTree.fromstring(svg)
    # The printable area of A4, in pixels and in points.
    assert get_pixel_width(svg) <= 688 and float(root.get("height").removesuffix("pt")) <= 680
    assert min(float(text.get("font-size")) for text in root.iterfind(".//{*}text")) >= 9
    assert "most common paths" in note and "Too small for a figure" in svg


@pytest.mark.parametrize(
    ("minimum_base", "shown_stages", "expected"),
    [(0, None, ["a", "b", "c"]), (20, None, ["a", "c"]), (0, [0, 1], ["a", "b"])],
)
def test_rare_level_or_suppressed_stage_has_no_branch(minimum_base, shown_stages, expected):
    x = np.repeat(["a", "b", "c"], [60, 3, 80])
    model = sw.learn(pd.DataFrame({"x": x, "y": np.arange(len(x)) % 2}), "saturated")
    tree = Subtree(model, "y", np.ones(3), minimum_base, shown_stages).select_largest_paths(9)
    assert [level for child in tree.root.children for level in child.levels] == expected
    assert ("too few respondents" in tree.note) == (len(expected) < 3)


@pytest.mark.parametrize(("sizes", "expected"), [([60, 0, 80], ["a", "c"]), ([0, 0, 0], [])])
def test_path_without_a_published_base_can_be_omitted(sizes, expected):
    x = np.repeat(["a", "b", "c"], [60, 3, 80])
    model = sw.learn(pd.DataFrame({"x": x, "y": np.arange(len(x)) % 2}), "saturated")
    subtree = Subtree(model, "y", np.array(sizes, float), requires_size=True)
    graph, note = build_subtree_graph(subtree, {}, str, {})
    assert re.findall(r">\W*([abc])<", graph.render_inline_svg()) == expected
    assert "too few respondents" in note
