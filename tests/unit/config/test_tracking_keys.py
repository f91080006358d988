"""The errors that `stagewise check` reports for scales, measures and question sets."""

import re

import pytest
from support.preprocessing import write_study

from stagewise.commands.check import check_study

STUDY = """\
outcome: {outcome}
survey:
  waves:
    w: {{file: s.csv, year: 2018, {wave}}}
variables: {{y: {{}}, {variables}}}
question_sets: {{{sets}}}
{other_keys}
"""
ROWS = "y,a,b\n" + "".join(f"{n % 2},{n % 5 + 1},{n % 3 + 1}\n" for n in range(30))
RATINGS = "s: {type: rating, scale: [1, 5], columns: [a, b]}"


@pytest.fixture
def get_error(tmp_path):
    """A function from the parts of `STUDY` to the only error of that study."""

    def check(outcome="y", wave="", variables="", sets="", other_keys=""):
        text = STUDY.format(
            outcome=outcome, wave=wave, variables=variables, sets=sets, other_keys=other_keys
        )
        (error,) = check_study(write_study(tmp_path, text, s_csv=ROWS)).errors
        return error

    return check


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("scale: 1-5", r"the worst and the best raw value, such as \[1, 5\]"),
        ("scale: [1, 2, 3]", "the worst and the best"),
        ("scale: [Poor, Good]", "text as `levels`"),
        ("scale: [1.5, 3]", "whole number"),
        ("scale: [1, 1]", "2 to 101 points"),
        ("scale: [5, 1], levels: {L: [1, 2], H: [3, 4, 5]}", "'H' is out of order"),
        ("measures: top2", "needs a scale"),
        ("scale: [1, 5], measures: top4", "'top4' is not a measure"),
        ("scale: [1, 5], measures: nps", "scale of 0 to 10"),
        ("scale: [1, 3], measures: top3", "covers all 3 points"),
        ("scale: [1, 5], favourable: 6", "'6' is not a level"),
        ("scale: [1, 5], favourable: [1, 2, 3, 4, 5]", "lists every level"),
        ("predictor: [b]", "true or false"),
        ("formula: b, from: b", "both `from` and `formula`"),
    ],
)
def test_invalid_variable_is_reported_with_its_line(get_error, keys, message):
    assert re.search(f"line 5: variables.a.*{message}", get_error(variables=f"a: {{{keys}}}"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("columns: a", "type: is missing"),
        ("type: rating, columns: [a, A]", "'a' twice"),
        ("type: rating, columns: a, ticked: 1", "has no `ticked`"),
        ("type: rating, columns: [a, b], scale: [1, 5], missing: 5", "'5' is under both"),
        ("type: multiple_response, columns: [a, b], scale: [0, 1]", "has no `scale`"),
        ("type: multiple_response, columns: a, ticked: 1, choices: [1]", "Keep one kind"),
        ("type: multiple_response, columns: a, choices: {X: [1, 2, 3], Y: [3, 4, 5]}", "X and Y"),
    ],
)
def test_invalid_set_is_reported_once_with_its_line(get_error, keys, message):
    assert re.search(f"line 6: question_sets.s.*{message}", get_error(sets=f"s: {{{keys}}}"))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"variables": "a: {measures: nps}"}, "line 5: variables.a: `nps` needs"),
        ({"variables": "a: {indicator: x}"}, "line 5: .*does not apply to an item"),
        ({"variables": "A: {label: x}"}, "line 5: .*differs only by case"),
        ({"variables": "s: {from: a}"}, "line 6: .*also the name of a variable"),
        ({"sets": RATINGS + ", t: {type: rating, columns: b}"}, "line 6: .*also in the set s"),
        ({"wave": "columns: {s: a}"}, "line 4: .*for the set's 2 items"),
        ({"wave": "not_asked: s, columns: {s: a}", "sets": "s: {columns: a}"}, "type: is missing"),
        ({"outcome": "[y, y]"}, "line 1: .*twice"),
        ({"outcome": "{y: a}"}, "line 1: .*must be one value"),
        ({"outcome": "[y, a]", "wave": "not_asked: s"}, "`not_asked` in every wave"),
        (
            {"variables": "a: {predictor: false}", "other_keys": "model: {required: [[a, y]]}"},
            "line 7: .*`predictor: false`",
        ),
    ],
)
def test_conflict_between_blocks_is_reported_once(get_error, parts, message):
    assert re.search(message, get_error(**{"sets": RATINGS} | parts))
