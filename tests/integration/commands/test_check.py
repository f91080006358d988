"""`stagewise check` reports all errors of a study together."""

from types import SimpleNamespace

import pytest
from support.preprocessing import write_study

from stagewise.commands.check import check_study
from stagewise.runtime.startup import start_run

VALID_STUDY = """
outcome: y
survey:
  weight: w
  region: geo
  waves:
    one: {file: one.csv, year: 2018}
variables:
  a: {levels: [x, z]}
  b: {}
  rate: {indicator: rate}
  y: {}
indicators:
  rate: {file: rate.csv, where: {sex: T}, kind: per_person}
scenarios:
  S: {given: {b: High}}
"""
FILES = {
    "one_csv": "y,a,b,w,geo\n1,x,Low,1,AT11\n2,z,High,1,AT12\n,z,Low,1,AT12\n",
    "bad_csv": "y,a,w,geo\n1,x,-1,AT11\n2,q,1,AT12\n",
    "rate_csv": "geo,sex,2018\nAT11,T,1\nAT12,T,2\nAT12,F,3\n",
}


def check_edited_study(tmp_path, *changes):
    """Check VALID_STUDY after replacing the text of each `(old, new)` in `changes`."""
    text = VALID_STUDY
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return check_study(write_study(tmp_path, text, **FILES))


def test_unusable_slides_template_stops_the_check_and_the_start_of_a_run(tmp_path, capsys):
    result = check_edited_study(
        tmp_path, ("scenarios:", "report: {slides_template: one.csv}\nscenarios:")
    )
    (error,) = result.errors
    assert "one.csv is not a readable PowerPoint presentation" in error
    with pytest.raises(SystemExit):
        start_run(
            SimpleNamespace(is_main_process=False),
            {"study": tmp_path / "study.yaml", "out": tmp_path / "out"},
        )
    assert error in capsys.readouterr().err


def test_valid_study_gives_its_sample_and_routes(tmp_path):
    result = check_edited_study(tmp_path)
    assert result.errors == []
    assert result.sample.to_numpy().tolist() == [
        ["read", 3],
        ["no answer on the outcome", 1],
        ["modelled", 2],
    ]
    assert list(result.routes["route"]) == ["published"]


def test_errors_of_the_study_file_and_data_files_are_reported_together(tmp_path):
    waves = "\n    two: {file: bad.csv, year: 2019}\n    three: {file: absent.csv, year: 2020}"
    result = check_edited_study(
        tmp_path,
        ("weight:", "wieght:"),
        ("year: 2018}", "year: 2018}" + waves),
        ("sex: T", "sex: M"),
        ("b: High", "b: Hihg"),
    )
    expected = ["Did you mean 'weight'", "absent.csv does not exist", "sex is not 'M'"]
    expected += ["no column 'b'", "row 2: '-1'", "row 3: 'q'", "'Hihg' is not a level of b"]
    assert len(result.errors) == len(expected)
    for message, text in zip(result.errors, expected, strict=True):
        assert text in message


@pytest.mark.parametrize(
    "change",
    [
        ("outcome: y", "outcome: why"),
        ("  region: geo\n", ""),
        ("  region: geo", "  region: geo\n  baseline: zero"),
        ("indicator: rate", "indicator: rates"),
        ("rate.csv", "rates.csv"),
        ("{file: rate.csv, where: {sex: T}, kind: per_person}", "{formula: rate * 2}"),
        ("{file: rate.csv, where: {sex: T}, kind: per_person}", "{formula: 'open(1)'}"),
        ("kind: per_person", "kind: each"),
        ("scenarios:", "geography: {crosswalks: absent}\nscenarios:"),
        ("scenarios:", "geography: {crosswalks: one.csv}\nscenarios:"),
        ("scenarios:", "geography: {boundaries: one.csv}\nscenarios:"),
        ("scenarios:", "geography: {population: inhabitants}\nscenarios:"),
        ("scenarios:", "model: {order: [a, b, rate, c]}\nscenarios:"),
        ("scenarios:", "model: {required: [[y, a]]}\nscenarios:"),
        ("[x, z]}", "[x, z], cuts: [1]}"),
        ("year: 2018", "year: soon"),
    ],
    ids=lambda change: change[1].strip(),
)
def test_one_invalid_setting_gives_one_error(tmp_path, change):
    assert len(check_edited_study(tmp_path, change).errors) == 1


def test_oversized_model_is_reported_without_fitting(tmp_path):
    names = [f"q{number}" for number in range(25)]
    rows = "\n".join([",".join(names), *(",".join([level] * 25) for level in "12345" * 4)])
    text = (
        "outcome: q0\nsurvey: {waves: {w: {file: wide.csv, year: 2018}}}\n"
        f"variables: {{{', '.join(names)}}}\nmodel: {{learners: [bhc]}}"
    )
    (message,) = check_study(write_study(tmp_path, text, wide_csv=rows)).errors
    assert "bhc" in message and "adaptive" in message


def test_notice_names_the_level_that_a_rare_level_is_pooled_with(tmp_path):
    def get_notices(rare_level):
        rows = ["x"] * 40 + ["z"] * 30 + [rare_level] * 3
        survey = "y,a\n" + "".join(f"{row % 2},{level}\n" for row, level in enumerate(rows))
        text = "outcome: y\nsurvey: {waves: {one: {file: one.csv, year: 2018}}}\n"
        path = write_study(tmp_path, text + "variables: {a: {}, y: {}}", one_csv=survey)
        return check_study(path).notices

    (notice,) = get_notices("q")
    assert "the model pools q with x" in notice
    assert get_notices("") == []
