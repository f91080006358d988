"""Rating batteries and multiple-response sets, on synthetic surveys."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import harmonize_study, write_study

from stagewise.config.loader import load_study
from stagewise.errors import InputError


@pytest.fixture
def build_set(build_wave):
    """A function from a set's keys and columns, with cells split at `#`, to a harmonized wave."""

    def build(keys="", variables="", kind="multiple_response", **columns):
        rows = pd.DataFrame({name: cells.split("#") for name, cells in columns.items()})
        sets = f"question_sets: {{s: {{type: {kind}, columns: {list(columns)}, {keys}}}}}"
        return build_wave(rows.assign(y=rows.index), variables, other_keys=sets)

    return build


def get_mentions(result):
    """Return each choice's cells in the order of `y`, with `-` for no answer."""
    frame = result.wave.mentions["s"].loc[result.wave.answers["y"].sort_values().index]
    assert (frame.dtypes == "float64").all()
    return {c: "".join("-" if np.isnan(v) else f"{v:g}" for v in frame[c]) for c in frame}


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("Bus##bus#", "", "1010"),
        ("Bus#NA#Bus#NA", "", "1010"),
        ("1##1.0#", "", "1010"),
        ("3##3#", "", "1010"),
        ("Don't know###", "", "1000"),
        ("1#0##1", "", "10-1"),
        ("Yes#NO##yes", "", "10-1"),
        ("Checked#Unchecked#Unchecked#Checked", "", "1001"),
        ("Mentioned#Not mentioned##Mentioned", "", "10-1"),
        ("Bus#Not mentioned##Bus", "", "10-1"),
        ("0#0#0#0", "", "0000"),
        ("###", "", "0000"),
        ("1#2##1", "ticked: 1", "10-1"),
        ("1#0#9#1", "missing: 9", "10-1"),
        ("1##9#1", "missing: 9", "10-1"),
        ("1#-99##1", "recode: {-99: 0}", "10-1"),
    ],
)
def test_tick_box_is_a_mention_and_a_predictor(build_set, cells, keys, expected):
    result = build_set(keys, a=cells, b="1###1")
    assert get_mentions(result) == {"a": expected, "b": "1001"}
    wave = result.wave
    assert wave.variables["a"].levels == ("Not mentioned", "Mentioned")
    assert wave.variables["a"].predictor
    assert wave.get_level_codes("a").tolist() == wave.mentions["s"]["a"].fillna(-1).tolist()


def test_tick_boxes_can_be_counted_by_a_formula(build_set):
    result = build_set("predictor: false", "n: {formula: a + b}", a="Bus##Bus", b="##x")
    assert result.wave.answers.sort_values("y")["n"].tolist() == ["1", "0", "2"]
    assert list(result.wave.select_outcome("y").variables) == ["n", "y"]
    assert result.tables["variables"].query("variable == 'a'")["values"].tolist() == [
        "(blank)",
        "Bus",
    ]


def test_value_labels_decide_what_is_ticked_and_name_the_choices(tmp_path):
    rows = pd.DataFrame({"y": [1, 2, 3], "a": [1, 2, 9], "b": [2, 2, 1], "c": [2, 1, 2]})
    labels = {c: {1: "Not mentioned", 2: "Mentioned"} for c in "ab"} | {"c": {1: "Z", 2: "A"}}
    pyreadstat.write_sav(
        rows, tmp_path / "s.sav", variable_value_labels=labels, missing_ranges={"a": [9]}
    )
    text = (
        "outcome: y\nvariables: {y: {}}\nsurvey: {waves: {w: {file: s.sav, year: 2018}}}\n"
        "question_sets:\n  s: {type: multiple_response, columns: [a, b]}\n"
        "  t: {type: multiple_response, columns: c}"
    )
    result = harmonize_study(load_study(write_study(tmp_path, text)))["w"]
    assert get_mentions(result) == {"a": "01-", "b": "110"}
    assert list(result.wave.mentions["t"].sum().items()) == [("Z", 1), ("A", 2)]


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("Train;Bus#bus ##Bus; Train;", "", {"Bus": "1101", "Train": "1001"}),
        ("Bus, Train#Train", "", {"Bus": "10", "Train": "11"}),
        ("1,2#1,20#2.0", "", {"1": "110", "2": "101", "20": "010"}),
        ("1 3#2", "", {"1": "10", "2": "01", "3": "10"}),
        ("By bus#On foot", "", {"By bus": "10", "On foot": "01"}),
        ("A, b;C;#C;", "", {"A, b": "10", "C": "11"}),
        ("A, b|C#C", "separator: '|'", {"A, b": "10", "C": "11"}),
        ("A, b;C#C", "choices: [C, 'A, b']", {"C": "11", "A, b": "10"}),
        ("C,a, B#C", "choices: ['A, b', C]", {"A, b": "10", "C": "11"}),
        ("1,3#9#2", "choices: {1: A, 2: A, 3: B}, missing: 9", {"A": "1-1", "B": "1-0"}),
        ("1;3#2", "choices: {A: [1, 2], B: 3, C: 4}", {"A": "11", "B": "10", "C": "00"}),
        ("bus;rail#train", "recode: {rail: train}", {"bus": "10", "train": "11"}),
    ],
)
def test_delimited_column_is_split_into_its_choices(build_set, cells, keys, expected):
    result = build_set(keys, a=cells)
    assert list(get_mentions(result).items()) == list(expected.items())
    assert list(result.wave.variables) == ["y"]


def test_layouts_agree_whatever_the_row_order(build_wave):
    rng = np.random.default_rng(1)
    expected = pd.DataFrame(rng.random((300, 4)) < 0.4, columns=list("ABCD")).astype(float)
    expected = expected[expected.any(axis=1)].reset_index(drop=True)
    lists = [rng.permutation(np.flatnonzero(row)).astype(str) for row in expected.to_numpy()]
    rows = expected.join(pd.DataFrame([dict(enumerate(codes)) for codes in lists]).add_prefix("m"))
    rows = rows.assign(text=list(map(",".join, lists)), y=rows.index % 2)
    sets = """question_sets:
  boxes: {type: multiple_response, columns: [A, B, C, D]}
  text: &set {type: multiple_response, columns: text, choices: {0: A, 1: B, 2: C, 3: D}}
  codes: {<<: *set, columns: [m0, m1, m2, m3]}"""
    mentions = build_wave(rows, other_keys=sets).wave.mentions
    assert mentions["boxes"].value_counts().to_dict() == expected.value_counts().to_dict()
    for name in ("text", "codes"):
        pd.testing.assert_frame_equal(mentions[name], mentions["boxes"])
    sets = "question_sets: {text: {type: multiple_response, columns: text}}"
    first, second = (build_wave(r, other_keys=sets).wave for r in (rows, rows.iloc[::-1]))
    pd.testing.assert_frame_equal(first.mentions["text"], second.mentions["text"])


@pytest.mark.parametrize(
    ("keys", "columns", "message"),
    [
        ("", {"a": "1#2", "b": "2#1"}, "column a: .* among '1', '2'.*`ticked: .*`choices:"),
        ("", {"a": "1#0", "b": "0#9"}, "column b: it is unclear"),
        ("", {"a": "1#", "b": "#-99"}, "column b: it is unclear"),
        ("", {"a": "Bus#", "b": "#No"}, "column b: it is unclear"),
        ("", {"a": "1#0", "b": "#"}, "column b: every value is empty"),
        ("ticked: Yxs", {"a": "Yes#No", "b": "No#No"}, "no row has 'Yxs'"),
        ("ticked: 1", {"a": "1#2#99", "b": "1#2#2"}, "'99' may mean no answer"),
        ("", {"a": "A, b;C#C"}, "whether ';' or ',' separates"),
        ("", {"a": "bus train#bus#train"}, '`separator: " "`'),
        ("", {"a": "1.3#2"}, "whether '.' separates"),
        ("", {"a": "Bus,Car, as driver#Bus"}, "'Car, as driver' may be one choice"),
        ("", {"a": "Yes, often#" * 5 + "No"}, "'Yes, often' may be one choice"),
        ("", {"a": "#".join(f"text{n}" for n in range(12))}, "12 different choices"),
        ("", {"a": "#"}, "every value is empty"),
        ("choices: [1, 2]", {"a": "1,2#2#1,7"}, r"row 4: '7' is not among.*question_sets.s, add"),
    ],
)
def test_ambiguous_values_give_a_specific_message(build_set, keys, columns, message):
    with pytest.raises(InputError, match=message):
        build_set(keys, **columns)


def test_waves_refer_to_a_set_by_its_name(build_study):
    text = """
outcome: y
variables: {y: {}}
question_sets:
  s: {type: multiple_response, columns: [m1, m2], choices: {1: A, 2: B}}
  r: {type: rating, columns: [m1, m2], scale: [1, 3]}
survey:
  waves:
    a: {file: s.csv, year: 2018}
    b:
      file: s.csv
      year: 2019
      columns: {s: [m2, k, m1], r: [k, m1]}
      missing: {r: 2}
      recode: {s: {3: 1}}
    c: {file: s.csv, year: 2020, not_asked: [s, r]}
"""
    a, b, c = build_study(text, s_csv="y,m1,m2,k\n1,1,2,2\n2,2,,3\n").values()
    assert (get_mentions(a), get_mentions(b)) == ({"A": "10", "B": "11"}, {"A": "11", "B": "11"})
    answers = b.wave.answers.sort_values("y").astype("str").fillna("-")
    assert answers[["m1", "m2"]].to_numpy().tolist() == [["-", "1"], ["3", "-"]]
    assert (c.wave.mentions, list(c.wave.variables)) == ({}, ["y"])
    assert c.tables["notices"]["message"].tolist() == ["Wave c does not have s, r."]


def test_entry_overrides_the_keys_of_a_rating_set(build_set):
    variables = "a: {measures: top1}, b: {levels: {L: [1, 2], H: 3}}"
    keys = "scale: [1, 3], cuts: [2], labels: [Low, High], missing: 9"
    cells = dict.fromkeys("abc", "1#2#3#9")
    actual = build_set(keys, variables, "rating", **cells).wave.variables
    assert [(actual[n].levels, actual[n].measures, actual[n].rating) for n in "abc"] == [
        (("Low", "High"), ("top1",), True),
        (("L", "H"), ("top1", "mean"), True),
        (("Low", "High"), ("top1", "mean"), True),
    ]


def test_rating_set_of_texts_needs_their_order(build_set):
    with pytest.raises(
        InputError, match=r"order of 'Good', 'Poor' is unknown. Under question_sets"
    ):
        build_set(kind="rating", a="Good#Poor")


def test_trip_purposes_agree_with_pandas(shared, tmp_path):
    path = shared / "data/sfo/sfo_2018.csv.gz"
    codes = pd.read_csv(path).filter(like="Q2PURP").replace(0, np.nan).dropna(how="all")
    choices = {"Business": [1, 5], "Other": [2, 3, 4, 6, 7, 10, 13]}
    text = f"""
outcome: PEAK
variables: {{PEAK: {{}}}}
survey: {{waves: {{w: {{file: "{path}", year: 2018}}}}}}
question_sets:
  s: {{type: multiple_response, columns: {list(codes)}, choices: {choices}, missing: 0}}
"""
    mentions = harmonize_study(load_study(write_study(tmp_path, text)))["w"].wave.mentions["s"]
    expected = {name: codes.isin(values).any(axis=1).mean() for name, values in choices.items()}
    assert mentions.mean().to_dict() == pytest.approx(expected)
