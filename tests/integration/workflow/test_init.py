"""`stagewise init` followed by `stagewise run`, on real surveys."""

import pandas as pd
import pytest

from stagewise.config.loader import load_study


@pytest.mark.parametrize(
    ("file_name", "outcome", "target"),
    # Rendering takes half of a run, so one draft goes on to the report.
    [
        ("ZA6863_sample.sav", "qa8a_9", "tables"),
        ("ess9_germany.csv", "stflife", "all"),
        ("sfo_2015.csv", "Q7ALL", "tables"),
    ],
)
def test_drafted_study_runs(make_project, shared, file_name, outcome, target):
    project, survey_path = make_project(), shared / "data" / "surveys" / file_name
    project.run_command("stagewise", "init", survey_path, "--outcome", outcome)
    # The draft ends in its `model` block. Only the amount of resampling is reduced, for speed.
    with (project.directory / "study.yaml").open("a", encoding="utf-8") as study_file:
        study_file.write("  folds: 0\n  replicates: 10\n")
    project.run_workflow("--", "--until", target)
    drivers = pd.read_csv(project.output_directory / "work" / "tables" / "drivers.csv")
    assert set(drivers["variable"]) == set(load_study(project.directory / "study.yaml").predictors)
    assert "supported" in set(drivers["verdict"])
    assert (project.output_directory / "report.html").is_file() == (target == "all")
