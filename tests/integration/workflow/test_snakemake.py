"""Compatibility with Snakemake's linter, modules and executors."""

import json
import re

import pytest

from stagewise.bundle import ROOT, SNAKEFILE

# Runs a job's script synchronously, and prints a job ID.
SUBMIT_COMMAND = "sh -c 'sh \"$0\" >&2; echo $$'"
# The host Snakefile. It records what including our module changed in Snakemake's process.
HOST_TEMPLATE = """
import json, pathlib, sys
import snakemake.dag, snakemake.script

def list_methods():
    return {
        (owner, name): method
        for module_name, module in list(sys.modules.items())
        if module_name.startswith("snakemake")
        for owner in vars(module).values()
        if isinstance(owner, type)
        for name, method in vars(owner).items()
        if callable(method)
    }

original_methods, original_executable = list_methods(), sys.executable
# Quoting would change this path.
sys.executable = "/path with spaces/python"

%s

changes = {
    "executable": sys.executable,
    "patched": [str(key) for key, _ in original_methods.items() - list_methods().items()],
}
pathlib.Path("changes.json").write_text(json.dumps(changes))
sys.executable = original_executable
"""


@pytest.fixture(scope="module")
def project(make_project):
    # Snakemake's cluster executors leave some paths unquoted.
    project = make_project("one", name="plain")
    project.study["model"] = {"learners": ["adaptive", "k2", "tabu"], "folds": 2, "replicates": 20}
    return project


def test_snakemake_lint_passes(make_project):
    """With no study named, this also loads the demo."""
    project = make_project()
    assert "good condition" in project.run_command("snakemake", "--snakefile", SNAKEFILE, "--lint")
    assert (project.output_directory / "demo" / "study.yaml").exists()


@pytest.fixture(scope="module")
def host_directory(project):
    """The directory in which the documented example of a host workflow has run."""
    page = (ROOT / "docs" / "workflow.md").read_text("utf-8")
    (example,) = re.findall(r"```snakemake\n(.*?)```", page, re.DOTALL)
    (project.directory / "Snakefile").write_text(HOST_TEMPLATE % example, "utf-8")
    project.run_command("snakemake", "--cores", "2")
    return project.directory


def test_host_workflow_runs_ours_as_a_module(host_directory):
    lines = (host_directory / "results" / "supported.csv").read_text().splitlines()
    assert {line.split(",")[1] for line in lines} == {"comfort"}
    assert (host_directory / "results" / "survey" / "report.html").exists()


def test_module_does_not_patch_the_host_workflow(host_directory):
    changes = json.loads((host_directory / "changes.json").read_text())
    assert changes == {"executable": "/path with spaces/python", "patched": []}


def test_forked_jobs_match_plain_snakemake(host_directory, project):
    output_directory = host_directory / "forked"
    output_directory.mkdir()
    (output_directory / "pandas.py").write_text(
        "raise SystemExit('A file of the user was imported')"
    )
    project.run_workflow("--out", output_directory)
    patterns = ("report.*", "tables/*", "models/*")
    expected = project.read_files(*patterns, output_directory=host_directory / "results" / "survey")
    assert project.read_files(*patterns, output_directory=output_directory) == expected


def test_run_succeeds_with_a_tmpdir_too_long_for_a_socket(make_project):
    project = make_project("one")
    (temporary_directory := project.directory / ("long" * 30)).mkdir()
    project.environment["TMPDIR"] = str(temporary_directory)
    project.run_workflow("--", "--until", "ingest_survey")
    assert (project.output_directory / "work" / "waves" / "one" / "survey.pickle").exists()


def test_cluster_run_in_small_batches_matches_a_local_run(host_directory, project):
    output_directory = host_directory / "cluster"
    output = project.run_workflow(
        *("--out", output_directory, "--", "--until", "tables", "--jobs", "2"),
        *("--executor", "cluster-generic", "--cluster-generic-submit-cmd", SUBMIT_COMMAND),
        *("--seconds-between-status-checks", "1"),
        *("--config", "folds_per_job=1", "replicates_per_job=12"),
    )
    # Two folds at one per job, and 20 replicates at 12 per job, of which fit_model takes a batch.
    assert re.search(r"^validate +2$", output, re.MULTILINE)
    assert re.search(r"^bootstrap +1$", output, re.MULTILINE)
    assert "Submitted job" in output
    assert project.read_tables_and_models(output_directory) == project.read_tables_and_models(
        host_directory / "results" / "survey"
    )
