"""Importance-performance analysis of the rating items, with derived importance."""

import numpy as np
import pandas as pd

from stagewise.analysis.drivers.importance import IMPORTANCE_COLUMNS
from stagewise.analysis.statistics import Statistic
from stagewise.preprocessing.wave import Wave
from stagewise.schemas import TABLES
from stagewise.schemas.table import Row
from stagewise.schemas.values import Measure, Quadrant, Verdict
from stagewise.survey.design import SurveyDesign
from stagewise.survey.means import estimate_means
from stagewise.survey.tabulation import mask_suppressed

_PERFORMANCE_COLUMNS = ["performance", "performance_low", "performance_high"]


def build_ratings_table(
    wave: Wave, design: SurveyDesign, drivers: pd.DataFrame, minimum_base: int
) -> pd.DataFrame:
    """Assign each rating item to a quadrant, split at the means over the items.

    Performance is the share at the favourable levels, among all of `wave`. Importance is the item's
    Shapley share in `drivers`. An unsupported item never counts as important.
    """
    items = [name for name in drivers["variable"].unique() if wave.variables[name].rating]
    if not items:
        return TABLES["ratings"].conform([])
    drivers = drivers[["variable", "outcome_level", "verdict", "hidden", *IMPORTANCE_COLUMNS]]
    table = pd.DataFrame([_estimate_performance(wave, name, design) for name in items])
    table = table.merge(drivers, on="variable")
    table["hidden"] |= (table["base"] < minimum_base) | table["importance"].isna()
    table = mask_suppressed(table, [*_PERFORMANCE_COLUMNS, *IMPORTANCE_COLUMNS])
    for axis in ("performance", "importance"):
        table[f"{axis}_split"] = table.groupby("outcome_level")[axis].transform("mean")
    is_underperforming = table["performance"] < table["performance_split"]
    is_important = table["importance"] >= table["importance_split"]
    is_important &= table["verdict"] == Verdict.SUPPORTED
    table["quadrant"] = np.select(
        [table["hidden"], is_important & is_underperforming, is_important, is_underperforming],
        ["", Quadrant.IMPROVE, Quadrant.MAINTAIN, Quadrant.WATCH],
        Quadrant.SECURE,
    )
    return TABLES["ratings"].conform(table)


def _estimate_performance(wave: Wave, name: str, design: SurveyDesign) -> Row:
    statistic = Statistic(name, Measure.FAVOURABLE)
    means = estimate_means(statistic.score_rows(wave), statistic.is_share, design)
    values = np.ravel([means.values, *means.compute_limits()])
    return {
        "variable": name,
        "favourable": statistic.describe_answers(wave.variables[name]),
        **dict(zip(_PERFORMANCE_COLUMNS, values, strict=True)),
        "base": means.domains.base[0],
    }
