"""Variables with a `formula`, on synthetic surveys."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import harmonize_study, write_study

from stagewise.config.loader import load_study
from stagewise.errors import InputError

# `y` numbers the rows, since a wave sorts them.
ROWS = "y,Q1,Trip type,n\n1,1,Work,2\n2,2,school,0\n3,4,Holiday,1\n4,5,,\n5,99,Work,3\n"


def get_answers(result, name="d"):
    answers = result.wave.answers.sort_values("y")[name]
    return "".join(answers.astype("str").fillna("-"))


def list_formula_notices(result):
    return result.tables["notices"].query("kind == 'formula'")["message"].tolist()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("q: {from: Q1, missing: 99}, d: {formula: q1 >= 4}", "0011-"),
        ("d: {formula: q + 1}, q: {from: Q1, recode: {99: 3}}", "23564"),
        ("q: {from: Q1, missing: 99}, d: {formula: q < 2 or n > 2}", "100-1"),
        ("d: {formula: Q1 != 99 and Q1 > 3}", "00110"),
        ("d: {formula: \"`trip TYPE` in ['WORK', 'School']\"}", "110-1"),
        ("d: {formula: is_missing(trip_type)}", "00010"),
        (
            "t: {from: Trip type, levels: {A: [Work, School], B: Holiday}}, d: {formula: t != 'a'}",
            "001-0",
        ),
        ("e: {formula: n * 2, missing: 0}, d: {formula: e + 1}", "5-3-7"),
        ("d: {formula: n - 2, cuts: [0], labels: [L, H]}", "HLL-H"),
        ("d: {formula: n > 0, levels: {N: 0, Y: 1}}", "YNY-Y"),
        (
            "Q1: {scale: [1, 5], levels: {L: [1, 2], H: [4, 5], X: 99}}, d: {formula: 6 - Q1}",
            "5421-",
        ),
    ],
)
def test_formula_gives_the_expected_answers(build_wave, variables, expected):
    assert get_answers(build_wave(ROWS, variables)) == expected


def test_variable_may_have_the_name_of_its_column(build_wave):
    assert get_answers(build_wave(ROWS, "n: {formula: n + 1}"), "n") == "312-4"


def test_missing_codes_of_a_wave_apply_once_to_a_column_of_the_same_name(build_study):
    text = (
        "outcome: y\nvariables: {y: {}, n: {formula: n + 1}}\n"
        "survey: {waves: {w: {file: s.csv, year: 2018, missing: {n: 3}}}}"
    )
    assert get_answers(build_study(text, s_csv=ROWS)["w"], "n") == "312--"


def test_result_is_binned_like_the_same_column_in_a_file(build_study):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({name: rng.integers(1, 3000, 200) for name in "ab"}).assign(y=[0, 1] * 100)
    rows["ready"] = (rows["a"] - rows["b"]) / 1000
    text = (
        "outcome: y\nsurvey: {waves: {w: {file: s.csv, year: 2018, decimal: ','}}}\n"
        "variables: {y: {}, ready: {quantiles: 4}, d: {formula: (a - b) / 1000, quantiles: 4}}"
    )
    result = build_study(text, s_csv=rows.to_csv(sep=";", decimal=",", index=False))["w"]
    assert result.wave.answers["d"].tolist() == result.wave.answers["ready"].tolist()
    assert set(result.tables["variables"].query("variable == 'd'")["column"]) == {"(a - b) / 1000"}


def test_value_labels_and_declared_missing_codes_apply(tmp_path):
    rows = pd.DataFrame({"y": [1, 2, 3, 4], "q": [1, 2, 8, 1]})
    labels = {"q": {1: "Bus", 2: "Train", 3: "Tram", 8: "Refused"}}
    text = (
        "outcome: y\nsurvey: {waves: {w: {file: s.sav, year: 2018}}}\n"
        "variables: {y: {}, d: {formula: \"q in ['bus', 'Tram']\"}}"
    )
    path = write_study(tmp_path, text)
    pyreadstat.write_sav(rows, tmp_path / "s.sav", variable_value_labels=labels)
    with pytest.raises(InputError, match=r"'8' \(Refused\) may mean no answer"):
        harmonize_study(load_study(path))
    pyreadstat.write_sav(
        rows, tmp_path / "s.sav", variable_value_labels=labels, missing_ranges={"q": [8]}
    )
    result = harmonize_study(load_study(path))["w"]
    assert (get_answers(result), list_formula_notices(result)) == ("10-1", [])


def test_each_wave_supplies_its_own_columns_and_missing_codes(build_study):
    text = """
outcome: y
variables: {y: {}, q: {from: A}, d: {formula: A + B, levels: [2, 3, 4]}}
survey:
  waves:
    a: {file: s.csv, year: 2018}
    b: {file: s.csv, year: 2019, columns: {q: C, B: A}, missing: {q: 2}}
    c: {file: s.csv, year: 2020, columns: {d: D}, not_asked: q}
    d: {file: s.csv, year: 2021, recode: {B: {1: 2}}}
    e: {file: s.csv, year: 2022, not_asked: [q, d]}
"""
    *results, last = build_study(text, s_csv="y,A,B,C,D\n1,1,1,2,4\n2,2,1,1,2\n").values()
    assert list(map(get_answers, results)) == ["23", "-3", "42", "34"]
    assert last.tables["notices"]["message"].tolist() == ["Wave e does not have q, d."]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("d: {formula: Q1 > 3}", r"row 6: '99' may mean no answer.*`missing: \{Q1: \[99\]\}`"),
        ("d: {formula: 'Q1 in [4, 5]'}", "'99' may mean no answer"),
        ("q: {from: Q1}, d: {formula: Q1 + 1}", r"Under variables.q, add `missing: \[99\]`"),
        ("q: {from: Q1, missing: 99}, d: {formula: q == 99}", r"use `is_missing\(NAME\)`"),
        ("p: {from: Q1}, q: {from: Q1, missing: 99}, d: {formula: Q1}", "p, q read the column"),
        ("d: {formula: Q11 > 3}", "no column 'Q11'.*Correct the formula"),
        ("d: {formula: trip_type > 1}", "not a number"),
        ("d: {formula: trip_type == 'Wrok'}", "no row has 'Wrok'. Did you mean 'Work'"),
        ("d: {formula: n / 0}", "every value is empty or missing. Check `variables.d.formula`"),
        ("d: {formula: n = 1}", "line 2: variables.d.formula: .* Compare with =="),
        ("d: {formula: n > 1 AND n < 3}", "lower-case"),
        ("d: {formula: n == 1 or 2}", r"NAME in \[1, 2\]"),
        ("d: {formula: Q1.a > 1}", "backticks"),
        ("d: {formula: n > 'a'}", "compare it with a column by =="),
        ("d: {formula: n in Q1}", "needs a list"),
        ("d: {formula: n is None}", "is not allowed"),
        ("d: {formula: 1 + 1}", "uses no column"),
        ("d: {formula: e}, e: {formula: d}", "line 2: variables.d.formula: uses 'e'"),
    ],
)
def test_invalid_formula_gives_a_specific_message(build_wave, variables, message):
    with pytest.raises(InputError, match=message):
        build_wave(ROWS, variables)


def test_operand_that_a_wave_does_not_ask_is_an_error_on_loading(tmp_path):
    text = (
        "outcome: y\nvariables: {y: {}, q: {}, d: {formula: q > 1}}\n"
        "survey: {waves: {w: {file: s.csv, year: 2018, not_asked: q}}}"
    )
    with pytest.raises(InputError, match=r"line 3: .*not_asked: holds 'q'.* Add d too"):
        load_study(write_study(tmp_path, text, s_csv=""))


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("d: {formula: \"trip_type in ['Work', 'Holliday']\"}", "nobody has 'Holliday'"),
        ("e: {formula: y + 1, predictor: false}, d: {formula: e > 3}", "d predicts y by"),
    ],
)
def test_doubtful_formula_gives_a_notice(build_wave, variables, expected):
    (notice,) = list_formula_notices(build_wave(ROWS, variables))
    assert expected in notice
