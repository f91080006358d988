"""Select the estimates that are reported as findings."""

from collections.abc import Collection

import pandas as pd

from stagewise.schemas.values import Verdict

# In a large sample, a contrast can be significant and still negligible.
MIN_RANKED_CONTRAST = 0.01


def select_ranked_drivers(drivers: pd.DataFrame) -> pd.DataFrame:
    """Return the reportable rows of `drivers` for one wave and outcome level, by `rank`.

    A row must be supported and not suppressed, with a contrast of at least `MIN_RANKED_CONTRAST`
    and an unadjusted or an adjusted interval above zero.
    """
    is_supported = (drivers["verdict"] == Verdict.SUPPORTED) & ~drivers["hidden"]
    is_large = drivers["observed_change"] >= MIN_RANKED_CONTRAST
    excludes_zero = (drivers["observed_low"] > 0) | (drivers["adjusted_low"] > 0)
    return drivers[is_supported & is_large & excludes_zero].sort_values("rank", kind="stable")


def select_largest_changes(waves: pd.DataFrame, variables: Collection[str]) -> pd.DataFrame:
    """Return the notable row of `waves` with the largest change for each of `variables`.

    Rows are sorted by descending absolute like-for-like change. Ties go to the later row, so a
    binary variable is reported by its last level: "High" rather than "Low".
    """
    rows = waves[waves["notable"] & waves["variable"].isin(variables)]
    rows = rows.sort_values("like_change", key=lambda change: change.abs().round(9), kind="stable")
    return rows.iloc[::-1].drop_duplicates("variable")
