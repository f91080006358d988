"""Suppress and round one wave's tables."""

import pandas as pd

from stagewise.runtime.job import open_job
from stagewise.disclosure.pipeline import disclose_wave
from stagewise.runtime.table_files import read_tables, write_tables

with open_job(globals()) as job:
    wave, tables = job.load_input("data"), read_tables(job.inputs["tables"])
    memberships = pd.read_parquet(job.get_input("memberships"))
    write_tables(job, disclose_wave(wave, tables, memberships, job.study))
