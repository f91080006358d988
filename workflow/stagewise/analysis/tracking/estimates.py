"""A statistic's estimates and changes, as cells of a table."""

import numpy as np

from stagewise.analysis.statistics import Mention, Statistic
from stagewise.analysis.trends.history import SamplePair
from stagewise.analysis.trends.wave_pair import Change
from stagewise.schemas.table import Row
from stagewise.survey.estimators import ALPHA
from stagewise.survey.means import MeanEstimates


def tabulate_change(change: Change) -> Row:
    value, (low, high) = change.difference.value, change.difference.compute_interval(change.limit)
    p_value = np.nan if np.isnan(value) else change.difference.compute_p_value()
    return {
        "before": change.before,
        "after": change.after,
        "change": value,
        "change_low": low,
        "change_high": high,
        "p_value": p_value,
        "significant": p_value < ALPHA,
    }


def tabulate_means(means: MeanEstimates, minimum_base: int) -> list[Row]:
    """Return a row for each group, with no estimate if it is under `minimum_base`."""
    is_hidden = means.domains.is_below(minimum_base)
    figures = np.where(is_hidden, np.nan, [means.values, *means.compute_limits()])
    return [
        {"estimate": estimate, "low": low, "high": high, "base": base, "hidden": hidden}
        for estimate, low, high, base, hidden in zip(
            *figures, means.domains.base, is_hidden, strict=True
        )
    ]


def compare_with_earlier(pair: SamplePair | None, statistic: Statistic | Mention) -> Row:
    """Return the whole sample's change, and the earlier wave's name as `previous`."""
    change = pair.estimate_mean_changes(statistic)[0] if pair else Change()
    return tabulate_change(change) | {"previous": pair.earlier.wave.name if pair else ""}
