import numpy as np
import pandas as pd
import pytest
from support.analysis import (
    build_explorer,
    estimate_drivers,
    fit_wave,
    query_scenario,
    simulate_population,
)

import stagewise as sw
from stagewise.analysis.scenarios import estimate_scenario
from stagewise.config.schema import Scenario
from stagewise.survey.respondents import Respondents


def test_scenario_has_direct_estimate_and_model_probability(make_wave):
    table = simulate_population(1)
    respondents, model = fit_wave(make_wave(table))
    evidence = {"given": {"x": "1"}, "likelihood": {"z": {"0": 3, "1": 1, "2": 1}}}
    result = query_scenario(respondents, model, **evidence)
    weights = table["x"] * np.where(table["z"] == 0, 3, 1)
    for name in model.variables:
        rows = result.loc[name]
        assert list(rows["probability"]) == pytest.approx(list(model.query(name, **evidence)))
        counts = weights.groupby(table[name]).sum() / weights.sum()
        assert list(rows["estimate"]) == pytest.approx(list(counts))
        assert list(rows["before"]) == pytest.approx(list(table.groupby(name).size() / 6000))


def test_interval_is_unaffected_by_misspecified_model(make_wave):
    respondents = Respondents(make_wave(simulate_population(1)), 20)
    model = sw.learn(respondents.wave.build_model_table(), "dag", dag={})
    scenario = query_scenario(respondents, model, given={"z": "2"}).loc["y", "1"]
    # By construction: P(y) is 0.4, and P(y | z = 2) is 0.6.
    assert scenario["probability"] < 0.45 < 0.55 < scenario["low"] < scenario["estimate"]
    cell = build_explorer(respondents, model).query("variable_1 == 'z' and variable_2 == ''")
    assert cell["low"].iloc[-1] == scenario["low"]
    assert estimate_drivers(respondents, model).loc["z", "low"] > 0.3


def test_direct_estimates_under_missing_drop_use_available_cases(make_wave):
    table = simulate_population(1).astype({"x": "Int64", "unrelated": "Int64"})
    table.loc[:999, "x"] = table.loc[500:2999, "unrelated"] = None
    respondents, model = fit_wave(make_wave(table.assign(modelled=table.notna().all(axis=1))))
    answered = table.dropna(subset="x").groupby("x")["y"]
    row = query_scenario(respondents, model, given={"x": "1"}).loc["y", "1"]
    assert (row["estimate"], row["base"]) == pytest.approx((answered.mean()[1], answered.size()[1]))
    row = query_scenario(respondents, model, shares={"x": {"0": 0.2, "1": 0.8}}).loc["y", "1"]
    assert (row["estimate"], row["base"]) == pytest.approx((answered.mean() @ [0.2, 0.8], 5000))


def test_fixed_shares_give_poststratified_estimate_and_variance(make_wave):
    table = simulate_population(1)
    shares = pd.Series([0.6, 0.3, 0.1])
    row = query_scenario(
        *fit_wave(make_wave(table), "saturated"), shares={"z": shares.rename(str).to_dict()}
    ).loc["y", "1"]
    by_z = table.groupby("z")["y"]
    assert row["estimate"] == pytest.approx(shares @ by_z.mean())
    error = np.sqrt(shares**2 @ (by_z.var() / by_z.size()))
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * error, rel=0.01)


@pytest.mark.parametrize(("match_count", "note"), [(0, "No supporting data"), (3, "Withheld")])
def test_small_or_empty_domain_is_suppressed(make_wave, match_count, note):
    table = simulate_population(1)
    table = table.drop(table.query("z == 0 and x == 1").index[match_count:]).reset_index(drop=True)
    respondents, model = fit_wave(make_wave(table))
    answer = query_scenario(respondents, model, given={"z": "0", "x": "1"})
    assert answer["note"].str.startswith(note).all()
    assert answer[["estimate", "probability", "low", "high", "observed"]].isna().all(axis=None)
    cell = build_explorer(respondents, model).query(
        "level_1 == '0' and level_2 == '1' and variable_1 == 'z' and variable_2 == 'x'"
    )
    assert list(cell["hidden"]) == [True]
    assert cell[["estimate", "probability"]].isna().all(axis=None)


def test_minimum_base_applies_to_effective_base(make_wave):
    table = simulate_population(1).assign(weight=1.0)
    table.loc[table.query("z == 0 and x == 1").index[0], "weight"] = 200
    row = query_scenario(*fit_wave(make_wave(table)), given={"z": "0", "x": "1"}).loc["y", "1"]
    assert row["base"] > 300 and np.isnan(row["estimate"])


def test_reweighted_shares_leave_out_those_without_a_value(make_wave):
    x = np.repeat(["a", "b", None], [100, 300, 100])
    respondents = Respondents(make_wave({"x": x, "y": np.arange(500) % 2}), 20)
    scenario = Scenario(likelihood={"x": {"a": 2, "b": 1}})
    table = estimate_scenario(respondents, scenario, ["x", "y"]).set_index("level")
    # 2 * 100 against 1 * 300.
    assert table["reweighted_share"].dropna().to_dict() == pytest.approx({"a": 0.4, "b": 0.6})
