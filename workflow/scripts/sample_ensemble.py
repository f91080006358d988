"""Draw the sample of the ensemble that answers one wave's what-if queries."""

from stagewise.runtime.job import open_job
from stagewise.runtime.model_inputs import load_pipeline, load_selection

with open_job(globals()) as job:
    job.save_output("draws", load_pipeline(job).sample_ensemble(load_selection(job)))
