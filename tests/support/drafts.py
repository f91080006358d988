import numpy as np
import pandas as pd

from stagewise.commands.check import check_study
from stagewise.commands.init.draft import draft_study
from stagewise.commands.init.yaml_lines import list_questions
from stagewise.config.files import TableFile
from stagewise.config.loader import load_study


def draft_and_load_study(survey_path, outcome, directory):
    """Save a draft as `study.yaml`, and return its text and study. It must pass `check`.

    `outcome` is a column's name, or a list of names.
    """
    outcomes = [outcome] if isinstance(outcome, str) else outcome
    text = draft_study(survey_path, outcomes, directory, TableFile())
    return text, save_and_load_study(text, directory)


def save_and_load_study(text, directory):
    (directory / "study.yaml").write_text(text, encoding="utf-8")
    check_study(directory / "study.yaml").errors.raise_if_any()
    return load_study(directory / "study.yaml")


def draft_from_frame(survey, outcome, directory, file_name="survey 2024.csv"):
    pd.DataFrame(survey).to_csv(directory / file_name, index=False, sep=";", decimal=",")
    return draft_and_load_study(directory / file_name, outcome, directory)


def draft_from_spss(survey, value_labels, outcome, directory):
    import pyreadstat

    path = directory / "survey 2024.sav"
    pyreadstat.write_sav(pd.DataFrame(survey), path, variable_value_labels=value_labels)
    return draft_and_load_study(path, outcome, directory)


def list_questioned_keys(text):
    """Return the key of each line of a draft that has a question. A comment line has none."""
    lines = text.split("\n")
    keys = (lines[number - 1].strip(" #").partition(":")[0] for number, _ in list_questions(text))
    return [key for key in keys if key != "CHECK"]


def simulate_ratings(names, point_count=5, row_count=800, seed=1):
    """Return synthetic ratings from 1 that share one latent factor, and that factor."""
    rng = np.random.default_rng(seed)
    factor = rng.normal(size=row_count)
    cuts = np.linspace(-2, 1, point_count - 1)
    ratings = {
        name: 1 + np.searchsorted(cuts, factor + rng.normal(0, 0.8, row_count)) for name in names
    }
    return pd.DataFrame(ratings), factor
