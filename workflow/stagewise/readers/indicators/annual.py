"""Reduction of quarterly, monthly or dated observations to one value per year."""

from pathlib import Path
from typing import Literal

import pandas as pd

from stagewise.errors import InputError
from stagewise.messages import format_list

_KEYS = ["region", "year"]


def reduce_to_years(
    table: pd.DataFrame, method: Literal["mean", "sum", "last"] | None, key: str, path: Path
) -> pd.DataFrame:
    """Return the annual rows of `table`, or else aggregate each year's periods by `method`.

    `table` is a result of `Observations.parse_values`. A mean or sum needs a value for every period
    of the year. Error messages name the study `key` and the file's `path`.
    """
    period_counts = table.groupby(_KEYS, observed=True)["rank"].transform("nunique")
    # A single date per year represents that year.
    is_annual: pd.Series[bool] = table["frequency"].eq(1) | (
        table["frequency"].eq(0) & (period_counts.max() == 1)
    )
    if is_annual.all() or (is_annual & table["value"].notna()).any():
        return table[is_annual]
    periods = table[~is_annual].drop_duplicates([*_KEYS, "rank", "frequency", "value"])
    period_counts = periods.groupby(_KEYS, observed=True)["rank"].transform("nunique")
    if method is None:
        first = periods.iloc[period_counts.argmax()]
        example = periods[periods[_KEYS].eq(first[_KEYS]).all(axis=1)]["period"].unique()
        extent = f"{len(example)} values a year" if len(example) > 1 else "only a part of a year"
        raise InputError(
            f"{key}: {path} has {extent} for each region, such as {first['region']}: "
            f"{format_list(example, 4)}. Under {key}, add `annual: mean` for a rate, `annual: sum` "
            "for a flow such as journeys, or `annual: last` for a stock such as population."
        )
    # If the table has both quarters and months, use the lower frequency.
    periods = periods[periods["frequency"] == periods["frequency"].min()]
    if (is_duplicate := periods.duplicated([*_KEYS, "rank"])).any():
        first = periods[is_duplicate].iloc[0]
        raise InputError(
            f"{key}: {path} has different values for {first['region']} in {first['period']}, "
            f"as in row {first['row']}. Keep one."
        )
    groups = periods.dropna(subset="value").sort_values("rank").groupby(_KEYS, observed=True)
    years: pd.DataFrame = groups.agg(
        value=("value", method),
        flags=("flags", lambda flags: "".join(sorted(set("".join(flags))))),
        row=("row", "min"),
    )
    if method != "last":
        expected_count = periods["frequency"].iloc[0] or period_counts.max()
        years["value"] = years["value"].where(groups.size() >= expected_count)
    if years["value"].isna().all():
        raise InputError(
            f"{key}: no year in {path} has a value for every period, which `annual: {method}` "
            "needs. Complete the table, or use `annual: last` for each year's latest value."
        )
    return years.reset_index()
