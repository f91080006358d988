"""Every public name has a numpydoc docstring, with its parameters and an example that runs."""

import doctest
import inspect
import re

import pytest

import stagewise as sw
from stagewise.api.drawing import Drawing
from stagewise.trees.bootstrap.ensemble import Ensemble

# The members that docs/python.md shows.
MEMBERS = {
    sw.StagedTree: [
        *["stage", "aldag", "subtree", "query", "marginal", "score", "predict_proba", "sample"],
        *["aic", "get_summary", "get_confidence_intervals", "get_positions", "impute"],
        *["draw", "draw_tree", "draw_ceg", "save"],
    ],
    sw.Fit: ["consensus", "ensemble", "edges", "dissimilarity"],
    sw.StagedTreeClassifier: ["fit", "predict", "predict_proba", "predict_log_proba"],
    sw.Results: ["get_table", "get_model", "get_respondents"],
    Drawing: ["save"],
}
PUBLIC_OBJECTS = {
    **{name: getattr(sw, name) for name in sw.__all__},
    **{f"{cls.__name__}.{name}": getattr(cls, name) for cls in MEMBERS for name in MEMBERS[cls]},
    "Drawing": Drawing,
    "Ensemble": Ensemble,
}
pytestmark = pytest.mark.parametrize("name", PUBLIC_OBJECTS)


def list_documented_parameters(docstring):
    _, *parts = re.split(r"^(.+)\n-{3,}\n", docstring, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    text = sections.get("Parameters", "") + sections.get("Other Parameters", "")
    entries = re.findall(r"^(\S.*?) : .+\n +\S", text, flags=re.MULTILINE)
    return [name.lstrip("*") for entry in entries for name in entry.split(", ")]


def test_docstring_describes_exactly_the_parameters(name):
    public = PUBLIC_OBJECTS[name]
    parameters = inspect.signature(public).parameters if callable(public) else {}
    assert sorted(list_documented_parameters(public.__doc__)) == sorted(set(parameters) - {"self"})


def test_docstring_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = PUBLIC_OBJECTS[name].__doc__.partition("Examples\n--------\n")[2]
    results = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, name, None, 0)
    )
    assert results.attempted > 0
    assert results.failed == 0
