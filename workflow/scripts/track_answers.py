"""Estimate every question's shares and measures in each wave, by group, and their changes."""

from stagewise.runtime.job import load_object, log_progress, open_job
from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    waves, report = map(load_object, log_progress(job.inputs["data"], "waves")), job.study.report
    outcomes = job.params["headline_levels"]
    tables = track_answers(
        waves,
        outcomes,
        report.breakdowns,
        report.minimum_base,
        report.split_by,
        job.params["reported_waves"],
    )
    write_tables(job, tables)
