"""Estimate the priorities within each group of the breakdowns."""

from stagewise.runtime.job import open_job
from stagewise.analysis.priorities.groups import build_group_priorities_table
from stagewise.analysis.tracking.breakdowns import add_split
from stagewise.runtime.model_inputs import load_respondents
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    table = build_group_priorities_table(
        job.load_input("data"),
        load_respondents(job),
        job.load_input("response"),
        job.params["headline_level"],
        add_split(job.study.report.breakdowns, job.study.report.split_by),
    )
    write_tables(job, {"group_priorities": table})
