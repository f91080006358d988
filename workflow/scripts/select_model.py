"""Select the learner and the variable order for all waves, on the baseline."""

from stagewise.runtime.job import open_job
from stagewise.runtime.model_inputs import load_pipeline
from stagewise.runtime.table_files import read_tables

with open_job(globals()) as job:
    validation = read_tables(job.inputs["validation"]).get("validation")
    selection = load_pipeline(job, check_levels=True).select_model(validation)
    job.get_output("selection").write_text(selection.model_dump_json(), encoding="utf-8")
