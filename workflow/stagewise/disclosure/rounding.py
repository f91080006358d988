"""Conventional (deterministic) rounding of shareable figures, and removal of analyst-only columns.

Figures about groups are rounded more coarsely than those about the whole sample.
"""

import numpy as np
import pandas as pd

from stagewise.arrays import IntArray
from stagewise.schemas import ALL_TABLES, RECORD_TABLES
from stagewise.schemas.values import Measure

_BASE_MULTIPLE = 10
# Decimals of a proportion, so 2 gives whole percentages.
_GROUP, _WHOLE_SAMPLE, _DIAGNOSTIC = 2, 3, 4

# Any other table is treated as being about groups.
_TABLE_DECIMALS = {
    **dict.fromkeys(
        ["headline", "ratings", "trend", "waves", "measures", "mentions"], _WHOLE_SAMPLE
    ),
    **dict.fromkeys(["decomposition", "forecast", "priorities", "packages"], _WHOLE_SAMPLE),
    **dict.fromkeys(["validation", "references", "precedence", "edges"], _DIAGNOSTIC),
    **dict.fromkeys(["dissimilarity", "edge_changes"], _DIAGNOSTIC),
}
# These describe the inputs and hold no answers.
_UNROUNDED_TABLES = [*RECORD_TABLES, "sources"]
# A mean and a Net Promoter Score have this many decimals fewer than a proportion.
_DECIMAL_REDUCTIONS = {Measure.MEAN: 1, Measure.NPS: 2}
_COLUMN_DECIMALS = {
    "drivers": {
        "mutual_information": _DIAGNOSTIC,
        **dict.fromkeys(
            ["p_value", "importance", "importance_low", "importance_high"], _WHOLE_SAMPLE
        ),
    },
    "driver_changes": {"p_value": _WHOLE_SAMPLE},
    "priorities": {
        f"{name}{suffix}": _GROUP
        for name in ("penalty", "reward")
        for suffix in ("", "_low", "_high")
    },
    "scenarios": {"before": _WHOLE_SAMPLE},
}
# In a table about groups, the column and the value that mark the rows about the whole sample.
_WHOLE_SAMPLE_ROWS = {"explorer": ("variable_1", ""), "scenarios": ("source", "model")}


def round_table(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the shareable columns of result table `name`, at their shareable precision.

    A group's `base` is rounded too, and a suppressed row loses its `base`.
    """
    table = table.filter(ALL_TABLES[name].shareable_column_names)
    if name in _UNROUNDED_TABLES:
        return table
    for column in table.select_dtypes("float").columns:
        scale = 10.0 ** compute_decimals(name, table, column)
        table[column] = (table[column] * scale).round() / scale
    if "base" not in table:
        return table
    bases = table["base"].astype(float)
    rounded = (bases + _BASE_MULTIPLE // 2) // _BASE_MULTIPLE * _BASE_MULTIPLE
    bases = bases.mask(compute_decimals(name, table, "base") == _GROUP, rounded)
    return table.assign(base=bases.mask(table["hidden"]) if "hidden" in table else bases)


def compute_decimals(name: str, table: pd.DataFrame, column: str) -> IntArray:
    """Return the shareable number of decimals of each value in `column` of result table `name`."""
    default = _TABLE_DECIMALS.get(name, _GROUP)
    decimals = np.full(len(table), _COLUMN_DECIMALS.get(name, {}).get(column, default))
    if name in _WHOLE_SAMPLE_ROWS:
        key, value = _WHOLE_SAMPLE_ROWS[name]
        decimals[table[key] == value] = _WHOLE_SAMPLE
    if column in ALL_TABLES[name].score_column_names:
        for measure, reduction in _DECIMAL_REDUCTIONS.items():
            decimals[table["measure"] == measure] -= reduction
    return decimals
