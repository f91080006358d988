"""Read the columns that the study uses from one wave's file."""

from stagewise.runtime.job import open_job
from stagewise.preprocessing.ingest import ingest_survey

with open_job(globals()) as job:
    spec = job.study.survey.waves[job.wildcards["wave"]]
    if download := job.find_input("download"):
        spec = spec.model_copy(update={"file": download})
    job.save_output("survey", ingest_survey(spec, job.params["column_names"]))
