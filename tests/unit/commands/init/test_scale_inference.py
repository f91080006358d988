"""Drafts of synthetic ratings without value labels."""

import numpy as np
import pytest
from support.drafts import (
    draft_from_frame,
    list_questioned_keys,
    save_and_load_study,
    simulate_ratings,
)

ITEMS = ["Q7FOOD", "Q7SHOPS", "Q7SIGNS", "Q7WIFI"]


def simulate_recommendation(factor):
    return np.clip(np.round(7 + 2.5 * factor), 0, 10).astype(int)


def test_battery_gets_its_scale_off_scale_codes_and_direction(tmp_path):
    survey, factor = simulate_ratings(["Q7ALL", *ITEMS], row_count=1500)
    rng = np.random.default_rng(2)
    is_careless = rng.random(len(survey)) < 0.1
    for name in ITEMS:
        survey.loc[rng.random(len(survey)) < 0.2, name] = 6
        survey.loc[rng.random(len(survey)) < np.where(is_careless, 0.5, 0.03), name] = 0
    survey["NETPRO"] = np.where(is_careless, 11, simulate_recommendation(factor))
    survey["Q9Gender"] = np.where(is_careless, 0, rng.integers(1, 3, len(survey)))
    survey["children"] = rng.integers(0, 4, len(survey))
    survey["weekly_trips"] = rng.integers(0, 7, len(survey))
    text, study = draft_from_frame(survey, "Q7ALL", tmp_path)
    battery, recommend = study.question_sets["Q7"], study.variables["NETPRO"]
    assert (list(battery.columns), battery.scale, battery.missing) == (ITEMS, (1, 5), ("0", "6"))
    assert (study.outcomes, study.get_label("Q7FOOD")) == (("Q7ALL", "NETPRO"), "Food")
    assert list(study.variables["Q7ALL"].levels)[-1] == "4 or 5"
    assert (recommend.measures, recommend.missing) == (("nps",), ("11",))
    assert study.variables["Q9Gender"].missing == ("0",)
    for name in ("children", "weekly_trips"):
        assert (study.variables[name].missing, study.variables[name].ordered) == ((), False)
    assert not list_questioned_keys(text)


@pytest.mark.parametrize("point_count", [4, 5, 6, 7, 10])
def test_no_point_of_a_complete_scale_is_missing(tmp_path, point_count):
    survey, _ = simulate_ratings(["overall", *ITEMS], point_count, seed=point_count)
    _, study = draft_from_frame(survey, "overall", tmp_path)
    assert {(v.scale, v.missing) for v in study.variables.values()} == {((1, point_count), ())}


def test_count_from_0_to_10_is_binned_and_is_not_a_rating(tmp_path):
    survey, factor = simulate_ratings(["overall", "information", "ACCURATE"])
    survey["trips"] = simulate_recommendation(factor)
    _, study = draft_from_frame(survey, "overall", tmp_path)
    assert (study.variables["trips"].bin_count, study.variables["trips"].rating) == (3, None)
    assert list(map(study.get_label, ["information", "ACCURATE"])) == ["Information", "Accurate"]


def test_one_edit_reverses_every_scale_of_unknown_direction(tmp_path):
    survey, _ = simulate_ratings(["overall", *ITEMS])
    text, _ = draft_from_frame(survey, "overall", tmp_path)
    assert list_questioned_keys(text) == ["scale"]
    study = save_and_load_study(text.replace("[1, 5]", "[5, 1]", 1), tmp_path)
    assert {spec.scale for spec in study.variables.values()} == {(5, 1)}


def test_school_grades_get_no_direction_without_evidence(tmp_path):
    survey, _ = simulate_ratings(["overall", *ITEMS])
    text, study = draft_from_frame(6 - survey, "overall", tmp_path)
    assert not any(spec.scale or spec.rating for spec in study.variables.values())
    assert list_questioned_keys(text) == ["ordered", "rating"]
    edited = text.replace("ordered: false", "scale: [5, 1]").replace(
        "rating: false", "scale: [5, 1]"
    )
    study = save_and_load_study(edited, tmp_path)
    assert list(study.variables["overall"].levels)[-1] == "1 or 2"
    assert all(study.variables[name].rating for name in ITEMS)


def test_recommendation_reverses_school_grades(tmp_path):
    survey, factor = simulate_ratings(["overall", *ITEMS])
    survey = (6 - survey).assign(recommend=simulate_recommendation(factor))
    _, study = draft_from_frame(survey, "overall", tmp_path)
    assert {study.variables[name].scale for name in ["overall", *ITEMS]} == {(5, 1)}


@pytest.mark.parametrize(("name", "levels"), [("left", ["Yes", "No"]), ("stress", ["High", "Low"])])
def test_undesirable_outcome_does_not_reverse_the_ratings(tmp_path, name, levels):
    survey, factor = simulate_ratings(ITEMS)
    survey[name] = np.where(factor < 0, *levels)
    text, study = draft_from_frame(survey, name, tmp_path)
    assert study.question_sets["Q7"].scale == (1, 5)
    assert list_questioned_keys(text) == ["scale"]


def test_item_that_is_worded_the_other_way_is_reversed_with_a_question(tmp_path):
    survey, factor = simulate_ratings([*ITEMS, "Q7NOISE"])
    survey["Q7NOISE"] = 6 - survey["Q7NOISE"]
    survey["happy"] = np.where(factor > 0, "Yes", "No")
    text, study = draft_from_frame(survey, "happy", tmp_path)
    assert (study.variables["Q7NOISE"].scale, study.question_sets["Q7"].scale) == ((5, 1), (1, 5))
    assert list_questioned_keys(text) == ["scale"]
