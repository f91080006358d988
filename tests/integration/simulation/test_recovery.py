import pandas as pd
import pytest
from scipy import stats

from stagewise.simulation.experiments import (
    ACCURACY_ROWS,
    Trial,
    compare_methods,
    list_trials,
    run_accuracy_trial,
    run_timing_trial,
)
from stagewise.simulation.page import render_simulation_page


@pytest.fixture(scope="module")
def accuracy():
    trials = list_trials([10], 2, repeats=6)
    return pd.DataFrame([row for trial in trials for row in run_accuracy_trial(trial)])


def test_trial_is_reproducible_in_isolation(accuracy):
    repeated = pd.DataFrame(run_accuracy_trial(Trial(10, 2, 5)))
    pd.testing.assert_frame_equal(repeated, accuracy.tail(len(repeated)).reset_index(drop=True))


def test_merging_stages_comes_closer_to_the_truth_with_more_rows(accuracy):
    means = accuracy[accuracy["method"] == "bhc_dag"].groupby("rows")["hamming"].mean()
    assert means[10_000] < 0.8 * means[100]


def test_starting_from_a_network_comes_closest_among_the_papers_methods(accuracy):
    lower_limits = compare_methods(accuracy, "hamming").set_index(["first", "second"])["low"]
    assert lower_limits["bhc_dag", "dag"] > 0 and lower_limits["bhc_dag", "bhc"] > 0


def test_the_ranking_is_a_paired_comparison_of_trees(accuracy):
    by_tree = accuracy.pivot_table("hamming", "repeat", "method")
    expected = stats.ttest_rel(by_tree["dag"], by_tree["bhc_dag"]).confidence_interval()
    row = compare_methods(accuracy, "hamming").set_index(["first", "second"]).loc["bhc_dag", "dag"]
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected))
    assert row["setting_count"] == len(ACCURACY_ROWS)


def test_the_page_reports_the_ranking_in_either_direction(accuracy):
    timing = pd.DataFrame([row for size in (3, 4) for row in run_timing_trial(Trial(size, 2, 0))])

    def render_page(offset):
        distances = accuracy["hamming"] + offset * (accuracy["method"] == "bhc_dag")
        return render_simulation_page(accuracy.assign(hamming=distances), timing)

    assert "ranking holds" in render_page(-5)
    reversed_page = render_page(5)
    assert (
        "is not confirmed" in reversed_page
        and "further from the truth than <code>dag" in reversed_page
    )
