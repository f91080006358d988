"""The Python API rejects invalid arguments, and accepts valid ones."""

import copy

import numpy as np
import pandas as pd
import pyagrum
import pytest

import stagewise as sw

TABLE = sw.random_tree(5, max_parents=4, seed=3).sample(4000, seed=1)
# Each call, with a pattern that its error message must match.
INVALID_CALLS = {
    "sw.learn(TABLE.to_numpy())": "`table`",
    "sw.learn(TABLE[['X1', 'X1']])": "duplicate",
    "sw.learn(TABLE, learner=None)": "`learner`",
    "sw.learn(TABLE, order='X1')": "`order`",
    "sw.learn(TABLE, order=['X1', 'X1'])": "`order`",
    "sw.learn(TABLE, weight=TABLE['X1'])": "`weight`",
    "sw.learn(TABLE, required=('X1', 'X2'))": "`required`",
    "sw.learn(TABLE, dag={'X2': 'X1'})": "`dag`",
    "sw.learn(TABLE, dag={'X9': []})": "X9",
    "sw.learn(TABLE, 'dag')": "needs the argument `dag`",
    "sw.learn(TABLE, smoothing='1')": "`smoothing`",
    "sw.learn(TABLE, smoothing=float('inf'))": "`smoothing`",
    "sw.learn(TABLE, max_parents=-1)": "`max_parents`",
    "sw.learn(TABLE, 'dag', dag={'X3': ['X1', 'X2']}, max_parents=1)": "`max_parents` is 1",
    "sw.learn(TABLE, required=[('X1', 'X3'), ('X2', 'X3')], max_parents=1)": "`max_parents` is 1",
    "sw.bootstrap(TABLE, replicates=2.5)": "`replicates`",
    "sw.bootstrap(TABLE, replicates=0)": "`replicates`",
    "sw.bootstrap(TABLE, seed=-1)": "`seed`",
    "sw.bootstrap(TABLE, cores=-2)": "`cores`",
    "sw.bootstrap(TABLE, threshold=50)": "`threshold`",
    "sw.bootstrap(TABLE, replicates=2).dissimilarity('X5', ['X9'])": "X9",
    "sw.best_order(TABLE, groups=['X1', 'X2'])": "`groups`",
    "sw.random_tree(0, 1, 1)": "`n_variables`",
    "sw.random_tree(60, 59, 1)": "limit",
    "sw.load('absent.json')": "cannot be read",
    "sw.hamming_distance(model, TABLE)": "`second`",
    "model.sample(5, random_state=1)": "`sample` has no option `random_state`",
    "model.sample(-1)": "`n`",
    "model.query('X5', given=['X1'])": "`given`",
    "model.query(['X5'])": "`target`",
    "model.query('X5', shares={'X1': {0: 'half'}})": "`shares`",
    "model.marginal('X1', 'X1')": "`names`",
    "model.stage('X5', None)": "`context`",
    "model.score(TABLE[:0])": "no rows",
    "model.score(TABLE, weight='w')": "lacks the columns",
    "model.score(TABLE.assign(w=np.nan), weight='w')": "'w' holds nan in row 0",
    "model.score(TABLE.assign(w=-1), count='w')": "'w' holds -1 in row 0",
    "model.predict_proba(TABLE.rename(columns=str.lower), 'X5')": "none of the model's predictors",
    "model.predict_proba(TABLE[['X5']], 'X5')": "none of the model's predictors",
    "model.save('absent/model.json')": "cannot be written",
    "model.save('model.png')": "draw",
    "model.draw().save('model.docx')": "docx",
}


@pytest.fixture(scope="module")
def model():
    return sw.learn(TABLE)


@pytest.mark.parametrize("call", INVALID_CALLS)
def test_invalid_argument_raises_input_error(model, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sw.InputError, match=INVALID_CALLS[call]):
        eval(call)
    assert not list(tmp_path.iterdir())


def test_numpy_and_pandas_arguments_are_accepted(model):
    fit = sw.bootstrap(TABLE, order=TABLE.columns, replicates=np.int64(2), seed=np.int8(1))
    assert fit.consensus.variables == tuple(TABLE.columns)
    shares = pd.Series({0: 0.25, 1: 0.75})
    assert model.query("X1", shares={"X1": shares}).tolist() == pytest.approx([0.25, 0.75])


def test_weighted_score_equals_the_score_of_repeated_rows(model):
    weights = np.arange(len(TABLE)) % 3
    expected = model.score(TABLE.loc[TABLE.index.repeat(weights)])
    assert model.score(TABLE.assign(w=weights), weight="w") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("suffix", "signature"), [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_drawing_is_saved_in_the_format_of_its_suffix(model, tmp_path, suffix, signature):
    for drawing in (model.draw(), model.draw("X5"), copy.deepcopy(model.draw_tree())):
        drawing.save(path := tmp_path / f"figure.{suffix}")
        assert path.read_bytes().startswith(signature)


def test_bif_transliterates_non_ascii_names(tmp_path):
    table = pd.DataFrame({"Περιοχή": ["Κρήτη", "Ήπειρος"] * 9, "Город": ["Łódź", "София"] * 9})
    sw.learn(table).save(tmp_path / "model.bif")
    network = pyagrum.loadBN(str(tmp_path / "model.bif"))
    assert {name: set(network.variable(name).labels()) for name in network.names()} == {
        "Periochi": {"Kriti", "Ipeiros"},
        "Gorod": {"Lodz", "Sofiya"},
    }
