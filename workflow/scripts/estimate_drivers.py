"""Estimate one wave's drivers, explorer and calibration."""

from stagewise.runtime.job import open_job
from stagewise.analysis.pipeline import estimate_drivers
from stagewise.modeling.storage import load_model
from stagewise.runtime.model_inputs import load_diagnostics, load_respondents, load_selection
from stagewise.runtime.table_files import read_tables, write_tables

with open_job(globals()) as job:
    respondents, model = load_respondents(job), load_model(job.get_input("model"))
    # There are no draws under `model.what_if: consensus`.
    what_if = job.load_input("draws") or model
    outcomes = read_tables(job.inputs["outcomes"]).get("outcomes")
    if outcomes is not None:
        outcomes = outcomes[outcomes["learner"] == load_selection(job).learner]
    diagnostics, seed = load_diagnostics(job), job.study.model.seed
    priorities = read_tables(job.inputs["priorities"])["priorities"]
    tables = estimate_drivers(respondents, model, what_if, diagnostics, outcomes, priorities, seed)
    write_tables(job, tables)
