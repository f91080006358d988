"""Regression cases on small synthetic surveys: data loss, disclosure and suppressed findings."""

import json
import re

import pandas as pd
import pytest

import stagewise as sw


def run_case(copy_case, name):
    run = copy_case(name)
    process = run.run_command("run", "study.yaml", "--cores", "1")
    assert process.returncode == 0, process.stderr
    return run, pd.read_csv(run.directory / "survey.csv"), run.read_workbook()


def get_level_shares(workbook):
    levels = workbook["explorer"].dropna(subset="level_1").query("outcome_level == 'High'")
    return levels[levels["level_2"].isna()].set_index("level_1")["estimate"]


def assert_level_is_not_named(run, level):
    assert not re.search(rf"\b{level}\b", run.read_workbook_text())
    for file in [run.page_path, *run.page_path.parent.glob("figures/*.svg")]:
        assert not re.search(f'[>"“ ]{level}[<"”]', file.read_text("utf-8")), file


def test_output_directory_containing_the_survey_is_rejected_before_any_write(copy_case):
    run = copy_case("output-overwrites-survey")

    def read_directory():
        return {path: path.is_file() and path.read_bytes() for path in run.directory.rglob("*")}

    before = read_directory()
    process = run.run_command("run", "study.yaml", "--out", ".")
    assert process.returncode == 1 and "tables/sample.csv" in process.stderr
    assert read_directory() == before


def test_extreme_weight_fails_the_run_with_its_row_number(copy_case):
    run = copy_case("one-extreme-weight")
    process = run.run_command("run", "study.yaml")
    weights = pd.read_csv(run.directory / "survey.csv")["w"]
    row_number, effective_size = weights.idxmax() + 2, weights.sum() ** 2 / (weights**2).sum()
    assert process.returncode == 1 and not run.page_path.exists()
    assert f"column w, row {row_number}: " in process.stderr
    assert f"base of {effective_size:.1f}" in process.stderr


def test_rare_level_does_not_suppress_the_gender_contrast(copy_case):
    run, survey, workbook = run_case(copy_case, "rare-level-hides-driver")
    shares = survey["sat"].eq("High").groupby(survey["gender"]).mean().drop("Other")
    first_card = re.search(
        r"<h4>(.*?)</h4>.*?(\d+)-point gap", run.page_path.read_text("utf-8"), re.S
    )
    assert first_card.groups() == ("Gender", f"{100 * (shares.max() - shares.min()):.0f}")
    assert dict(get_level_shares(workbook)[shares.index]) == pytest.approx(dict(shares), abs=0.005)


def test_rare_level_cannot_be_recovered_by_differencing_the_total(copy_case):
    run, survey, workbook = run_case(copy_case, "leak-model-probability")
    assert_level_is_not_named(run, "Other")
    assert "probability" not in workbook["explorer"]
    pooled = survey["gender"].replace("Other", survey["gender"].mode()[0])
    expected = survey["sat"].eq("High").groupby(pooled).mean().round(2)
    assert dict(get_level_shares(workbook)) == pytest.approx(dict(expected))


def test_nested_groups_have_equal_estimates_in_every_output(copy_case):
    run, _, workbook = run_case(copy_case, "leak-nested-groups")
    shares = get_level_shares(workbook)
    # In the case's survey.csv, 30 of the 60 retired respondents answer "High".
    assert shares["65+"] == shares["Retired"] == 0.5
    cells = {tuple(conditions.values()): cell for conditions, *cell in run.read_explorer_cells()}
    assert str(cells["65+",]) == str(cells["Retired",])
    for condition in ("age=65+", "work=Retired"):
        assert re.search(
            r"High +50% .*about 60 ", run.run_command("whatif", "results", condition).stdout, re.S
        )


def test_rare_level_has_no_estimate_as_a_scenario_target(copy_case):
    run, survey, workbook = run_case(copy_case, "leak-scenario-target")
    assert_level_is_not_named(run, "Other")
    # If the shares summed to less than 1, the remainder would disclose the rare level's.
    genders = workbook["scenarios"].query("variable == 'gender'")
    assert genders["probability"].sum() == pytest.approx(1, abs=0.011)
    assert set(genders["level"]) == {"Female or a rare answer", "Male"}
    output = run.run_command("whatif", "results", "sat=Low").stdout
    male_share = survey.query("sat == 'Low'")["gender"].eq("Male").mean()
    printed = dict(re.findall(r"gender +(\w.*?) +(\d+)%", output))
    assert printed == {
        "Male": f"{100 * male_share:.0f}",
        "Female or a rare answer": f"{100 - 100 * male_share:.0f}",
    }
    answers = [
        run.run_command("whatif", "results", "gender=Other", f"sat={level}").stdout
        for level in ("Low", "High")
    ]
    assert answers[0] == answers[1] and "%" not in answers[0]


def test_report_handles_a_malformed_shape_separators_in_names_and_max_parents(copy_case):
    """The checks share one workflow run, because runs are slow."""
    run = copy_case("boundary-feature-skipped")
    survey = pd.read_csv(run.directory / "survey.csv")
    survey["a; b"] = (survey["sat"] == "High") ^ (survey.index % 4 == 0)
    survey["c"] = (survey["sat"] == "High") ^ (survey.index % 5 == 0)
    survey["nation"] = survey["geo"]
    survey["geo"] = survey["geo"].mask(survey["geo"] == "PL", ["PL11", "99"] * (len(survey) // 2))
    survey.to_csv(run.directory / "survey.csv", index=False)
    (run.directory / "x.csv").write_text("geo,2024\nAT,1\nCZ,2\nDE,3\nPL,4\n")
    shapes = json.loads((run.directory / "b.geojson").read_text())
    retired = {"id": "PL11", "properties": {"NUTS_ID": "PL11", "NAME_LATN": "Łódzkie"}}
    shapes["features"].append(shapes["features"][-1] | retired)
    (run.directory / "b.geojson").write_text(json.dumps(shapes))
    study = (run.directory / "study.yaml").read_text()
    for old, new in {
        "  gender: {}": '  "a; b": {}\n  c: {}\n  "x; y": {indicator: x, label: Odd; name}',
        "  region: geo": "  region: geo\n  country: nation",
        "  folds: 0": "  folds: 0\n  max_parents: 1",
        "geography:": "indicators: {x: {file: x.csv, kind: per_person}}\ngeography:",
    }.items():
        study = study.replace(old, new)
    (run.directory / "study.yaml").write_text(study)
    process = run.run_command("run", "study.yaml", "--cores", "1")
    assert process.returncode == 0, process.stderr
    assert "malformed features, which are not drawn: DE" in process.stderr
    page = run.page_path.read_text("utf-8")
    assert "not surveyed, except for Germany: surveyed, but missing" in page
    assert not re.search("no shapes: [^.]*Germany", page)
    assert "Łódzkie (PL11)" in page and "Poland, region not known" in page
    assert "as unsupported: Odd; name in the country." in page
    assert len(sw.load(run.page_path.parent / "models/2024.json").dag["sat"]) == 1
