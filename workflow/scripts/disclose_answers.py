"""Suppress and round the tables that all outcomes share."""

from stagewise.runtime.job import load_object, open_job
from stagewise.disclosure.answers import disclose_answers
from stagewise.runtime.table_files import read_tables, write_tables

with open_job(globals()) as job:
    waves, tables = map(load_object, job.inputs["data"]), read_tables(job.inputs["tables"])
    outcomes, report = job.study.outcomes, job.study.report
    shareable = disclose_answers(waves, tables, outcomes, report.minimum_base, report.split_by)
    write_tables(job, shareable)
