"""Drafts of synthetic columns that have texts or value labels."""

import re

import numpy as np
import pytest
from support.drafts import (
    draft_from_frame,
    draft_from_spss,
    list_questioned_keys,
    save_and_load_study,
)
from support.preprocessing import build_waves

QUALITY = ["Poor", "Fair", "Good", "Very good", "Excellent"]
FINNISH = ["Erittäin huono", "Huono", "Hyvä", "Erittäin hyvä"]


def sample_columns(**values):
    rng = np.random.default_rng(1)
    return {name: rng.choice(list(choices), 300) for name, choices in values.items()}


def get_levels(study, name):
    return list(build_waves(study)["2024"].variables[name].levels)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({1: "Yes", 2: "No"}, ["No", "Yes"]),
        ({1: "Agree", 2: "Do not agree"}, ["Do not agree", "Agree"]),
        ({1: "Very good", 2: "So-so", 3: "Bad"}, ["Bad", "So-so", "Very good"]),
    ],
)
def test_favourable_label_is_the_headline(tmp_path, labels, expected):
    survey = sample_columns(y=labels, sex="FM")
    text, study = draft_from_spss(survey, {"y": labels}, "y", tmp_path)
    assert get_levels(study, "y") == expected
    assert not list_questioned_keys(text)


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        (range(0, 101, 5), {0: "Worst possible", 50: "Middling", 100: "Best possible"}, (0, 100)),
        (range(1, 8), {1: "Very satisfied", 7: "Very dissatisfied", 99: "Refused"}, (7, 1)),
    ],
)
def test_labelled_anchors_are_answers_and_give_the_direction(tmp_path, values, labels, expected):
    _, study = draft_from_spss(sample_columns(y=values, sex="FM"), {"y": labels}, "y", tmp_path)
    assert (study.variables["y"].scale, study.variables["y"].missing) == (expected, ())


def test_numbers_written_with_their_labels_are_answers(tmp_path):
    survey = sample_columns(
        y=["1 - Very poor", "2", "3", "4", "5 - Very good"], age=["15 years", *range(16, 60)]
    )
    _, study = draft_from_frame(survey, "y", tmp_path)
    answers = build_waves(study)["2024"].answers
    assert answers.notna().all(axis=None)
    assert (answers["y"] == "4 or 5").sum() == np.isin(survey["y"], ["4", "5 - Very good"]).sum()


def test_negative_codes_are_missing_in_any_language(tmp_path):
    negative = {-1: "Ei osaa sanoa", -2: "Ei vastausta", -3: "Ei koske", -8: "Ei kysytty"}
    labels = {
        "y": dict(enumerate(FINNISH, start=1)) | negative,
        "car": {1: "Kyllä", 2: "Ei", -1: negative[-1], -2: negative[-2]},
        "trend": {-1: "Huonompi", 0: "Sama", 1: "Parempi"},
    }
    _, study = draft_from_spss(sample_columns(**labels), labels, "y", tmp_path)
    missing = {name: set(map(int, spec.missing)) for name, spec in study.variables.items()}
    assert missing == {"y": set(negative), "car": {-1, -2}, "trend": set()}


def test_other_category_with_a_reserved_code_is_an_answer(tmp_path):
    labels = {"mode_used": {1: "Bus", 2: "Car", 3: "Rail", 99: "Other"}}
    survey = sample_columns(y=["Yes", "No"], party=[*range(1, 8), 9, 77, 88], **labels)
    _, study = draft_from_spss(survey, labels, "y", tmp_path)
    assert "Other" in study.variables["mode_used"].levels
    assert study.variables["party"].missing == ("77", "88")


def test_text_battery_has_the_whole_scale_although_an_item_lacks_a_point(tmp_path):
    items = {f"How was it? [{item}]": QUALITY for item in ("Bar", "Room")}
    survey = sample_columns(overall=QUALITY, **items, **{"How was it? [Pool]": QUALITY[:-1]})
    _, study = draft_from_frame(survey, "overall", tmp_path)
    (battery,) = study.question_sets.values()
    assert (battery.label, list(battery.levels)) == ("How was it?", QUALITY)
    assert list(map(study.get_label, battery.columns)) == ["Bar", "Room", "Pool"]
    assert get_levels(study, "overall") == QUALITY
    assert study.variables["overall"].measures[0] == "top2"


def test_labelled_point_that_nobody_chose_stays_in_the_scale(tmp_path):
    survey = sample_columns(y=range(1, 5), sex="FM")
    _, study = draft_from_spss(survey, {"y": dict(enumerate(QUALITY, start=1))}, "y", tmp_path)
    assert get_levels(study, "y") == QUALITY


def test_scale_in_an_unknown_language_is_unordered_until_one_line_is_edited(tmp_path):
    survey = sample_columns(y=["Yes", "No"], lone=FINNISH[1:], **{f"k_{n}": FINNISH for n in "abc"})
    text, study = draft_from_frame(survey, "y", tmp_path)
    variables = build_waves(study)["2024"].variables
    assert [name for name in variables if variables[name].ordered] == ["y"]
    assert list_questioned_keys(text) == ["lone", "levels"]
    answer = f"    levels: {FINNISH}, ordered: true, rating: true}}"
    study = save_and_load_study(re.sub(r"(?m)^    levels: .*", answer, text), tmp_path)
    assert get_levels(study, "k_c") == FINNISH and study.variables["k_c"].rating
