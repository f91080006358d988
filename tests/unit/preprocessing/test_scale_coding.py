"""The keys `scale`, `measures`, `favourable` and `predictor`, and several outcomes."""

import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import harmonize_study, write_study

from stagewise.config.loader import load_study
from stagewise.errors import InputError


def build_rows(raw_values):
    """Return rows in which `y` is the index of the value of `q`."""
    return pd.DataFrame({"y": range(len(raw_values)), "q": raw_values})


def get_levels_and_points(result):
    """Return the level of `q` in the order of `y`, and its point on the scale or None."""
    wave = result.wave
    order = wave.answers["y"].sort_values().index
    points = [*wave.variables["q"].points, None]
    levels = wave.answers["q"][order].astype("str").fillna("")
    return levels.tolist(), [points[code] for code in wave.point_codes["q"][order]]


def test_reversed_scale_has_its_best_level_last(build_wave):
    result = build_wave(build_rows([1, 2, 4, 9]), "q: {scale: [4, 1], missing: 9}")
    variable = result.wave.variables["q"]
    assert (variable.levels, variable.favourable) == (("4", "3", "2", "1"), ("2", "1"))
    assert (variable.measures, variable.ordered) == (("top2", "mean"), True)
    assert get_levels_and_points(result) == (["1", "2", "4", ""], [1, 2, 4, None])


def test_nps_has_the_standard_bands(build_wave):
    result = build_wave(build_rows([0, 6, 7, 8, 9, 10]), "q: {scale: [0, 10], measures: NPS}")
    expected = ["Detractors"] * 2 + ["Passives"] * 2 + ["Promoters"] * 2
    assert get_levels_and_points(result) == (expected, [0, 6, 7, 8, 9, 10])
    assert result.wave.variables["q"].favourable == ("Promoters",)


def test_level_outside_the_scale_has_no_point(build_wave):
    variables = "q: {scale: [1, 3], levels: {L: [1, 2], H: 3, Unused: 6}}"
    result = build_wave(build_rows([1, 2, 3, 6]), variables)
    assert get_levels_and_points(result) == (["L", "L", "H", "Unused"], [1, 2, 3, None])
    assert result.wave.variables["q"].favourable == ("H",)


def test_measures_without_a_scale_number_the_levels(build_wave):
    variables = "q: {levels: [Poor, Fair, Good], measures: mean, favourable: [Good, Fair]}"
    result = build_wave(build_rows(["good", "Poor"]), variables)
    assert get_levels_and_points(result) == (["Good", "Poor"], [3, 1])
    assert result.wave.variables["q"].favourable == ("Fair", "Good")


def test_binned_value_outside_the_scale_is_an_error(build_wave):
    with pytest.raises(InputError, match="row 5: '4' is outside the scale"):
        build_wave(build_rows([1, 2, 3, 4]), "q: {scale: [1, 3], cuts: [2]}")


def test_scale_refers_to_codes_and_not_to_numeric_value_labels(tmp_path):
    labels = {"q": {1: "0", 2: "1", 3: "2", 4: "Refused"}}
    pyreadstat.write_sav(build_rows([1, 2, 3, 4]), tmp_path / "s.sav", variable_value_labels=labels)
    text = (
        "outcome: y\nsurvey: {waves: {w: {file: s.sav, year: 2018}}}\n"
        "variables: {y: {}, q: {scale: [1, 3], missing: refused}}"
    )
    result = harmonize_study(load_study(write_study(tmp_path, text)))["w"]
    assert get_levels_and_points(result) == (["1", "2", "3", ""], [1, 2, 3, None])


def test_each_outcome_has_its_own_sample_and_only_predictors_exclude_rows(build_study):
    text = """
outcome: [y, z]
survey: {exclude: {test: 1}, waves: {w: {file: s.csv, year: 2018}}}
variables: {y: {scale: [1, 5]}, z: {}, x: {}, t: {predictor: false}}
model: {missing: drop}
"""
    rows = "y,z,x,t,test\n1,a,1,,0\n4,,1,1,0\n5,,,1,0\n,b,2,1,0\n,,1,1,0\n2,a,1,1,1\n"
    result = build_study(text, s_csv=rows)["w"]
    sample = result.tables["sample"].groupby("outcome")["respondents"].agg(list)
    # Read, excluded, without the outcome, without x if there are any, and modelled.
    assert sample.to_dict() == {"y": [6, 1, 2, 1, 2], "z": [6, 1, 3, 2]}
    assert list(result.wave.select_outcome("z").variables) == ["x", "z"]
    assert result.wave.variables["y"].levels == ("1 or 2", "3", "4 or 5")
