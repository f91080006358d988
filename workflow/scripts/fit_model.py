"""Fit one wave's consensus model, and tabulate its structure."""

from stagewise.runtime.job import load_object, open_job
from stagewise.modeling.storage import export_bif, save_model
from stagewise.runtime.batches import parse_batch
from stagewise.runtime.model_inputs import load_pipeline, load_selection
from stagewise.runtime.table_files import read_tables, write_tables

with open_job(globals()) as job:
    pipeline, selection = load_pipeline(job), load_selection(job)
    batches = [
        pipeline.learn_batch(selection, parse_batch(job.params["replicates"])),
        *map(load_object, job.inputs["replicates"]),
    ]
    fold_tables = read_tables([*job.inputs["validation"], *job.inputs["references"]])
    model, diagnostics, tables = pipeline.fit_model(selection, batches, fold_tables)
    save_model(model, job.get_output("model"))
    export_bif(model, job.get_output("bif"))
    job.get_output("diagnostics").write_text(diagnostics.model_dump_json(), encoding="utf-8")
    write_tables(job, tables)
