"""The data of a reliability diagram: observed against predicted shares of each outcome level.

Stages are sorted by their predicted probability and grouped into bins of about equal base.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IntArray
from stagewise.schemas import TABLES
from stagewise.trees.model.staged_tree import Model

_MAX_BINS = 10


def tabulate_stage_outcomes(
    model: Model,
    outcome: str,
    codes: Mapping[str, IntArray],
    weights: FloatArray,
    counts: FloatArray,
) -> pd.DataFrame:
    """Return the predicted probability and the observed weight of each stage and outcome level.

    `codes`, `weights` and the unweighted `counts` have one entry per row. A row with a missing
    value (-1) for a parent is in no stage. Empty stages are omitted.
    """
    node, levels = model.nodes[outcome], model.levels[outcome]
    stage_count, level_count = node.probabilities.shape
    stages = node.get_stages(codes, len(weights))
    for parent in node.parents:
        weights, counts = weights * (codes[parent] >= 0), counts * (codes[parent] >= 0)
    cells = stages * level_count + codes[outcome]
    table = pd.DataFrame(
        {
            "outcome_level": list(levels) * stage_count,
            "predicted": node.probabilities.ravel(),
            "level_weight": np.bincount(cells, weights, node.probabilities.size),
            "stage_weight": np.bincount(stages, weights, stage_count).repeat(level_count),
            "base": np.bincount(stages, counts, stage_count).repeat(level_count),
        }
    )
    return table[table["stage_weight"] > 0]


def build_calibration_table(
    outcomes: pd.DataFrame, minimum_base: int, is_held_out: bool = False
) -> pd.DataFrame:
    """Bin the rows of `tabulate_stage_outcomes` for each level. No bin is below `minimum_base`."""
    rows = []
    for level, stages in outcomes.groupby("outcome_level", sort=False):
        stages = stages.sort_values("predicted", kind="stable")
        bins = _assign_bins(stages["base"].to_numpy(), max(minimum_base, 1))
        for number, group in stages[bins > 0].groupby(bins[bins > 0]):
            predicted = np.average(group["predicted"], weights=group["stage_weight"])
            observed = group["level_weight"].sum() / group["stage_weight"].sum()
            base = round(group["base"].sum())
            rows.append((level, number, predicted, observed, base, is_held_out))
    return TABLES["calibration"].conform(rows)


def _assign_bins(bases: FloatArray, minimum_base: int) -> IntArray:
    """Return consecutive bin numbers from 1, or all 0 if the total is below `minimum_base`."""
    bins, total = np.zeros(len(bases), np.int64), bases.sum()
    if total < minimum_base:
        return bins
    number, bin_start, cumulative = 1, 0.0, 0.0
    for index, base in enumerate(bases):
        is_full = cumulative - bin_start >= max(minimum_base, total / _MAX_BINS - base / 2)
        if is_full and total - cumulative >= max(minimum_base, total / _MAX_BINS / 2):
            number, bin_start = number + 1, cumulative
        bins[index] = number
        cumulative += base
    return bins
