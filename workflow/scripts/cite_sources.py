"""Add the study's citations."""

import pandas as pd

from stagewise.runtime.job import open_job
from stagewise.preprocessing.provenance import apply_citations
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    inputs = pd.read_parquet(job.get_input("inputs"))
    indicator_sources = {name: spec.source for name, spec in job.study.indicators.items()}
    write_tables(
        job, {"sources": apply_citations(inputs, job.study.survey.source, indicator_sources)}
    )
