"""Difference-in-differences tests of each supported driver's contrast, with Holm's correction.

A contrast is the difference in an outcome level's share between two levels of the driver. A verdict
that differs between the waves is no evidence of change, so each status rests on a test of the
change in the contrast.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stagewise.analysis.trends.wave_pair import FittedPair
from stagewise.schemas import TABLES
from stagewise.schemas.table import Row
from stagewise.schemas.values import ChangeStatus, Verdict
from stagewise.survey.estimators import ALPHA, Estimate, ShareEstimates, adjust_holm
from stagewise.survey.tabulation import estimate_group_shares


def build_driver_changes_table(pair: FittedPair) -> pd.DataFrame:
    """Return a row for each outcome level and each driver that is supported in either wave."""
    supported = pair.earlier.supported_drivers | pair.later.supported_drivers
    names = [name for name in pair.stacked.variables if name in supported]
    table = TABLES["driver_changes"].conform(
        row for name in names for row in _compare_driver(pair, name)
    )
    table["p_value"] = table.groupby("outcome_level")["p_value"].transform(adjust_holm)
    table["status"] = table["status"].where(table["p_value"] < ALPHA, ChangeStatus.STEADY)
    return table


def _compare_driver(pair: FittedPair, name: str) -> Iterator[Row]:
    """Yield, for each outcome level, the contrast of the same two levels of `name` in each wave."""
    stacked, variable = pair.stacked, pair.stacked.variables[name]
    # A group is a wave and a level. The last code of each wave is for missing values.
    code_count = len(variable.levels) + 1
    groups = pair.is_later * code_count + stacked.get_level_codes(name) % code_count
    designs = pair.build_test_designs([name])
    shares_by_design = [
        estimate_group_shares(stacked, stacked.outcome, groups, 2 * code_count, design)
        for design in designs.values()
    ]
    shares = shares_by_design[0]
    is_suppressed = shares.is_below(pair.minimum_base).reshape(2, code_count).any(axis=0)
    is_answer = np.array([level != variable.missing_level for level in variable.levels])
    codes = np.flatnonzero(is_answer & ~is_suppressed[:-1])
    if len(codes) < 2:
        return
    # Selecting the two levels on both waves together biases the change in neither direction.
    weights = shares.weight.reshape(2, code_count, 1)[:, codes]
    combined = (shares.share.reshape(2, code_count, -1)[:, codes] * weights).sum(0) / weights.sum(0)
    verdict_before, verdict_after = (
        Verdict.SUPPORTED if name in fitted.supported_drivers else Verdict.UNSUPPORTED
        for fitted in (pair.earlier, pair.later)
    )
    for level, outcome_level in enumerate(pair.outcome.levels):
        from_code, to_code = codes[np.argsort(combined[:, level], kind="stable")[[0, -1]]]
        # The design that gives the change its widest interval applies.
        before, after, change = max(
            (_estimate_contrasts(item, level, from_code, to_code) for item in shares_by_design),
            key=lambda contrasts: contrasts[2].compute_margin(),
        )
        yield {
            "variable": name,
            "outcome_level": outcome_level,
            "from_level": variable.levels[from_code],
            "to_level": variable.levels[to_code],
            "before": before.value,
            "after": after.value,
            "change": change.value,
            "low": max(change.value - change.compute_margin(), -2),
            "high": min(change.value + change.compute_margin(), 2),
            "p_value": change.compute_p_value(),
            "unit": list(designs)[-1],
            "verdict_before": verdict_before,
            "verdict_after": verdict_after,
            "status": _classify_change(before, after, verdict_before, verdict_after),
        }


def _estimate_contrasts(
    shares: ShareEstimates, level: int, from_code: int, to_code: int
) -> tuple[Estimate, Estimate, Estimate]:
    """Return the contrast in each wave, and its change. Clusters in both waves are paired."""
    later = len(shares.base) // 2  # the index of the later wave's first group
    before = shares.estimate_contrast(level, from_code, to_code)
    after = shares.estimate_contrast(level, later + from_code, later + to_code)
    change = after.subtract(before)
    if shares.design.cluster is not None and np.isfinite(change.standard_error):
        y = (shares.levels == level) * 1.0
        signs = {from_code: 1, to_code: -1, later + from_code: -1, later + to_code: 1}
        terms = [(shares.groups == group, sign * y) for group, sign in signs.items()]
        standard_error = float(np.sqrt(shares.design.estimate_variance_of_sum(terms)))
        change = Estimate(change.value, standard_error, min(before.df, after.df))
    return before, after, change


def _classify_change(
    before: Estimate, after: Estimate, verdict_before: Verdict, verdict_after: Verdict
) -> ChangeStatus:
    """Return the status that applies if the change from `before` to `after` is significant."""
    has_grown = abs(after.value) > abs(before.value)
    if verdict_before == Verdict.UNSUPPORTED:
        return ChangeStatus.APPEARED if has_grown else ChangeStatus.STEADY
    if verdict_after == Verdict.UNSUPPORTED:
        return ChangeStatus.STEADY if has_grown else ChangeStatus.WENT
    are_nonzero = max(before.compute_p_value(), after.compute_p_value()) < ALPHA
    if before.value * after.value < 0 and are_nonzero:
        return ChangeStatus.REVERSED
    return ChangeStatus.ROSE if has_grown else ChangeStatus.FELL
