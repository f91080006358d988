import pytest
from support.analysis import (
    build_explorer,
    estimate_drivers,
    fit_wave,
    query_scenario,
    simulate_population,
)


def test_explorer_cells_equal_scenario_estimates(make_wave):
    respondents, model = fit_wave(make_wave(simulate_population(1)))
    table = build_explorer(respondents, model, {"unrelated": 0.9})
    # The marginal, 3 + 2 + 2 levels, and 6 + 6 + 4 pairs of levels.
    assert len(table) == 1 + 7 + 16
    for row in table.itertuples():
        given = {row.variable_1: row.level_1, row.variable_2: row.level_2}
        given.pop("", None)
        expected = query_scenario(respondents, model, given=given).loc["y", "1"]
        expected_values = expected[["estimate", "probability", "low", "high", "base"]].tolist()
        assert [row.estimate, row.probability, row.low, row.high, row.base] == pytest.approx(
            expected_values
        )
        assert row.unsupported == ("unrelated" in given)


@pytest.mark.parametrize(("indicators", "rare_value"), [([], "2"), ([], None), (["x"], None)])
def test_rare_or_missing_level_suppresses_no_other_level(make_wave, indicators, rare_value):
    table = simulate_population(1).astype({"x": "str"}).assign(region=lambda t: "AT" + t["x"])
    table.loc[:2, ["x", "region"]] = rare_value, "AT2"
    respondents, model = fit_wave(make_wave(table, indicators=indicators))
    assert "2" not in model.levels["x"]
    row = estimate_drivers(respondents, model, dict.fromkeys(indicators, 0.0)).loc["x"]
    shares = table.groupby("x")["y"].mean()
    assert row["observed_change"] == pytest.approx(shares["1"] - shares["0"])
    cells = build_explorer(respondents, model)
    assert cells["hidden"].equals(cells["base"] < 20)
