"""`stagewise init` drafts a study that passes `check` without edits."""

import numpy as np
import pandas as pd
import pytest
from support.drafts import draft_from_frame, list_questioned_keys, simulate_ratings
from support.preprocessing import build_waves
from typer.testing import CliRunner

from stagewise.commands.cli import app
from stagewise.commands.init.selection import TARGET_PREDICTOR_COUNT
from stagewise.config.loader import load_study
from stagewise.errors import InputError


@pytest.fixture(scope="module")
def raw_export():
    rng = np.random.default_rng(1)

    def sample_values(*values):
        return rng.choice(values, 300)

    return pd.DataFrame(
        {
            "Case": range(300),
            "E-mail": [f"person{n}@example.org" for n in range(300)],
            "Anything else?": [f"remark number {n}" for n in range(300)],
            "Started": sample_values("2024-03-01", "2024-03-02"),
            "Land": sample_values("AT", "DK", "NO", "SE"),
            "Region": sample_values("Wien", "Tirol", "Hovedstaden", "Stockholm"),
            "Final weight": rng.uniform(0.3, 2, 300),
            "Age": np.append(rng.integers(18, 90, 298), [999, 999]),
            "Spend: €": rng.lognormal(3, 1, 300).round(2),
            "Mood": sample_values(-2, -1, 0, 1, 2),
            "Stars": sample_values(1, 2, 3, 4, 5, -1, 9),
            "Size": sample_values("Large town", "Rural", "Small town"),
            "#odd {1}": sample_values(
                '<5 & "x"', "Κρήτη", "=1+1", "null", "a: b", "- x", "~", "*a"
            ),
            "How was it?": sample_values(
                "Satisfied", "Very dissatisfied", "Neither", "Very satisfied", "DK"
            ),
        }
    )


def test_raw_export_gives_variables_design_and_missing_codes(raw_export, tmp_path):
    text, study = draft_from_frame(raw_export, "how was it", tmp_path)
    assert set(study.variables) == {
        *("How was it?", "Land", "Age", "Spend: €", "Mood", "Stars", "Size", "#odd {1}")
    }
    assert "example.org" not in text and "remark" not in text
    assert (study.survey.weight, study.survey.region) == ("Final weight", "Region")
    missing = {name: spec.missing for name, spec in study.variables.items() if spec.missing}
    assert missing == {
        "How was it?": ("DK",),
        "Age": ("999",),
        "Stars": ("-1", "9"),
        "#odd {1}": ("null",),
    }
    variables = build_waves(study)["2024"].variables
    assert variables["How was it?"].levels == (
        *("Very dissatisfied", "Neither", "Satisfied", "Very satisfied"),
    )
    assert set(variables["#odd {1}"].levels) == set(raw_export["#odd {1}"]) - {"null"}
    assert {name for name in variables if variables[name].ordered} == {
        *("How was it?", "Age", "Spend: €", "Mood")
    }


def test_most_associated_questions_are_selected_and_others_listed(tmp_path):
    table = pd.DataFrame(np.random.default_rng(1).integers(1, 4, (400, 21))).add_prefix("q")
    table["y"] = table["q19"] + table["q20"]
    text, study = draft_from_frame(table, "y", tmp_path)
    assert len(study.predictors) == TARGET_PREDICTOR_COUNT
    assert {"q19", "q20"} <= set(study.variables)
    omissions = text.partition("# Left out")[2].replace(",", " ").replace(".", " ").split()
    assert set(table) - set(study.variables) == set(omissions) & set(table)


def test_unrelated_demographics_are_kept_and_fieldwork_records_are_not(tmp_path):
    survey, factor = simulate_ratings(["overall", *(f"Q1_{n}" for n in range(13))])
    rng = np.random.default_rng(2)
    survey["Q20Gender"] = rng.choice(["Female", "Male"], len(survey))
    survey["Q21Age"] = rng.integers(18, 80, len(survey))
    survey["colour"] = rng.choice(["Red", "Blue"], len(survey))
    survey["interviewer"] = np.where(factor > 0, "A", "B")
    survey["Q3COM1"] = np.where(factor > 1, 1, 2)
    survey["would_recommend"] = np.where(factor > 0, "Yes", "No")
    _, study = draft_from_frame(survey, "overall", tmp_path)
    assert {name for name in study.predictors if "_" not in name} == {"Q20Gender", "Q21Age"}
    assert "would_recommend" not in study.variables
    assert study.report.breakdowns == ("Q21Age", "Q20Gender")
    assert study.get_label("Q21Age") == "Age"


def test_long_headers_get_short_distinct_names(tmp_path):
    header = "Please read how your answers are kept. " * 30
    survey, _ = simulate_ratings(["overall", *(f"{header}[{item}]" for item in ("Bar", "Café"))])
    survey[f"{header}Do you agree?"] = np.resize(["Yes", "No"], len(survey))
    survey[f"{header}Are you sure?"] = np.resize(["Yes", "No", "No"], len(survey))
    _, study = draft_from_frame(survey, "overall", tmp_path)
    assert max(map(len, study.variables)) < 50
    assert {study.get_column("2024", name) for name in study.variables} == set(survey)


def test_command_takes_several_outcomes_and_prints_the_questions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = {"happy": ["Yes", "No"] * 30, "Come again?": ["Yes", "No", "No"] * 20}
    pd.DataFrame(answers | {"sex": list("FFMMM") * 12}).to_csv("survey.csv", index=False)
    arguments = ["init", "survey.csv", "--outcome", "happy", "--outcome", "Come again?"]
    output = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    assert load_study(tmp_path / "study.yaml").outcomes == ("happy", "come_again")
    lines = (tmp_path / "study.yaml").read_text().split("\n")
    line_number = next(n for n, line in enumerate(lines, start=1) if "year:" in line)
    assert f"study.yaml, line {line_number}: When was the fieldwork?" in output


def test_nominal_outcome_gets_a_question_about_its_headline(tmp_path):
    text, study = draft_from_frame({"y": ["Bus", "Car"] * 30, "x": list("aab") * 20}, "y", tmp_path)
    assert list_questioned_keys(text) == ["level"]
    assert study.variables["y"].ordered is False


def test_frequency_table_gets_a_count_column(tmp_path):
    table = pd.DataFrame({"a": list("xxzz"), "y": list("nyny"), "count": [5, 1, 2, 7]})
    assert draft_from_frame(table, "y", tmp_path)[1].survey.count == "count"


@pytest.mark.parametrize(
    ("outcome", "message"), [("Anything else?", "cannot be the outcome"), ("Moood", "mean 'Mood'")]
)
def test_unusable_or_unknown_outcome_is_rejected(raw_export, tmp_path, outcome, message):
    with pytest.raises(InputError, match=message):
        draft_from_frame(raw_export, outcome, tmp_path)


def test_row_of_units_gives_no_labels(tmp_path):
    ratings, _ = simulate_ratings(["overall", "food", "staff", "price"])
    units = pd.DataFrame("-", [0], ratings.columns)
    _, study = draft_from_frame(pd.concat([units, ratings]), "overall", tmp_path)
    assert study.get_label("food") == "Food"
