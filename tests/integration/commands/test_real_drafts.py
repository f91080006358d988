"""Drafts of real surveys. Expected codes are those of the raw files, and counts are recomputed."""

import pandas as pd
import pytest
from support.drafts import draft_and_load_study, list_questioned_keys


def test_spss_value_labels_give_levels_and_missing_codes(shared, tmp_path):
    path = shared / "data/surveys/ZA6863_sample.sav"
    text, study = draft_and_load_study(path, "qa8a_9", tmp_path)
    outcome = study.variables["qa8a_9"]
    assert outcome.levels == {"Tend not to trust": ("2",), "Tend to trust": ("1",)}
    assert outcome.missing == ("3",)
    assert "missing: [3]  # 3 is DK" in text
    assert (study.survey.weight, study.survey.region, study.latest) == ("wex", "nuts", "2017")
    assert not {"uniqid", "wex", "doi"} & set(study.variables)


def test_reserved_codes_of_a_0_to_10_scale_are_missing(shared, tmp_path):
    path = shared / "data/surveys/ess9_germany.csv"
    text, study = draft_and_load_study(path, "stflife", tmp_path)
    assert study.variables["stflife"].missing == ("77", "88")
    assert study.variables["stflife"].scale == (0, 10)
    assert list_questioned_keys(text)[:2] == ["year", "scale"]
    assert (study.survey.weight, study.survey.region) == ("pspwght", "region")


def test_airport_draft_is_short_and_agrees_with_the_data_dictionary(shared, tmp_path):
    path = shared / "data/sfo/sfo_2018.csv.gz"
    text, study = draft_and_load_study(path, "Q7ALL", tmp_path)
    assert text.count("\n") < 80
    assert study.outcomes == ("Q7ALL", "NETPRO")
    overall, recommend = (study.variables[name] for name in study.outcomes)
    assert (overall.scale, overall.missing, overall.measures[0]) == ((1, 5), ("BLANK",), "top2")
    assert (recommend.scale, recommend.missing, recommend.measures) == ((0, 10), ("11",), ("nps",))
    items = set(pd.read_csv(path, nrows=0).filter(regex="^Q7")) - {"Q7ALL"}
    assert set(study.question_sets["Q7"].columns) == items
    assert {(s.scale, s.missing) for s in study.question_sets.values()} == {((1, 5), ("0", "6"))}
    other_predictors = {name for name in study.predictors if not study.variables[name].rating}
    assert other_predictors == {"BAREA", "Q2PURP1", "Q20Age", "Q21Gender", "Q22Income"}
    assert (study.survey.weight, study.get_label("Q7STORE")) == ("WEIGHT", "Store")


@pytest.mark.parametrize(
    ("file_name", "outcome"), [("sfo/sfo_2010.csv.gz", "Q6N"), ("surveys/sfo_2015.csv", "Q7ALL")]
)
def test_direction_is_one_question_without_a_recommendation(shared, tmp_path, file_name, outcome):
    text, study = draft_and_load_study(shared / "data" / file_name, outcome, tmp_path)
    assert list_questioned_keys(text) == ["scale"]
    assert {spec.scale for spec in study.variables.values()} == {(1, 5), None}
    assert study.variables[outcome].missing == ("0", "6")
