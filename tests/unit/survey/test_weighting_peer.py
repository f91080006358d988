"""Agreement of means, replicate weights and raking with the R package survey.

`survey_peer/replicates.R` generates the synthetic replicates and the expected values.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.preprocessing import build_waves, write_study

from stagewise.config.loader import load_study
from stagewise.survey.design import SurveyDesign
from stagewise.survey.estimators import estimate_mean, estimate_shares
from stagewise.survey.means import estimate_means

PEER_DIRECTORY = Path(__file__).parent / "survey_peer"
SAMPLE = pd.read_csv(PEER_DIRECTORY / "sample.csv")
FACTORS = pd.read_csv(PEER_DIRECTORY / "replicates.csv", index_col="cluster")
EXPECTED = pd.read_csv(PEER_DIRECTORY / "expected_means.csv", index_col="design")

RAKING = "raking: {group: {0: 0.55, 1: 0.3, 2: 0.15}, stratum: {0: 10, 1: 20, 2: 30, 3: 40}}"
FAY = "replicate_weights: {columns: fay*, method: fay, rho: 0.3, mse: true}"
RAKING_KEYS = {
    "raked": f"{RAKING}, max_weight_ratio: 100",
    "trimmed": f"{RAKING}, max_weight_ratio: 5",
}
ORDINARY_KEYS = {
    "weights": "",
    "strata": "strata: stratum",
    "clusters": "strata: stratum, cluster: cluster",
}
REPLICATE_KEYS = {
    "jackknife": "replicate_weights: {columns: jackknife*, method: jackknife}",
    "stratified": "replicate_weights: {columns: stratified*, method: jackknife, mse: true, "
    f"rscales: {[5 / 6, 0.8] * 12}}}",
    "brr": "replicate_weights: {columns: 'brr[0-9]+', method: brr}",
    "fay": FAY,
    "bootstrap": "replicate_weights: {columns: bootstrap*, method: bootstrap}",
} | {name: f"{FAY}, {keys}" for name, keys in RAKING_KEYS.items()}


def load_wave(directory, survey_keys, is_combined=True):
    factors = FACTORS.loc[SAMPLE["cluster"]].reset_index(drop=True)
    rows = SAMPLE.join(factors.mul(SAMPLE["weight"] if is_combined else 1, axis=0))
    text = (
        "outcome: level\nvariables: {level: {}, group: {}, stratum: {}}\n"
        f"survey: {{waves: {{w: {{file: s.csv, year: 2018}}}}, weight: weight, {survey_keys}}}"
    )
    return build_waves(load_study(write_study(directory, text, s_csv=rows)))["w"]


@pytest.mark.parametrize("name", ORDINARY_KEYS | REPLICATE_KEYS)
def test_standard_errors_match_r_survey(tmp_path, name):
    wave = load_wave(tmp_path, (ORDINARY_KEYS | REPLICATE_KEYS)[name], is_combined=name != "brr")
    design, expected = SurveyDesign.from_frame(wave.design), EXPECTED.loc[name]
    group, y = wave.get_level_codes("group"), wave.get_level_codes("level") * 1.0

    def check(actual, pattern):
        assert np.atleast_1d(actual) == pytest.approx(expected.filter(regex=pattern), rel=1e-8)

    mean = estimate_mean(y, design)
    check(mean[:2], "^mean")
    covariance, contrast = design.estimate_domain_covariance(group, 3, y), np.array([-1, 0, 1])
    check(np.sqrt(covariance.diagonal()), "group_error")
    check(np.sqrt(contrast @ covariance @ contrast), "difference_error")
    means = estimate_means(y, False, design, group, 3)
    check([estimate.standard_error for estimate in means.estimates], "group_error")
    check(means.estimate_difference(2, 0).standard_error, "difference_error")
    terms = [(group == 2, y), (group == 0, -y)]
    check(np.sqrt(design.estimate_variance_of_sum(terms)), "difference_error")

    # Unlike R's, a share's variance is at least that of a simple random sample.
    shares = estimate_shares(group, 3, y, 3, design)
    floor = shares.share[:, 0] * (1 - shares.share[:, 0]) / shares.max_effective_size
    expected_variance = np.maximum(expected.filter(like="share_error") ** 2, floor)
    assert (expected_variance > floor).any()
    assert shares.variance[:, 0] == pytest.approx(expected_variance, rel=1e-8)
    check(shares.estimate_contrast(0, 0, 2).standard_error, "contrast_error")
    if name in REPLICATE_KEYS.keys() - RAKING_KEYS.keys():
        assert mean.df == expected["df"]


@pytest.mark.parametrize("name", RAKING_KEYS)
def test_raked_weights_match_r_survey(tmp_path, name):
    wave = load_wave(tmp_path, RAKING_KEYS[name])
    expected = SAMPLE.assign(weight=pd.read_csv(PEER_DIRECTORY / "expected_raking.csv")[name])
    actual = wave.answers.astype(int).assign(weight=wave.design["weight"])
    keys = ["group", "stratum", "level", "weight"]
    actual, expected = (
        frame.sort_values(keys)["weight"].to_numpy() for frame in (actual, expected)
    )
    assert actual == pytest.approx(expected, rel=1e-8)
    assert (actual.max() / actual.mean() > 5.001) == (name == "raked")
