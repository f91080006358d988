"""A run never replaces or deletes the user's files in its output directory."""

import shutil

import pytest
from support.projects import write_files

UNRELATED_FILES = ["tables/mine.csv", "figures/logo.png", "models/mine.json"]


@pytest.fixture(scope="module")
def project(make_project):
    """A finished run in the study's own directory, beside files that conflict with no output."""
    project = make_project("one")
    project.output_directory = project.directory
    write_files(project.directory, *UNRELATED_FILES)
    project.run_workflow("--out", ".")
    return project


def test_rerun_from_scratch_keeps_the_users_files(project):
    added_files = ["work/notes.txt", "work/partial/notes.txt", "logs/mine.log"]
    write_files(project.directory, *added_files)
    shutil.rmtree(project.directory / ".snakemake")
    assert "] fit_model one" in project.run_workflow("--out", ".")
    expected = dict.fromkeys(UNRELATED_FILES + added_files, b"The user's own")
    assert project.read_files(*expected) == expected


@pytest.mark.parametrize(
    "name", ["work/report/notes.txt", "work/sections/analysts/notes.txt", "report.xlsx"]
)
def test_rerun_stops_before_destroying_an_added_or_edited_file(project, name):
    (file,) = write_files(project.directory, name)
    project.study["title"] = name
    assert str(file) in project.run_workflow("--out", ".", expected_status=1)
    assert file.read_text() == "The user's own"
    file.unlink()
