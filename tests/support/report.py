"""The report's inputs from in-process preprocessing, without a workflow run."""

import pandas as pd

from stagewise.config.loader import load_study
from stagewise.disclosure.rounding import round_table
from stagewise.report.data import StudyData
from stagewise.schemas import RECORD_TABLES
from support.preprocessing import harmonize_study


def build_report_data(study_path, **outcome_tables):
    """Return the first outcome's data: the shareable record tables, and `outcome_tables`."""
    study = load_study(study_path)
    waves = harmonize_study(study).values()
    records = {
        name: round_table(name, pd.concat([w.tables[name] for w in waves], ignore_index=True))
        for name in RECORD_TABLES
    }
    records["variables"]["model_level"] = records["variables"]["level"]
    return StudyData(study, records, [outcome_tables], [None]).outcomes[0]
