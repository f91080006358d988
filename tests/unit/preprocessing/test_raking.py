"""Raking of synthetic samples. tests/unit/survey/test_weighting_peer.py compares it with R."""

import re

import numpy as np
import pandas as pd
import pytest
from support.preprocessing import write_study

from stagewise.config.loader import load_study
from stagewise.config.schema import Study
from stagewise.config.survey import SampleSpec
from stagewise.config.weighting import check_raking
from stagewise.errors import InputError
from stagewise.preprocessing.proportional_fitting import ProportionalFitter
from stagewise.preprocessing.weight_summary import build_weighting_notices, summarize_weights
from stagewise.schemas.values import WeightingKind
from stagewise.survey.weighting import select_weighting

# 100 respondents: 80 women, and 10 without an age.
ROWS = """\
y,sex,age,n,w
0,F,young,30,1
1,F,old,42,2
1,F,,8,1
0,M,young,4,6
1,M,old,14,1
0,M,,2,3
"""
VARIABLES = "sex: {}, age: {}"


def compute_shares(wave, name):
    weights = wave.design["weight"] * wave.design["count"]
    levels = wave.answers[name].astype(object).fillna("none")
    return (weights.groupby(levels).sum() / weights.sum()).to_dict()


def build_spec_study(survey, waves):
    waves = {name: {"file": "unused.csv", "year": 2018, **keys} for name, keys in waves.items()}
    variables = {"y": {}, "sex": {"levels": ["Female", "Male"]}}
    return Study(outcome="y", survey={**survey, "waves": waves}, variables=variables)


@pytest.mark.parametrize(
    "shares", ["F: 0.52, M: 0.48", "F: 52, M: 48", "F: 52%, M: 48 %", "F: 2600, M: 2400"]
)
def test_margins_hold_and_missing_answers_keep_their_share(build_wave, shares):
    survey = f"count: n, weight: w, raking: {{sex: {{{shares}}}, age: {{young: 0.4, old: 0.6}}}}"
    wave = build_wave(ROWS, VARIABLES, survey).wave
    assert compute_shares(wave, "sex") == pytest.approx({"F": 0.52, "M": 0.48})
    # The design weights sum to 166, of which 14 have no age.
    expected = {"none": 14 / 166, "young": 0.4 * 152 / 166, "old": 0.6 * 152 / 166}
    assert compute_shares(wave, "age") == pytest.approx(expected)
    assert wave.design["weight"] @ wave.design["count"] == pytest.approx(166)


def test_frequency_table_is_trimmed_and_summarized_like_its_respondents(build_wave):
    survey = "weight: w, raking: {sex: {F: 50, M: 50}}, max_weight_ratio: 3"
    spec = SampleSpec(weight="w", raking={"sex": {"F": 50, "M": 50}}, max_weight_ratio=3)
    header, *lines = ROWS.splitlines(keepends=True)
    expanded = header + "".join(line * int(line.split(",")[3]) for line in lines)
    # Six men are at the cap of 3, and the other 14 share the rest of the men's 50.
    weights = np.repeat([50 / 122, 100 / 122, 3, 32 / 14], [38, 42, 6, 14])
    effective_base = 100**2 / (weights**2).sum()
    for rows, keys in ((ROWS, f"count: n, {survey}"), (expanded, survey)):
        method, *figures = summarize_weights(build_wave(rows, VARIABLES, keys).wave, spec)
        assert method == "raked"
        assert figures == pytest.approx([100, effective_base, effective_base / 100, 3, 6, 0])


def test_unraked_weights_are_never_reported_as_trimmed(build_wave):
    wave = build_wave(ROWS, VARIABLES, "count: n").wave
    assert summarize_weights(wave, SampleSpec()) == ("none", 100, 100, 1, 1, 0, 0)
    wave = build_wave(ROWS, VARIABLES, "count: n, weight: w").wave
    summary = summarize_weights(wave, SampleSpec(weight="w", max_weight_ratio=6 / 1.66))
    assert (summary.method, summary.trimmed) == ("supplied", 0)


@pytest.mark.parametrize("seed", range(10))
def test_margins_hold_just_above_the_lowest_feasible_cap(seed):
    rng = np.random.default_rng(seed)
    codes = [rng.integers(0, level_count, 300) for level_count in (2, 4, 6)]
    weights, counts = rng.lognormal(0, 1, 300), rng.integers(1, 4, 300) * 1.0
    targets = [rng.dirichlet(np.full(column.max() + 1, 5)) * 1000 for column in codes]
    fitter = ProportionalFitter(codes, weights)
    min_cap = fitter.compute_min_cap(counts, targets)
    assert fitter.fit_weights(counts, targets, min_cap * 0.99) is None
    fitted = fitter.fit_weights(counts, targets, min_cap * 1.02)
    assert fitted.max() == min_cap * 1.02
    for column, target in zip(codes, targets, strict=True):
        assert np.bincount(column, fitted * counts) == pytest.approx(target, rel=1e-8)


def test_infeasible_cap_names_a_ratio_that_works(build_wave):
    survey = "count: n, raking: {sex: {F: 40, M: 60}}, max_weight_ratio: "
    with pytest.raises(InputError, match=r"'M' of sex, with 20.0% .* 60.0%.* to 3.1 or more"):
        build_wave(ROWS, VARIABLES, f"{survey}2")
    wave = build_wave(ROWS, VARIABLES, f"{survey}3.1").wave
    assert compute_shares(wave, "sex")["M"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("raking", "message"),
    [
        ("sex: {F: 40, M: 50}", "survey.raking.sex: the shares sum to 90"),
        ("sex: {F: 480, M: 52}", "the shares sum to 532"),
        ("sex: {F: 0.48, M: 52}", "the shares sum to 52.48"),
        ("sex: {F: 110, M: -10}", "greater than or equal to 0"),
        ("sexx: {F: 50, M: 50}", "Did you mean 'sex'?"),
        ("age: {yung: 50, old: 50}", "'yung' is not a level of age. Did you mean 'young'?"),
        ("sex: {F: 100}", "'M' has 20 respondent(s) and no share"),
        ("sex: {F: 50, M: 40, X: 10}", "'X' has a share and no respondents"),
        ("sex: {F: 50, M: 50}, copy: {F: 60, M: 40}", "no weights can meet the shares"),
    ],
)
def test_invalid_shares_are_reported(build_wave, raking, message):
    variables = "sex: {levels: [F, M, X]}, age: {}, copy: {from: sex}"
    with pytest.raises(InputError, match=re.escape(message)):
        build_wave(ROWS, variables, f"count: n, raking: {{{raking}}}")


def test_shares_that_need_a_weight_of_zero_do_not_converge(build_wave):
    rows = "y,sex,age,n\n0,F,young,30\n1,F,old,30\n1,M,old,30\n"
    survey = "count: n, raking: {sex: {F: 50, M: 50}, age: {young: 50, old: 50}}"
    with pytest.raises(InputError, match="did not converge"):
        build_wave(rows, VARIABLES, survey)


def test_raking_errors_are_found_without_data():
    raking = {"sex": {"Femal": 0.5, "Male": 0.5}}
    waves = {"a": {}, "b": {"not_asked": "sex"}, "c": {"raking": {"sexx": {"a": 1}}}}
    errors = list(check_raking(build_spec_study({"raking": raking}, waves), ()))
    assert [".".join(key) for key, _ in errors] == [
        *["survey.raking.sex"] * 2,
        "survey.waves.c.raking.sexx",
    ]
    expected = ["Did you mean 'Female'?", "wave b has sex under `not_asked`", "Did you mean 'sex'?"]
    assert all(text in message for text, (_, message) in zip(expected, errors, strict=True))


def test_scaling_to_population_does_not_undo_raking(tmp_path, build_study):
    rows = pd.DataFrame({"y": [0, 1] * 50, "sex": list("FFFM") * 10 + list("FM") * 30})
    rows["country"] = ["MT"] * 40 + ["DE"] * 60
    text = (
        "outcome: y\nvariables: {y: {}, sex: {}}\nsurvey: {region: country, raking: "
        "{sex: {F: 50, M: 50}}, waves: {w: {file: s.csv, year: 2018}}}"
    )
    study = load_study(write_study(tmp_path, text, s_csv=rows))
    wave = build_study(text)["w"].wave
    wave.populations.update(MT=5e5, DE=8e7)
    weighting = select_weighting(wave)
    assert weighting.kind == WeightingKind.SURVEY
    assert compute_shares(weighting.apply_to(wave), "sex")["F"] == pytest.approx(0.5)
    (notice,) = build_weighting_notices(study, wave)
    assert notice.prominent and "2 countries are not scaled" in notice.message
