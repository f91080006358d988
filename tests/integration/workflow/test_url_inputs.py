import hashlib

import pandas as pd


def test_url_inputs_are_fetched_once_and_rerun_only_their_own_jobs(make_project, service):
    project = make_project("one", "two")

    def replace_file_with_url(entry):
        data = (project.directory / entry.pop("file")).read_bytes()
        checksum = hashlib.sha256(data).hexdigest()
        service.replies[f"/{checksum}/rows.csv"] = [data]
        entry |= {"url": f"{service.url}/{checksum}/rows.csv?token=secret", "sha256": checksum}

    waves = project.study["survey"]["waves"]
    for entry in (*waves.values(), project.study["indicators"]["income"]):
        replace_file_with_url(entry)
    project.study["downloads"] = {"cache": "cache"}
    second_wave = waves.pop("two")

    output = project.run_workflow("--cores", "1", "--", "--until", "cite_sources")
    sources = pd.read_parquet(project.output_directory / "work/waves/one/sources.parquet")
    assert list(sources["file"]) == ["rows (127.0.0.1).csv"] * 2
    assert sources["sha256"][0] == waves["one"]["sha256"]
    assert b"secret" not in b"".join([output.encode(), *project.read_files("**/*").values()])

    waves["two"] = second_wave
    jobs = project.list_pending_jobs()
    early_jobs = sorted(job for job in jobs if job.startswith(("download", "ingest", "harmonize")))
    assert early_jobs[0].startswith("download_file")
    assert early_jobs[1:] == ["harmonize_wave two", "ingest_survey two"]
    assert len(service.requests) == 2
