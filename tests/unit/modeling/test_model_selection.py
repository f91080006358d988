import pandas as pd
import pytest

from stagewise.modeling.model_selection import compare_with_networks, select_learner


def build_validation_table(**mean_scores):
    """Return three folds around each learner's (outcome log-loss, log-likelihood).

    Each score has a standard error of 0.02 / sqrt(3), or about 0.0115.
    """
    return pd.DataFrame(
        {
            "learner": name,
            "fold": fold,
            "outcome_log_loss": log_loss + deviation,
            "test_loglik": loglik - deviation,
            "n_parameters": {"k4": 20_000, "k2": 300}.get(name, 100),
            "staged": name != "tabu",
        }
        for name, (log_loss, loglik) in mean_scores.items()
        for fold, deviation in enumerate([-0.02, 0.0, 0.02])
    )


@pytest.mark.parametrize(("k2_log_loss", "expected"), [(0.52, "k1"), (0.51, "k2")])
def test_joint_loglik_decides_only_within_one_standard_error(k2_log_loss, expected):
    validation = build_validation_table(k1=(0.50, -9), k2=(k2_log_loss, -8), tabu=(0.4, -7))
    assert select_learner(validation, 1500) == expected


@pytest.mark.parametrize(("sample_size", "expected"), [(50_000, "k4"), (1500, "k2"), (50, "k1")])
def test_model_with_more_parameters_than_respondents_is_not_selected(sample_size, expected):
    validation = build_validation_table(k1=(0.6, -9), k2=(0.55, -8), k4=(0.5, -7), tabu=(0.4, -6))
    assert select_learner(validation, sample_size) == expected


@pytest.mark.parametrize(
    ("network_scores", "beaten_on"),
    [((0.4, -7), "both"), ((0.4, -9), "outcome"), ((0.6, -7), "joint"), ((0.5, -8), "")],
)
def test_choice_records_a_network_that_validated_better(network_scores, beaten_on):
    validation = build_validation_table(k2=(0.5, -8), tabu=network_scores)
    choice = compare_with_networks(validation, "k2")
    assert (choice["beaten_by"], choice["beaten_on"]) == ("tabu" if beaten_on else "", beaten_on)
