"""Fit one wave's response ensemble, and estimate its priorities."""

from stagewise.runtime.job import open_job
from stagewise.analysis.priorities.pipeline import estimate_priorities
from stagewise.runtime.model_inputs import load_pipeline
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    problem = load_pipeline(job, check_levels=True).problem
    ensemble, tables = estimate_priorities(problem, job.params["headline_level"])
    job.save_output("response", ensemble)
    write_tables(job, tables)
