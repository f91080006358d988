import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import false_discovery_control
from support.survey import build_design

from stagewise.survey.design import SurveyDesign
from stagewise.survey.estimators import (
    Estimate,
    adjust_benjamini_hochberg,
    adjust_holm,
    estimate_mean,
    estimate_shares,
)
from stagewise.survey.rao_scott import compute_rao_scott_p_value


def simulate_survey(seed, n=300):
    rng = np.random.default_rng(seed)
    cluster = rng.integers(24, size=n)
    frame = pd.DataFrame(
        {"weight": rng.lognormal(0, 0.5, n), "count": 1, "cluster": cluster, "stratum": cluster % 4}
    )
    group = np.where(cluster < 9, rng.integers(-1, 3, n), rng.integers(2, size=n))
    level = (rng.random(n) < rng.beta(1, 1, (24, 3))[cluster, group]).astype(int)
    return frame, group, level


def compute_jackknife_variance(frame, statistic):
    variance, full_sample_value = 0.0, statistic(frame.weight)
    for stratum, rows in frame.groupby("stratum"):
        n = rows.cluster.nunique()
        for cluster in rows.cluster.unique():
            factor = np.where(frame.stratum == stratum, n / (n - 1), 1) * (frame.cluster != cluster)
            variance += (n - 1) / n * (statistic(frame.weight * factor) - full_sample_value) ** 2
    return variance


def test_simple_random_sample_gives_wilson_interval():
    shares = estimate_shares(np.zeros(2000), 1, np.arange(2000) < 300, 2, build_design(2000))
    expected = stats.binomtest(300, 2000).proportion_ci(method="wilson")
    assert (shares.low[0, 1], shares.high[0, 1]) == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("seed", range(3))
def test_closed_form_jackknife_equals_explicit_cluster_deletion(seed):
    frame, group, level = simulate_survey(seed)
    shares = estimate_shares(group, 3, level, 2, SurveyDesign.from_frame(frame))

    def compute_share(weight, group_code):
        return np.average(level, weights=weight * (group == group_code))

    for group_code in range(3):
        expected = compute_jackknife_variance(
            frame, lambda weight, group_code=group_code: compute_share(weight, group_code)
        )
        assert shares.variance[group_code, 1] == pytest.approx(expected)
    difference, error, _ = shares.estimate_contrast(1, 0, 2)
    assert difference == pytest.approx(
        compute_share(frame.weight, 2) - compute_share(frame.weight, 0)
    )
    assert error**2 == pytest.approx(
        compute_jackknife_variance(frame, lambda w: compute_share(w, 2) - compute_share(w, 0))
    )


def test_stratified_linearized_variance_equals_sum_of_stratum_variances():
    frame, _, level = simulate_survey(1)
    frame = frame.drop(columns="cluster")
    score = frame.weight * (level - np.average(level, weights=frame.weight)) / frame.weight.sum()
    expected = sum(len(part) * part.var() for _, part in score.groupby(frame.stratum))
    design = SurveyDesign.from_frame(frame)
    assert estimate_shares(0 * level, 1, level, 2, design).variance[0, 1] == pytest.approx(expected)
    assert estimate_mean(level, design).standard_error ** 2 == pytest.approx(expected)


@pytest.mark.parametrize("dropped_columns", [[], ["cluster"], ["cluster", "stratum"]])
def test_estimates_are_invariant_to_row_compression_and_weight_scale(dropped_columns):
    frame, group, level = simulate_survey(2)
    frame = frame.drop(columns=dropped_columns).assign(count=np.arange(300) % 4)
    rows = np.repeat(np.arange(300), frame["count"])
    expanded = frame.iloc[rows].assign(count=1, weight=lambda f: f.weight * 1000)
    compressed_arguments = (group, 3, level, 2, SurveyDesign.from_frame(frame))
    expanded_arguments = (group[rows], 3, level[rows], 2, SurveyDesign.from_frame(expanded))
    first, second = estimate_shares(*compressed_arguments), estimate_shares(*expanded_arguments)
    np.testing.assert_allclose(first.low, second.low)
    np.testing.assert_array_equal(first.base, second.base)
    assert first.estimate_contrast(1, 0, 1) == pytest.approx(second.estimate_contrast(1, 0, 1))
    assert compute_rao_scott_p_value(*compressed_arguments) == pytest.approx(
        compute_rao_scott_p_value(*expanded_arguments)
    )


def test_singleton_strata_are_collapsed():
    frame, group, level = simulate_survey(3)
    singletons = estimate_shares(
        group, 3, level, 2, SurveyDesign.from_frame(frame.assign(stratum=frame.cluster))
    )
    pooled = estimate_shares(
        group, 3, level, 2, SurveyDesign.from_frame(frame.drop(columns="stratum"))
    )
    np.testing.assert_allclose(singletons.low, pooled.low)


def test_empty_constant_and_single_cluster_groups_have_no_zero_width_interval():
    group = np.repeat([0, 1], 40)
    cluster = np.where(group == 0, np.arange(80), 99)
    level = np.where(group == 0, 1, np.arange(80) % 2)
    shares = estimate_shares(group, 3, level, 2, build_design(80, cluster=cluster))
    # Wilson's lower limit for 40 of 40 is 40 / (40 + t^2), about 0.91.
    assert 0.85 < shares.low[0, 1] < 0.95
    assert (shares.low[1, 1], shares.high[1, 1]) == (0, 1)
    assert shares.estimate_contrast(1, 0, 1).compute_interval() == (-1, 1)
    assert shares.base[2] == 0 and np.isnan([shares.share[2], shares.low[2]]).all()


def test_rao_scott_equals_pearson_test_for_simple_random_sample():
    rng = np.random.default_rng(4)
    group, level = rng.integers(4, size=20_000), rng.integers(3, size=20_000)
    expected = stats.chi2_contingency(pd.crosstab(group, level)).pvalue
    actual = compute_rao_scott_p_value(group, 5, level, 3, build_design(20_000))
    assert actual == pytest.approx(expected, abs=0.005)
    assert compute_rao_scott_p_value(0 * group, 5, level, 3, build_design(20_000)) == 1
    assert compute_rao_scott_p_value(level % 2, 2, level % 2, 2, build_design(20_000)) < 1e-9


def test_difference_of_independent_means_equals_welch_test():
    rng = np.random.default_rng(5)
    first, second = rng.normal(0, 1, 12), rng.normal(1, 3, 30)
    actual = estimate_mean(first, build_design(12)).subtract(
        estimate_mean(second, build_design(30))
    )
    assert actual.compute_p_value() == pytest.approx(
        stats.ttest_ind(first, second, equal_var=False).pvalue
    )
    assert Estimate(0.0, 0.0, 5).compute_p_value() == 1


def test_benjamini_hochberg_adjustment_matches_scipy():
    p_values = np.random.default_rng(1).random(20) ** 3
    assert adjust_benjamini_hochberg(p_values) == pytest.approx(false_discovery_control(p_values))


def test_holm_adjustment_is_step_down_and_monotone():
    # By hand: the sorted p-values times 4, 3, 2, 1, then the running maximum.
    assert adjust_holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
