"""Estimate one wave's headline, regional shares, ratings and segments."""

import pandas as pd

from stagewise.runtime.job import open_job
from stagewise.analysis.descriptives import describe_wave
from stagewise.modeling.storage import load_model
from stagewise.runtime.model_inputs import load_respondents
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    model, drivers = load_model(job.get_input("model")), pd.read_parquet(job.get_input("drivers"))
    wave, respondents = job.load_input("data"), load_respondents(job)
    write_tables(job, describe_wave(wave, respondents, model, drivers, job.study.model))
