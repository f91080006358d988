import doctest
import inspect
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pyarrow as pa
import pytest

import stagewise as sw

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"id": range(100)}, {}, "'id' has 100 different values"),
        ({"a": [1, 2], "w": [1, -1]}, {"weight": "w"}, "'w' holds -1 in row 1"),
        ({"a": [1, 2], "w": [1, None]}, {"weight": "w"}, "'w' holds nan in row 1"),
        ({"a": [1, 2], "n": [1, 0.5]}, {"count": "n"}, "not a whole number"),
        ({"a": [1, 2]}, {"weight": "w"}, "no column 'w'"),
        ({"a": [1, 2]}, {"learner": "k0"}, "no learner 'k0'"),
        ({"a": []}, {}, "no rows"),
        ({"a": [1], "b": [1]}, {"dag": [("a", "b")]}, "maps each variable to its parents"),
        ({"a": [1], "b": [1]}, {"dag": {"a": ["b"], "b": ["a"]}}, "cycle"),
        ({"a": [1], "b": [1]}, {"dag": {"a": ["b"]}, "order": ["a", "b"]}, "before one of its"),
    ],
)
def test_error_message_identifies_the_invalid_input(columns, options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.learn(pd.DataFrame(columns), **options)


class ArrowStream:
    """A table of an unknown library, with nothing but the Arrow PyCapsule interface."""

    def __init__(self, frame):
        self._table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()

    def __arrow_c_stream__(self, requested_schema=None):
        return self._table.__arrow_c_stream__(requested_schema)


def test_every_function_accepts_a_table_with_the_arrow_interface():
    table = sw.random_tree(3, 2, seed=1).sample(300, seed=1).astype("str").assign(w=[1, 2] * 150)
    table.loc[::7, "X2"] = None
    model, stream = sw.learn(table, weight="w"), ArrowStream(table)
    assert sw.learn(stream, weight="w").get_summary().equals(model.get_summary())
    assert sw.best_order(stream, weight="w") == sw.best_order(table, weight="w")
    assert model.score(table=stream) == model.score(table)
    assert model.predict_proba(stream, "X3").equals(model.predict_proba(table, "X3"))
    assert model.impute(stream).equals(model.impute(table))
    classifier = sw.StagedTreeClassifier(replicates=0).fit(stream, table["X3"])
    assert classifier.feature_names_in_.tolist() == list(table)


def test_unseen_level_warns_and_has_a_finite_score():
    model = sw.learn(pd.DataFrame({"a": ["x", "y"] * 50, "b": ["u"] * 100}))
    with pytest.warns(UserWarning, match="has not seen 'a'"):
        assert np.isfinite(model.score(pd.DataFrame({"a": ["z"], "b": ["u"]})))


def test_bif_with_special_characters_loads_in_pyagrum(tmp_path):
    labels = ['<5 & "x"', "Κρήτη", "Ήπειρος", "$5-$10", "table", "1", "No answer"]
    model = sw.learn(pd.DataFrame({"my column": labels * 30, "2nd": labels * 30}))
    model.save(tmp_path / "model.bif")
    network = pyagrum.loadBN(str(tmp_path / "model.bif"))
    assert network.cpt("x2nd").toarray() == pytest.approx(model.nodes["2nd"].table, abs=1e-6)


def test_format_version_1_loads():
    # The expected values are written in the file.
    model = sw.load(Path(__file__).with_name("model_format_1.json"))
    assert model.query("late", {"line": "north"}).tolist() == pytest.approx([0.75, 0.25])
    assert model.stage("late", {"line": "east"}) == model.stage("late", {"line": "north"})


def test_newer_or_truncated_model_file_is_rejected(tmp_path):
    file = tmp_path / "model.json"
    file.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(sw.InputError, match="version 99"):
        sw.load(file)
    file.write_text('{"format_version": 1, "vari')
    with pytest.raises(sw.InputError, match="not a whole Stagewise model"):
        sw.load(file)


def extract_blocks(language):
    page = (DOCS_DIRECTORY / "python.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


def test_examples_in_the_documentation_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(extract_blocks("python"), namespace := {})
    assert namespace["model"].variables[-1] == "X5"
    assert (tmp_path / "model.json").exists()


def test_worked_example_gives_its_printed_results_and_its_pictures(tmp_path, monkeypatch):
    def list_labels(path):
        """Return the SVG's text. Its coordinates depend on the installed fonts."""
        return sorted(re.findall(r">([^<>]+)</text>", path.read_text("utf-8")))

    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(extract_blocks("pycon"), {}, "example", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
    for name in ("rail-tree.svg", "rail-ceg.svg"):
        assert list_labels(tmp_path / name) == list_labels(DOCS_DIRECTORY / name) != []


@pytest.mark.parametrize("name", sorted(set(sw.__all__) - {"InputError"}))
def test_public_signatures_can_be_inspected(name):
    public_object = getattr(sw, name)
    methods = [method for _, method in inspect.getmembers(public_object, inspect.isfunction)]
    for function in methods if inspect.isclass(public_object) else [public_object]:
        assert inspect.signature(function).parameters
