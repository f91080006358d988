"""Compare each of one outcome's waves with the one before."""

import pandas as pd

from stagewise.runtime.job import load_object, log_progress, open_job
from stagewise.analysis.trends.comparison import compare_waves
from stagewise.analysis.trends.wave_pair import FittedWave
from stagewise.modeling.storage import load_model
from stagewise.runtime.table_files import write_tables

with open_job(globals()) as job:
    names = ["data", "models", "drivers", "edges"]
    paths_by_wave = list(zip(*(job.inputs[name] for name in names), strict=True))
    # A generator, so that only two waves are in memory at once.
    waves = (
        FittedWave(
            load_object(data).select_outcome(job.study.outcome),
            load_model(model),
            *map(pd.read_parquet, tables),
        )
        for data, model, *tables in log_progress(paths_by_wave, "waves")
    )
    write_tables(job, compare_waves(waves, job.study.report.minimum_base))
