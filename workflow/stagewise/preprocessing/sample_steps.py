"""The table `sample`: who is left out of each outcome's model, and why."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from stagewise.arrays import BoolArray, IndexArray
from stagewise.errors import InputError
from stagewise.messages import format_list
from stagewise.preprocessing.wave import Wave
from stagewise.schemas import ALL_TABLES


def build_sample_table(
    wave: Wave,
    filter_counts: Mapping[str, int],
    file_counts: IndexArray,
    has_answers: Mapping[str, BoolArray],
    incomplete_reasons: pd.Series[str],
) -> pd.DataFrame:
    """Count the respondents of each outcome who are read, excluded at each step, and modelled.

    `filter_counts` holds the respondents that each filter step removed. `file_counts` and each
    outcome's mask in `has_answers` have an entry per remaining row of the file, and
    `incomplete_reasons` has one per row of `wave`.
    """
    parts, read_count = [], file_counts.sum() + sum(filter_counts.values())
    for outcome, has_answer in has_answers.items():
        counts = wave.design["count"] * wave.answers[outcome].notna()
        reason_counts = counts.groupby(incomplete_reasons).sum()
        exclusions = {
            **filter_counts,
            "no answer on the outcome": file_counts[~has_answer].sum(),
            "weight of zero": file_counts[has_answer].sum() - counts.sum(),
            **{str(reason): count for reason, count in reason_counts.items()},
        }
        steps = [
            ("read", read_count),
            *((reason, count) for reason, count in exclusions.items() if count),
            ("modelled", read_count - sum(exclusions.values())),
        ]
        parts.append(ALL_TABLES["sample"].conform(steps, wave.name, outcome))
    return pd.concat(parts, ignore_index=True)


def require_modelled_rows(sample: pd.DataFrame, path: Path) -> None:
    """Raise `InputError` if the survey file at `path` leaves an outcome without respondents."""
    for _, rows in sample.groupby("outcome", sort=False):
        *steps, (_, modelled_count) = rows[["step", "respondents"]].to_numpy()
        if not modelled_count:
            counts = format_list(f"{step}: {count:,}" for step, count in steps)
            raise InputError(
                f"{path}: no respondent is left to model ({counts}). Check the weights, or set "
                "`model.missing: level`."
            )


def pivot_sample_table(sample: pd.DataFrame) -> pd.DataFrame:
    """Return a column per wave, indexed by outcome and step, with the step `modelled` last."""
    table = sample.pivot_table("respondents", ["outcome", "step"], "wave", "sum", 0, sort=False)
    outcomes = list(sample["outcome"].unique())
    keys = sorted(table.index, key=lambda key: (outcomes.index(key[0]), key[1] == "modelled"))
    return table.loc[keys].rename_axis(columns=None)
