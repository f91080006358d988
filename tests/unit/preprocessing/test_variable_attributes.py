"""Inference of the variable attributes that the study file leaves unset."""

import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("name", "settings", "values", "expected"),
    [
        ("age", "cuts: [40]", [30, 50], True),
        ("household_income", "levels: [Low, High]", ["Low", "High"], True),
        ("ticket", "", ["Single", "Season"], True),
        ("food", "levels: [Poor, Good]", ["Poor", "Good"], False),
        ("outlook", "", ["Gloomy", "Bright"], False),
        ("q7", "", [1, 2], False),
        ("more_trains", "", ["Yes", "No"], False),
        ("satisfaction_with_income", "cuts: [5]", [2, 8], False),
        ("q7", "composition: true", [1, 2], True),
        ("ticket", "composition: false", ["Single", "Season"], False),
    ],
)
def test_ratings_and_attitudes_are_not_composition(build_wave, name, settings, values, expected):
    result = build_wave(pd.DataFrame({name: values, "y": [0, 1]}), f"{name}: {{{settings}}}")
    assert result.wave.variables[name].composition == expected


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        ("{A: [1, 2], B: 3, C: 4}", True),
        ("{A: [1, 3], B: 2, C: 4}", False),
        ("{Poor: [1, 3], Fair: 2, Good: 4}", True),
        ("{15-34: [1, 3], 35-54: 2, 55+: 4}", True),
        ("[1, 2, 3, 4], ordered: false", False),
    ],
)
def test_ordinal_names_or_codes_make_a_variable_ordered(build_wave, levels, ordered):
    wave = build_wave(
        pd.DataFrame({"a": [1, 2, 3, 4], "y": range(4)}), f"a: {{levels: {levels}}}"
    ).wave
    assert wave.variables["a"].ordered is ordered
    assert not wave.variables["y"].ordered
