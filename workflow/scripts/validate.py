"""Cross-validate every learner on one batch of folds."""

from stagewise.runtime.job import open_job
from stagewise.runtime.batches import parse_batch
from stagewise.runtime.model_inputs import load_pipeline, load_selection
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    selection = load_selection(job) if job.inputs["selection"] else None
    pipeline = load_pipeline(job, check_levels=True)
    write_tables(job, pipeline.cross_validate(parse_batch(job.wildcards["folds"]), selection))
