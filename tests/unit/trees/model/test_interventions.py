"""Interventions against pyAgrum's do-calculus, and the positivity check."""

import warnings

import numpy as np
import pandas as pd
import pyagrum
import pytest
from support.networks import convert_to_pyagrum

import stagewise as sw


@pytest.mark.parametrize("seed", range(12))
def test_intervention_matches_pyagrum(seed):
    rng, level_count = np.random.default_rng(seed), 2 + seed % 2
    model = sw.random_tree(7, 3, seed, level_count)
    causal_model = pyagrum.CausalModel(convert_to_pyagrum(model))
    *treated, observed = rng.choice(model.variables[:-1], 2 + seed % 3 // 2, replace=False).tolist()
    do = {name: int(rng.integers(level_count)) for name in treated}
    given = {observed: 1} if seed % 4 == 0 else {}
    for target in set(model.variables) - {*do, *given}:
        expected = pyagrum.causalImpact(
            causal_model, on=target, doing=set(do), knowing=set(given), values=do | given
        )[1]
        actual = model.query(target, given, do=do)
        assert actual.to_numpy() == pytest.approx(expected.toarray(), abs=1e-12)


def test_intervention_on_30_variables_matches_inference_in_the_mutilated_network():
    model = sw.random_tree(30, 3, seed=1)
    treated = model.dag["X30"][-1]
    network = convert_to_pyagrum(model)
    for parent in model.dag[treated]:
        network.eraseArc(parent, treated)
    network.cpt(treated).fillWith([0.0, 1.0])
    expected = pyagrum.getPosterior(network, target="X30").toarray()
    assert model.query("X30", do={treated: 1}).to_numpy() == pytest.approx(expected, abs=1e-12)


def sample_confounded_table():
    """`z` raises both `x` and `y`. `x` adds 0.2 to P(y), so P(y | do(x = 1)) is 0.6."""
    rng = np.random.default_rng(1)
    z = rng.integers(0, 2, 20_000)
    x = rng.random(len(z)) < 0.2 + 0.6 * z
    y = rng.random(len(z)) < 0.2 + 0.2 * x + 0.4 * z
    return pd.DataFrame({"z": z, "x": x * 1, "y": y * 1})


def test_consensus_and_ensemble_remove_confounding():
    fit = sw.bootstrap(sample_confounded_table(), replicates=8)
    for model in (fit.consensus, fit.ensemble):
        assert model.query("y", do={"x": 1})[1] == pytest.approx(0.6, abs=0.015)
        assert model.query("y", given={"x": 1})[1] == pytest.approx(0.72, abs=0.015)
        assert model.query("z", do={"y": 1})[1] == pytest.approx(0.5, abs=0.015)
        assert model.query("y", do={"y": 1}).tolist() == [0, 1]


def test_empty_context_is_refused_without_smoothing_and_backed_off_with_it(tmp_path):
    table = sample_confounded_table().query("not (z == 0 and x == 1)")
    share = f"{(table['z'] == 0).mean():.3g}"
    message = rf"probability {share}, .* 'y' was never observed, such as {{'z': 0, 'x': 1}}"
    unsmoothed = sw.learn(table, "bhc", smoothing=0)
    with pytest.raises(sw.InputError, match=message):
        unsmoothed.query("y", do={"x": 1})
    sw.learn(table, "dag", dag=unsmoothed.dag).save(tmp_path / "model.json")
    with pytest.warns(UserWarning, match=message):
        assert sw.load(tmp_path / "model.json").query("y", do={"x": 1}).sum() == pytest.approx(1)
    with warnings.catch_warnings(action="error"):
        # Neither of these reaches the empty context.
        unsmoothed.query("y", do={"x": 0})
        supported = unsmoothed.query("y", given={"z": 1}, do={"x": 1})
    assert supported[1] == pytest.approx(table.query("z == 1 and x == 1")["y"].mean())


def test_level_that_never_occurs_in_a_context_warns():
    table = sample_confounded_table().query("not (z == 0 and x == 1)")
    model = sw.learn(table, "bhc", dag={"x": ["z"], "y": ["x"]}, smoothing=0)
    with pytest.warns(UserWarning, match=r"'x' never has the level in `do`, such as {'z': 0}"):
        model.query("y", do={"x": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"do": {"X1": 0}, "given": {"X1": 1}}, "have `do` and evidence too"),
        ({"do": {"X1": 7}}, "has no level 7"),
        ({"do": {"X9": 0}}, "no variable 'X9'"),
        ({"do": "X1"}, "`do` must be a dict"),
    ],
)
def test_invalid_intervention_is_rejected(arguments, message):
    with pytest.raises(sw.InputError, match=message):
        sw.random_tree(3, 2, seed=1).query("X3", **arguments)


def test_context_with_only_imputed_respondents_warns():
    table = sample_confounded_table().query("not (z == 0 and x == 1)")
    table = table.assign(x=table["x"].mask(np.arange(len(table)) % 3 == 0))
    model = sw.learn(table, "dag", dag={"x": ["z"], "y": ["z", "x"]}, missing="em")
    with pytest.warns(UserWarning, match="'y' was never observed"):
        model.query("y", do={"x": 1})
