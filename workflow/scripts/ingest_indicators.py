"""Read every indicator table and crosswalk."""

from stagewise.runtime.job import open_job
from stagewise.errors import ErrorCollector
from stagewise.preprocessing.ingest import ingest_indicators

with open_job(globals()) as job:
    downloads = dict(zip(job.params["download_paths"], job.inputs["downloads"], strict=True))
    files = {name: spec.file or downloads.get(name) for name, spec in job.study.indicators.items()}
    errors = ErrorCollector()
    indicators = ingest_indicators(
        job.study, {name: file for name, file in files.items() if file}, errors
    )
    errors.raise_if_any()
    job.save_output("indicators", indicators)
