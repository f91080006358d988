"""Learn one further batch of a wave's bootstrap replicates."""

from stagewise.runtime.job import open_job
from stagewise.runtime.batches import parse_batch
from stagewise.runtime.model_inputs import load_pipeline, load_selection

with open_job(globals()) as job:
    replicates = parse_batch(job.wildcards["replicates"])
    batch = load_pipeline(job).learn_batch(load_selection(job), replicates)
    job.save_output("replicates", batch)
