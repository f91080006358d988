"""Estimate the study's scenarios in one wave."""

from stagewise.runtime.job import open_job
from stagewise.analysis.scenarios import build_scenarios_table
from stagewise.modeling.screening import list_unsupported_indicators
from stagewise.modeling.storage import load_model
from stagewise.runtime.model_inputs import load_diagnostics, load_respondents
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    respondents = load_respondents(job, check_levels=True)
    what_if = job.load_input("draws") or load_model(job.get_input("model"))
    unsupported = list_unsupported_indicators(load_diagnostics(job).indicator_p_values)
    scenarios = build_scenarios_table(
        respondents, what_if, job.load_input("response"), job.study.scenarios, unsupported
    )
    write_tables(job, {"scenarios": scenarios})
