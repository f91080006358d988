"""Row selection by `filter` and `exclude`, on synthetic surveys."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import harmonize_study, write_study

from stagewise.config.loader import load_study
from stagewise.errors import InputError

ROWS = "status,y,x\nPreview,junk,1\nComplete,Yes,1\ncomplete,No,2\nSpam,No,2\n,Yes,2\n"


def get_steps(result):
    return list(result.tables["sample"][["step", "respondents"]].itertuples(False, None))


def list_filter_notices(result):
    return result.tables["notices"].query("kind == 'filter'")["message"].tolist()


def test_each_row_is_counted_at_the_first_step_that_removes_it(build_wave):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({name: rng.integers(1, 5, 300) for name in ("y", "a", "b", "c", "n")})
    survey = "count: n, filter: {a: [1, 2.0], B: [1, 2, 3]}, exclude: {c: 4}"
    result = build_wave(rows, survey=survey)
    kept = rows.query("a <= 2 and b <= 3 and c != 4")
    assert get_steps(result) == [
        ("read", rows["n"].sum()),
        ("filter: a", rows.query("a > 2")["n"].sum()),
        ("filter: B", rows.query("a <= 2 and b == 4")["n"].sum()),
        ("exclude: c", rows.query("a <= 2 and b <= 3 and c == 4")["n"].sum()),
        ("modelled", kept["n"].sum()),
    ]
    actual = result.wave.design["count"].groupby(result.wave.answers["y"]).sum()
    assert actual.tolist() == kept.groupby("y")["n"].sum().tolist()


def test_removed_rows_affect_no_level_cut_point_region_or_error(build_wave):
    header = "status,y,x,w,n,geo\n"
    rows = "".join(f'ok,{"AB"[i % 2]},"{i},5",1,2,AT{i % 3 + 1}\n' for i in range(12))
    junk = 'test,junk,"1,2,3",,many,Atlantis\ntest,A,999,-1,-4,BE1\n'
    survey = "weight: w, count: n, region: geo, exclude: {status: test}"
    expected = build_wave(header + rows, "x: {quantiles: 2}", survey)
    actual = build_wave(header + junk + rows, "x: {quantiles: 2}", survey)
    assert actual.wave.variables == expected.wave.variables
    pd.testing.assert_frame_equal(actual.wave.design, expected.wave.design)
    pd.testing.assert_frame_equal(actual.tables["notices"], expected.tables["notices"])
    assert get_steps(actual) == [("read", 26), ("exclude: status", 2), ("modelled", 24)]


def test_errors_give_the_row_number_in_the_file(build_wave):
    with pytest.raises(InputError, match="column x, row 4: '2' is neither"):
        build_wave(ROWS, "x: {levels: [1]}", "filter: {status: COMPLETE}")


def test_empty_text_matches_empty_cells(build_wave):
    result = build_wave(ROWS, survey='exclude: {status: [Preview, ""]}')
    assert get_steps(result) == [("read", 5), ("exclude: status", 2), ("modelled", 3)]


def test_values_match_by_code_or_label(tmp_path):
    rows = pd.DataFrame({"y": [1, 2, 1, 2], "mode": [1, 1, 2, 3]})
    labels = {"mode": {1: "Online", 2: "Phone", 3: "Test"}}
    pyreadstat.write_sav(rows, tmp_path / "s.sav", variable_value_labels=labels)
    text = (
        "outcome: y\nvariables: {y: {}}\n"
        "survey: {filter: {mode: [online, 1, 2]}, waves: {w: {file: s.sav, year: 2018}}}"
    )
    result = harmonize_study(load_study(write_study(tmp_path, text)))["w"]
    assert get_steps(result) == [("read", 4), ("filter: mode", 1), ("modelled", 3)]


def test_filter_of_a_wave_replaces_that_of_the_survey(build_study):
    text = """
outcome: y
variables: {y: {levels: ["Yes", "No", junk]}}
survey:
  filter: {status: Complete}
  waves:
    a: {file: s.csv, year: 2018}
    b: {file: s.csv, year: 2019, filter: {x: 2}}
    c: {file: s.csv, year: 2020, filter: null}
"""
    results = build_study(text, s_csv=ROWS)
    assert [len(result.wave.answers) for result in results.values()] == [2, 3, 5]


@pytest.mark.parametrize(
    ("survey", "message"),
    [
        ("filter: {statos: a}", r"no column 'statos'. Did you mean 'status'.*`survey.filter`"),
        ("exclude: {z: a}", r"no column 'z'.*`survey.exclude`"),
        ("filter: {status: [Spam, Complxte]}", "no row has 'Complxte'. Did you mean '[Cc]omplete'"),
        ("filter: {status: Spam, x: 1}", "none of the 5 .* removes 4, `filter: x` removes 1"),
        ("exclude: {x: [1, 2]}", "none of the 5 respondents"),
        ("filter: {status: []}", "line 4: survey.filter.status: is empty"),
    ],
)
def test_invalid_filter_gives_a_specific_message(build_wave, survey, message):
    with pytest.raises(InputError, match=message):
        build_wave(ROWS, survey=survey)


@pytest.mark.parametrize(
    ("exclude", "hints"),
    [
        ("status: [Preview, Duplicate]", []),
        ("x: [7]", []),
        ("status: [Previev]", ["Did you mean 'Preview'?"]),
        ("x: [Preview]", ["That column holds numbers, so list the code."]),
    ],
)
def test_unmatched_exclude_value_gives_a_notice_only_if_it_looks_mistyped(
    build_wave, exclude, hints
):
    notices = list_filter_notices(build_wave(ROWS, survey=f"exclude: {{{exclude}}}"))
    assert [notice.partition(". ")[2] for notice in notices] == hints


def test_notice_quotes_no_identifier(build_wave):
    rows = pd.DataFrame({"y": [1, 2] * 10, "id": [f"person{index}" for index in range(20)]})
    assert list_filter_notices(build_wave(rows, survey="exclude: {id: person77}")) == []
