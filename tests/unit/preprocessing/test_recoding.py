"""Encoding of raw values as levels, the design columns, and the count of excluded rows."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from stagewise.errors import InputError
from stagewise.survey.design import SurveyDesign


def get_answers(result, name):
    """Return each row's level of variable `name` in file order, which the outcome records."""
    table = result.wave.answers.sort_values("y", kind="stable")
    return [None if pd.isna(level) else level for level in table[name]]


def build_rows(**columns):
    """Return a frame of `columns` whose outcome `y` is the row number."""
    table = pd.DataFrame(columns)
    return table.assign(y=range(len(table)))


def test_numeric_spellings_normalize_to_one_code(build_wave):
    result = build_wave(
        build_rows(a=["1", "1.0", " 1 ", "2"]), "a: {}, b: {from: a, levels: [1.0, 2]}"
    )
    assert get_answers(result, "a") == ["1", "1", "1", "2"]
    assert get_answers(result, "b") == ["1.0", "1.0", "1.0", "2"]


def test_none_na_yes_no_and_norway_are_ordinary_text(build_wave):
    rows = build_rows(a=["None", "NA", "null", ""], b=["NO", "DK", "NO", "on"])
    result = build_wave(rows, "a: {}, b: {levels: {Yes: [NO], No: [DK, on]}}")
    assert get_answers(result, "a") == ["None", "NA", "null", None]
    assert get_answers(result, "b") == ["Yes", "No", "Yes", "No"]


def test_labels_with_special_characters_are_preserved(build_wave):
    labels = ['<5 & "x"', "Κρήτη", "$5-$10", "=1+1", "</script>"]
    assert get_answers(build_wave(build_rows(a=labels), "a: {}"), "a") == labels


def test_missing_codes_are_per_variable(build_wave):
    result = build_wave(build_rows(a=[1, 8], b=[1, 8]), "a: {missing: [8]}, b: {}")
    assert (get_answers(result, "a"), get_answers(result, "b")) == (["1", None], ["1", "8"])
    assert list(result.wave.build_model_table()["a"].cat.categories) == ["1", "No answer"]


def test_observed_levels_ignore_case_and_sort_naturally(build_wave):
    result = build_wave(build_rows(a=["Zone 10", "zone 2", "Zone 2", "Zone  2"]), "a: {}")
    assert result.wave.variables["a"].levels == ("Zone 2", "Zone 10")


def test_recode_precedes_binning_and_bins_include_their_lower_cut(build_wave):
    rows = build_rows(age=["15 years", "34.9", "35", "dk", "55"])
    spec = "age: {recode: {15 years: 15}, missing: DK, cuts: [35, 55]}"
    expected = ["Under 35", "Under 35", "35 to under 55", None, "55 or more"]
    assert get_answers(build_wave(rows, spec), "age") == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*range(18, 80), 999], "999"),
        ([*range(18, 90), *[99] * 9], "99"),
        ([*range(11), 77, 88], "77, 88"),
        ([1, 2, 3, 4, 5, 8, 9], "8, 9"),
        ([*range(18, 80), -1, -2, -3, -8], "-8, -3, -2, -1"),
        ([-3.5, -1.5, 2.5, 7.5, -999], "-999"),
        ([1200.5, 3100, 5000, 99997, 99998], "99997, 99998"),
        ([*range(18, 90), 99], None),
        (list(range(101)), None),
        ([1, 2, 3, 4, 5, 7], "7"),
        (list(range(8)), None),
        ([-2, -1, 0, 1, 2], None),
        (list(range(-10, 30)), None),
    ],
)
@pytest.mark.parametrize("bins", ["cuts: [2]", "quantiles: 2"])
def test_discretization_rejects_reserved_codes(build_wave, values, expected, bins):
    rows = pd.DataFrame({"a": values, "y": 1})
    if expected:
        with pytest.raises(InputError, match=rf"`missing: \[{expected}\]`"):
            build_wave(rows, f"a: {{{bins}}}")
    missing = f"missing: [{expected or ''}]"
    binned = build_wave(rows, f"a: {{{bins}, {missing}}}").wave.answers["a"]
    assert binned.isna().sum() == sum(
        str(value) in (expected or "").split(", ") for value in values
    )


def test_discretization_rejects_a_code_labelled_as_nonresponse(build_study, tmp_path):
    rows = pd.DataFrame({"a": [0, 1, 2, 3], "y": 1})
    pyreadstat.write_sav(rows, str(tmp_path / "s.sav"), variable_value_labels={"a": {0: "Refusal"}})
    study = "outcome: y\nvariables: {y: {}, a: {cuts: [2]}}\n"
    study += "survey: {waves: {w: {file: s.sav, year: 2018}}}"
    with pytest.raises(InputError, match=r"'0' \(Refusal\) may mean no answer"):
        build_study(study)


@pytest.mark.parametrize("mark", ["NA", "n/a", "NaN", ".", "#NULL!"])
def test_missing_mark_among_numbers_is_no_answer_unless_declared(build_wave, mark):
    specs = f'a: {{}}, b: {{from: a, cuts: [2]}}, c: {{from: a, levels: [1, 2, "{mark}"]}}'
    result = build_wave(build_rows(a=["1", "2", mark]), specs)
    assert [get_answers(result, name)[2] for name in "abc"] == [None, None, mark]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1;1,2;1,20", "1;1,2;1,20"),
        ("1;1,2;1,2,3", "1;1,2;1,2,3"),
        ("3;1,2;1,3;2,3", "3;1,2;1,3;2,3"),
        ("3;1,2;1,3;2,9", "3;1,2;1,3;2,9"),
        ("1;1,5;2,5;3,5;5", "1;1.5;2.5;3.5;5"),
        ("1,0;1,3;1,7", "1;1.3;1.7"),
        ("1;500;1.000;2.500", "1;500;1.000;2.500"),
    ],
)
def test_decimal_commas_in_a_semicolon_file_are_inferred_per_column(build_wave, values, expected):
    rows = build_rows(a=values.split(";")).to_csv(sep=";", index=False)
    assert get_answers(build_wave(rows, "a: {}"), "a") == expected.split(";")


@pytest.mark.parametrize(
    ("new", "declared", "expected"),
    [
        ("Dissatisfied", "Satisfied", "VALUE"),
        ("Not satisfied", "Satisfied", "VALUE"),
        ("I do not agree", "I agree", "VALUE"),
        ("Iceland", "Ireland", "VALUE"),
        ("18-34", "18-24", "VALUE"),
        ("A-", "A+", "VALUE"),
        (">5", "<5", "VALUE"),
        ("Self employed", "Self-employed", "Self-employed"),
        ("Tres bien", "Très bien", "Très bien"),
    ],
)
def test_hint_suggests_only_a_spelling_variant(build_wave, new, declared, expected):
    with pytest.raises(InputError, match=rf"`recode: \{{.*: {expected}\}}`"):
        build_wave(build_rows(a=[declared, new]), f'a: {{levels: ["{declared}"]}}')


def test_levels_match_by_code_or_value_label(build_study, tmp_path):
    pyreadstat.write_sav(
        build_rows(q=[1, 2, 8, 9]),
        str(tmp_path / "survey.sav"),
        variable_value_labels={"q": {1: "Good", 2: "Bad", 8: "DK", 9: "Inap."}},
        missing_ranges={"q": [8, 9]},
    )
    result = build_study("""
outcome: y
survey: {waves: {w: {file: survey.sav, year: 2018}}}
variables:
  y: {}
  q: {}
  by_code: {from: q, levels: {Low: 2, High: 1}}
  by_label: {from: q, levels: {Low: Bad, High: Good, Unsure: DK}}
""")["w"]
    assert get_answers(result, "q") == ["Good", "Bad", None, None]
    assert get_answers(result, "by_code") == ["High", "Low", None, None]
    assert get_answers(result, "by_label") == ["High", "Low", "Unsure", None]


def test_undeclared_value_error_gives_the_row_and_the_fix(build_wave):
    with pytest.raises(InputError, match=r"column a, row 4: '6' .*variables.a.*`missing: \[6\]`"):
        build_wave(build_rows(a=[1, 2, 6]), "a: {levels: {Low: 1, High: 2}}")


@pytest.mark.parametrize("values", [range(30), [f"comment {n % 70}" for n in range(700)]])
def test_identifier_or_free_text_column_is_rejected(build_wave, values):
    with pytest.raises(InputError, match=r"column note: .*identifier or free text"):
        build_wave(pd.DataFrame({"note": values, "y": 1}), "note: {}")


def test_tied_quantiles_give_fewer_bins_and_a_notice(build_wave):
    rows = pd.DataFrame({"a": [0] * 8 + [1, 2], "y": 1})
    result = build_wave(rows, "a: {quantiles: 3, labels: [Low, Medium, High]}")
    assert result.wave.answers["a"].value_counts().to_dict() == {"Low": 8, "High": 2}
    edges = result.tables["variables"].query("variable == 'a'")[["low", "high"]]
    np.testing.assert_equal(edges.to_numpy(), [[np.nan, 1], [1, np.nan]])
    assert "2 of its 3 bins" in result.tables["notices"]["message"][0]


def test_quantiles_are_weighted(build_wave):
    rows = build_rows(a=[1, 2, 3, 4], w=[1, 1, 1, 3])
    assert build_wave(rows, "a: {quantiles: 2}").wave.variables["a"].cuts == (3,)
    assert build_wave(rows, "a: {quantiles: 2}", "weight: w").wave.variables["a"].cuts == (4,)


def test_cluster_cuts_separate_an_outlier(build_wave):
    result = build_wave(build_rows(a=[1, 2, 3, 2, 1, 20]), "a: {clusters: 2, labels: [Low, High]}")
    assert get_answers(result, "a") == ["Low"] * 5 + ["High"]


def test_weights_give_kishs_effective_base(build_wave):
    design = build_wave(build_rows(w=[1, 1, 1, 9]), survey="weight: w").wave.design
    weights = SurveyDesign.from_frame(design).total_weight
    assert weights.sum() ** 2 / (weights**2).sum() == pytest.approx((3 + 9) ** 2 / (3 + 9**2))


@pytest.mark.parametrize(
    ("key", "value"), [("weight", "-1"), ("weight", ""), ("count", "1.5"), ("cluster", "")]
)
def test_invalid_design_value_error_gives_the_row(build_wave, key, value):
    with pytest.raises(InputError, match=f"survey.csv, column w, row 3: .*{key}"):
        build_wave(build_rows(w=["1", value, "2"]), survey=f"{key}: w")


def test_cluster_ids_are_nested_within_strata(build_wave):
    rows = build_rows(s=["a", "a", "b", "b"], c=["1", "1.0", "1", "2"])
    design = build_wave(rows, survey="strata: s, cluster: c").wave.design
    assert sorted(design["cluster"]) == [0, 0, 1, 2]


def test_each_excluded_row_is_counted_once(build_wave):
    rows = "y,a,w,n\n1,x,1,5\n,x,,3\n2,x,0,2\n2,,1,7\n2,z,1,1\n2,z,1,0\n"
    result = build_wave(rows, "a: {}", "weight: w, count: n", "model: {missing: drop}")
    # Sums of column n: all rows; row 2; row 3; row 4; rows 1 and 5.
    assert dict(result.tables["sample"][["step", "respondents"]].to_numpy()) == {
        "read": 18,
        "no answer on the outcome": 3,
        "weight of zero": 2,
        "no answer: a": 7,
        "modelled": 6,
    }
    assert result.wave.design["count"].sum() == 7 + 6


def test_a_frequency_table_and_its_rows_give_the_same_wave(build_wave):
    table = pd.DataFrame({"a": [1, 2, 3, 4], "y": ["no", "no", "yes", "no"], "n": [7, 1, 2, 4]})
    aggregated = build_wave(table, "a: {quantiles: 2}", "count: n").wave
    disaggregated = build_wave(table.loc[table.index.repeat(table["n"])], "a: {quantiles: 2}").wave
    assert aggregated.variables == disaggregated.variables
    expanded = aggregated.answers.loc[aggregated.answers.index.repeat(aggregated.design["count"])]
    assert expanded.value_counts().equals(disaggregated.answers.value_counts())


def test_wave_is_invariant_to_row_order(build_wave):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "y": rng.choice(["No", "no", "yes"], 200),
            "a": rng.normal(size=200),
            "w": rng.integers(1, 4, 200) / 3,
            "c": rng.choice(list("abcdef"), 200),
            "geo": rng.choice(["AT11", "Wien", "DE", "ZZ99"], 200),
        }
    )
    settings = "a: {quantiles: 3}", "weight: w, cluster: c, region: geo"
    first, second = (
        build_wave(rows.sample(frac=1, random_state=seed), *settings).wave for seed in (1, 2)
    )
    for name, value in vars(first).items():
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(getattr(second, name), value, check_exact=True)
        elif name == "row_numbers":
            assert sorted(second.row_numbers) == sorted(value)
        else:
            assert getattr(second, name) == value
