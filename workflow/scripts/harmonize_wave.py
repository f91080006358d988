"""Recode one wave, join it to its regions' indicators, and discretize it."""

from stagewise.runtime.job import load_object, open_job
from stagewise.preprocessing.harmonize import harmonize_wave
from stagewise.preprocessing.inputs import IngestedIndicators
from stagewise.runtime.table_files import write_tables
from stagewise.survey.respondent_table import build_respondent_table

with open_job(globals()) as job:
    indicators = job.load_input("indicators") or IngestedIndicators()
    survey = job.load_input("survey")
    references = [load_object(path) for path in job.inputs["references"]]
    result = harmonize_wave(job.study, job.wildcards["wave"], survey, indicators, references)
    job.save_output("data", result.wave)
    write_tables(job, result.tables)
    outcomes, minimum_base = job.study.outcomes, job.study.report.minimum_base
    respondents = build_respondent_table(result.wave, outcomes, minimum_base)
    respondents.to_parquet(job.get_output("respondents"))
