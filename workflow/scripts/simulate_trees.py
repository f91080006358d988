"""Run the simulation for one bound on the number of parents."""

from stagewise.runtime.job import log_progress, open_job
from stagewise.runtime.table_files import write_tables
from stagewise.simulation.experiments import run_experiments

with open_job(globals()) as job:
    max_parents = int(job.wildcards["max_parents"])
    write_tables(job, run_experiments(max_parents, job.params["repeat_count"], log_progress))
