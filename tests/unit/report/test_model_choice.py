import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from support.preprocessing import write_study
from support.report import build_report_data

from stagewise.learner_names import STUDY_LEARNERS
from stagewise.modeling.model_selection import (
    compare_with_networks,
    list_oversized_learners,
    select_learner,
)
from stagewise.name_lists import join_names
from stagewise.report.data import StudyData
from stagewise.report.learners import REFERENCE_NAMES, describe_learner
from stagewise.report.methods import summarize_method
from stagewise.report.model_choice import ModelChoice

STUDY = """
outcome: y
survey: {baseline: a, waves: {a: {file: a.csv, year: 2017}, b: {file: a.csv, year: 2018}}}
variables: {y: {label: <Verdict>}, x: {}}
"""
# The standard error of these three deviations is 0.02 / sqrt(3) = 0.0115.
DEVIATIONS = np.array([-0.02, 0.0, 0.02])
SAMPLE_SIZE = 1000
# Each learner's mean outcome log-loss and log-likelihood. `k4` is oversized.
SCORES = {"k1": (0.60, -6), "k2": (0.50, -9), "k3": (0.51, -8), "k4": (0.3, -5), "tabu": (0.7, -9)}


def build_validation(scores):
    return pd.concat(
        pd.DataFrame(
            {
                "learner": name,
                "fold": [1, 2, 3],
                "outcome_log_loss": loss + DEVIATIONS,
                "test_loglik": loglik - DEVIATIONS,
                "train_bic": 1.0,
                "n_parameters": 2 * SAMPLE_SIZE if name == "k4" else 10,
                "staged": name != "tabu",
            }
        )
        for name, (loss, loglik) in scores.items()
    )


@pytest.fixture(scope="module")
def build_choice(tmp_path_factory):
    """A function from the mean scores of waves a and b to the choice that is made on wave a."""
    rows = pd.DataFrame({"y": ["No", "Yes"] * 30, "x": ["A", "B", "C"] * 20})
    base = build_report_data(write_study(tmp_path_factory.mktemp("choice"), STUDY, a_csv=rows))

    def build(baseline=SCORES, latest=SCORES, logistic_loss=0.9):
        folds = {"a": build_validation(baseline), "b": build_validation(latest)}
        learner = select_learner(folds["a"], SAMPLE_SIZE)
        oversized = join_names(list_oversized_learners(folds["a"], SAMPLE_SIZE))
        choices = [
            {"wave": wave, "learner": learner, "reason": reason, "oversized": oversized}
            | compare_with_networks(folds[wave], learner)
            for wave, reason in [("a", "validation"), ("b", "baseline")]
        ]
        references = pd.DataFrame({"reference": "logistic", "fold": [1, 2, 3]})
        tables = {
            "choice": pd.DataFrame(choices),
            "validation": pd.concat(table.assign(wave=wave) for wave, table in folds.items()),
            "references": pd.concat(
                references.assign(wave=wave, outcome_log_loss=loss + DEVIATIONS)
                for wave, loss in [("a", 0.9), ("b", logistic_loss)]
            ),
            "priorities": pd.DataFrame({"wave": []}),
        }
        return ModelChoice(StudyData(base.study, base.tables.frames, [tables], [None]).outcomes[0])

    return build


def strip_tags(sentences):
    return Markup(" ").join(sentences).striptags()


def test_every_learner_and_reference_has_its_own_description():
    names = [*STUDY_LEARNERS, "k1", "k7", *REFERENCE_NAMES]
    assert len(set(map(describe_learner, names))) == len(names)


def test_explanation_follows_the_rule_on_the_baselines_scores(build_choice):
    choice = build_choice(latest=SCORES | {"k1": (0.1, -1)})
    text = strip_tags(choice.explain_selection())
    assert "rules out k4." in text
    assert "is 0.5000, by k2." in text and "the limit is 0.5115." in text
    assert "That leaves k2 and k3. Of these, k3 is chosen" in text
    assert {row["learner"]: row["verdict"] for row in choice.list_mean_scores("a")} == {
        "k1": "Ruled out: log-loss over the limit",
        "k2": "Within the limit, but lower log-likelihood",
        "k4": "Ruled out: too many parameters",
        **dict.fromkeys(["k3", "tabu", "logistic regression"], ""),
    }
    assert not any(row["verdict"] for row in choice.list_mean_scores("b"))


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"tabu": (0.5, -8)}, "The only candidate left is tabu."),
        ({"k1": (np.inf, -9), "k2": (np.inf, -8)}, "for comparison. That leaves k1 and k2."),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in subtract")
def test_explanation_states_no_limit_where_none_applied(build_choice, scores, expected):
    text = strip_tags(build_choice(scores, scores).explain_selection())
    assert expected in text and "limit" not in text


@pytest.mark.parametrize(
    ("network_scores", "logistic_loss", "detail", "summary"),
    [
        ((0.7, -9), 0.9, "", "no other kind of model"),
        ((0.4, -9), 0.9, "(tabu) beat the model at predicting “<Verdict>”", "“<Verdict>” clearly"),
        ((0.7, -7), 0.9, "together, but not “<Verdict>”", "together clearly better, but not"),
        ((0.7, -9), 0.4, "(logistic regression) predicted “<Verdict>”", "“<Verdict>” clearly"),
    ],
)
def test_better_model_in_the_latest_wave_is_reported(
    build_choice, network_scores, logistic_loss, detail, summary
):
    choice = build_choice(latest=SCORES | {"tabu": network_scores}, logistic_loss=logistic_loss)
    html = choice.describe_better_models()
    assert "<Verdict>" not in html
    assert html.startswith("Wave b: ") == bool(detail) and detail in html.striptags()
    text = " ".join(summarize_method(choice.data))
    assert summary in text and (", another kind of model" in text) == bool(detail)
