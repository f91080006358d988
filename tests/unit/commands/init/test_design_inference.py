"""The weight, the year and the test responses of drafts of synthetic surveys."""

import numpy as np
import pandas as pd
import pytest
from support.drafts import draft_and_load_study, draft_from_frame, list_questioned_keys
from support.preprocessing import build_waves

ANSWERS = {"happy": ["Yes", "No", "Yes"] * 40, "sex": list("FM") * 60}
WEIGHTS = np.random.default_rng(1).uniform(0.5, 1.5, 120)
COUNTRIES, POPULATIONS = np.repeat(["DE", "AT", "MT"], 40), np.repeat([80, 9, 0.5], 40)


@pytest.mark.parametrize(
    ("columns", "expected", "is_questioned"),
    [
        (
            {"cntry": COUNTRIES, "pspwght": WEIGHTS, "anweight": WEIGHTS * POPULATIONS},
            "anweight",
            0,
        ),
        ({"cntry": COUNTRIES, "w1": WEIGHTS, "wex": WEIGHTS * POPULATIONS}, "wex", 0),
        ({"pspwght": WEIGHTS, "anweight": WEIGHTS * 3}, "pspwght", 0),
        ({"cntry": COUNTRIES, "pspwght": WEIGHTS}, "pspwght", 1),
        ({"weight": WEIGHTS * 80}, None, 1),
        ({"adult_wgt": WEIGHTS, "household_wgt": WEIGHTS[::-1]}, None, 1),
    ],
)
def test_weight_is_justified_or_questioned(tmp_path, columns, expected, is_questioned):
    text, study = draft_from_frame(ANSWERS | columns, "happy", tmp_path)
    assert study.survey.weight == expected
    assert list_questioned_keys(text) == ["weight"] * is_questioned


@pytest.mark.parametrize(
    ("file_name", "columns", "expected"),
    [
        ("export.csv", {"Date submitted": "1980-01-01 00:00:00"}, None),
        ("export.csv", {"Date joined": "2011-04-01"}, None),
        ("trend 2019-2021.csv", {}, None),
        ("export.csv", {"Timestamp": "5/1/2023 10:00:00"}, 2023),
        ("export January 2024.csv", {"EndDate": "2023-11-05"}, 2023),
        ("ZA2016 wave 2019.csv", {}, 2019),
    ],
)
def test_year_is_justified_or_questioned(tmp_path, file_name, columns, expected):
    text, study = draft_from_frame(ANSWERS | columns, "happy", tmp_path, file_name)
    assert study.latest == (str(expected) if expected else "1")
    assert list_questioned_keys(text) == ([] if expected else ["year"])


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        (["IP Address", "Offline"], ["Survey Preview", "Spam", "Survey Test", "Imported Spam"]),
        ([0, 4, 16], [1, 2, 8, 9, 12, 17]),
    ],
)
def test_qualtrics_preview_and_spam_rows_are_excluded(tmp_path, valid, invalid):
    rows = [
        ["Response Type", "Would you ride again?", "Ticket"],
        [f'{{"ImportId":"{name}"}}' for name in ("status", "QID1", "QID2")],
        *([status, "No", "Test ticket"] for status in invalid),
        *zip(valid * 60, ANSWERS["happy"], ["Single", "Season"] * 60, strict=False),
    ]
    pd.DataFrame(rows, columns=["Status", "Q1", "Q2"]).to_csv(tmp_path / "s.csv", index=False)
    text, study = draft_and_load_study(tmp_path / "s.csv", "Q1", tmp_path)
    answers = build_waves(study)[study.latest].answers
    assert answers["Q1"].value_counts().to_dict() == {"Yes": 80, "No": 40}
    assert list(study.variables) == ["Q1", "Q2"] and "Test ticket" not in text


def test_numeric_status_of_another_source_excludes_nobody(tmp_path):
    _, study = draft_from_frame(ANSWERS | {"Status": [0, 1, 2, 8] * 30}, "happy", tmp_path)
    assert not study.survey.exclude and "Status" in study.predictors
