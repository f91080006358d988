"""Consistency of contrasts with the protected shares.

The exact contrast between two levels would undo the pooling of either level's share. So every
published contrast, and its interval, is shifted to be the difference of the protected shares.
"""

from collections.abc import Mapping

import pandas as pd

# Protected minus exact share, by (variable, level, outcome level). NaN if the level is suppressed.
type Shifts = pd.Series[float]

# The columns of `drivers` that hold a contrast or a limit of its interval.
_CONTRAST_COLUMNS = [
    *["observed_change", "observed_low", "observed_high"],
    *["adjusted_change", "adjusted_low", "adjusted_high"],
]
# The columns that exchange their values when a contrast is reversed.
_OPPOSITE_COLUMNS = {
    "from_level": "to_level",
    "from_observed": "to_observed",
    "observed_low": "observed_high",
    "adjusted_low": "adjusted_high",
}


def compute_shifts(explorer: pd.DataFrame) -> Shifts:
    """Return each pooled level's protected `estimate` minus its exact `observed` share."""
    levels = explorer.query("variable_2 == '' and pooled")
    levels = levels.set_index(["variable_1", "level_1", "outcome_level"])
    return levels["estimate"] - levels["observed"]


def shift_drivers(table: pd.DataFrame, shifts: Shifts) -> pd.DataFrame:
    """Return `drivers` with shifted contrasts, and the `rank` of the unrounded importance."""
    from_shift, to_shift = _get_level_shifts(table, shifts)
    table = table.assign(
        **table[_CONTRAST_COLUMNS].add(to_shift - from_shift, axis=0).clip(-1, 1),
        from_observed=table["from_observed"] + from_shift,
        to_observed=table["to_observed"] + to_shift,
        hidden=table["hidden"] | (to_shift - from_shift).isna(),
        pooled=table["variable"].isin(shifts.index.get_level_values(0)),
    )
    # A contrast that pooling made negative is reversed, since its sign would disclose the shift.
    renames = _OPPOSITE_COLUMNS | {second: first for first, second in _OPPOSITE_COLUMNS.items()}
    swapped = table.rename(columns=renames)[table.columns]
    swapped = swapped.assign(**-swapped[_CONTRAST_COLUMNS])
    table = table.mask(table["observed_change"] < 0, swapped, axis=0)
    # Duplicated variables tie, whatever the rounding error.
    importance = table["importance"].round(7)
    return table.assign(
        rank=importance.groupby(table["outcome_level"]).rank("first", ascending=False),
        p_value=table["p_value"].mask(table["pooled"] | table["hidden"]),
        mutual_information=table["mutual_information"].mask(table["hidden"]),
    )


def shift_driver_changes(table: pd.DataFrame, shifts_by_wave: Mapping[str, Shifts]) -> pd.DataFrame:
    """Return `driver_changes` with shifted contrasts, without the rows of suppressed levels."""
    before_shift = after_shift = pd.Series(0.0, table.index)
    for wave, shifts in shifts_by_wave.items():
        from_shift, to_shift = _get_level_shifts(table, shifts)
        before_shift = before_shift.mask(table["previous"] == wave, to_shift - from_shift)
        after_shift = after_shift.mask(table["wave"] == wave, to_shift - from_shift)
    return table.assign(
        before=table["before"] + before_shift,
        after=table["after"] + after_shift,
        **table[["change", "low", "high"]].add(after_shift - before_shift, axis=0),
        p_value=table["p_value"].mask(before_shift.ne(0) | after_shift.ne(0)),
    ).dropna(subset="change", ignore_index=True)


def _get_level_shifts(table: pd.DataFrame, shifts: Shifts) -> list[pd.Series[float]]:
    """Return the shift of each row's `from_level`, and that of its `to_level`."""
    keys = (table[["variable", column, "outcome_level"]] for column in ("from_level", "to_level"))
    return [
        shifts.reindex(pd.MultiIndex.from_frame(key), fill_value=0.0).set_axis(table.index)
        for key in keys
    ]
