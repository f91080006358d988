"""Error messages for bad input, command-line options, and the download cache."""

import gzip
import os
import time

import pandas as pd
import pytest


def test_input_error_in_a_job_is_printed_last_without_traceback(make_project):
    project = make_project("one")
    project.study["variables"]["staff"]["levels"] = ["Poor", "Fine"]
    output = project.run_workflow(expected_status=1)
    progress, _, message = output.partition("Error: ")
    assert all(line.startswith("[") for line in progress.splitlines())
    assert all(word in message for word in ("one.csv", "staff", "Good"))
    assert "Traceback" not in message and "rule" not in message


def test_unknown_key_is_rejected_before_any_write(make_project):
    project = make_project("one")
    project.study["model"]["replicats"] = 5
    assert "replicates" in project.run_workflow(expected_status=1)
    assert not project.output_directory.exists()


def test_path_with_wildcard_braces_is_rejected(make_project):
    project = make_project("one")
    (project.directory / "one.csv").rename(project.directory / "survey {final}.csv")
    project.study["survey"]["waves"]["one"]["file"] = "survey {final}.csv"
    assert "survey {final}.csv. Rename it" in project.run_workflow(expected_status=1)


def test_large_file_with_future_mtime_is_ingested_once(make_project):
    project = make_project("one")
    survey = project.directory / "one.csv"
    pd.concat([pd.read_csv(survey)] * 120).to_csv(survey, index=False)
    assert survey.stat().st_size > 1024**2
    os.utime(survey, (time.time() + 7200,) * 2)
    project.run_workflow("--", "--until", "ingest_survey")
    pending = project.list_pending_jobs()
    assert "harmonize_wave one" in pending and "ingest_survey one" not in pending


@pytest.mark.parametrize("option", [["--config=folds_per_job=1"], ["-Cfolds_per_job=1"]])
def test_config_option_in_either_form_keeps_the_study(make_project, option):
    project = make_project("one")
    assert "one.csv" in project.run_workflow("--", "--dry-run", *option)
    assert not list(project.directory.rglob("demo"))


@pytest.mark.parametrize(("entry", "expected"), [("study=b.yaml", "conflicts"), ("x=1", "x=1")])
def test_invalid_config_entry_is_rejected_in_one_line(make_project, entry, expected):
    lines = (
        make_project("one").run_workflow("--", f"--config={entry}", expected_status=1).splitlines()
    )
    assert lines[-1].startswith("Error: --config") and expected in lines[-1]


def test_check_reports_every_error(make_project):
    project = make_project("one")
    project.study["variables"]["staff"]["from"] = "staf"
    project.study["indicators"]["income"]["where"] = {"unit": "EUR"}
    output = project.run_command("stagewise", "check", "study.yaml", expected_status=1)
    assert "staf" in output and "unit" in output


def test_cached_download_is_reused_until_refresh(make_project, service):
    project = make_project("one")
    project.study["indicators"]["income"] = {"eurostat": "income", "kind": "per_person"}
    project.study["downloads"] = {"eurostat_url": service.url, "cache": "cache"}
    regions = pd.read_csv(project.directory / "income.csv")["geo"]

    def serve_table(min_income):
        rows = [f"A,{code}\t{min_income + rank} p\n" for rank, code in enumerate(regions)]
        table = "".join(["freq,geo\\TIME_PERIOD\t2020 \n", *rows])
        service.replies["/sdmx/2.1/data/income"] = [gzip.compress(table.encode())]

    def run_and_get_min_income(*options):
        project.run_workflow(*options, "--", "--until", "harmonize_wave")
        directory = project.directory / (options[1] if "--out" in options else "results")
        return pd.read_parquet(directory / "work/waves/one/regions.parquet")["value"].min()

    serve_table(100)
    assert run_and_get_min_income() == 100
    serve_table(200)
    assert run_and_get_min_income("--out", "elsewhere") == 100
    assert len(service.requests) == 1
    assert run_and_get_min_income("--refresh") == 200
