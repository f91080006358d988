"""Rank the rating items by their gains, with a verdict on each."""

import numpy as np
import pandas as pd

from stagewise.analysis.priorities.gains import GainEstimator, tabulate_effect
from stagewise.modeling.response.ensemble import Effect
from stagewise.modeling.response.interventions import fix_level
from stagewise.schemas import TABLES
from stagewise.schemas.table import Row
from stagewise.schemas.values import Asymmetry, Direction, Verdict
from stagewise.survey.estimators import ALPHA, adjust_benjamini_hochberg
from stagewise.survey.respondents import Respondents


def build_priorities_table(estimator: GainEstimator) -> pd.DataFrame:
    """Return a row for every rating item that the study allows to affect the outcome."""
    respondents, excluded = estimator.sample.respondents, estimator.ensemble.excluded
    wave, weights = respondents.wave, respondents.design.total_weight
    estimates = _estimate_items(estimator)
    rows = [
        {
            "variable": name,
            "verdict": Verdict.UNSUPPORTED,
            "leading": False,
            **estimator.target.tabulate(),
            "direction": Direction.UP if estimator.sign > 0 else Direction.DOWN,
            "coverage": np.average(wave.get_level_codes(name) >= 0, weights=weights),
            **(estimates.get(name) or _describe_invariant_item(respondents, name)),
        }
        for name, variable in wave.variables.items()
        if variable.rating and name not in (wave.outcome, *excluded)
    ]
    rows.sort(key=lambda row: (row["hidden"], -estimator.sign * row.get("gain", 0)))
    return TABLES["priorities"].conform(row | {"rank": rank} for rank, row in enumerate(rows, 1))


def _estimate_items(estimator: GainEstimator) -> dict[str, Row]:
    gains = estimator.gains
    p_values, supported = estimator.test_gains(gains)
    rows, balances = {}, {}
    for (item, gain), p_value in zip(gains.items(), p_values, strict=True):
        loss = estimator.estimate_shift([item], step=-1)
        row: Row = tabulate_effect(gain, "gain") | tabulate_effect(loss, "loss", "loss_")
        row |= {"p_value": p_value, "hidden": False}
        if supported:
            row["leading"] = is_tied(estimator, gain, gains[supported[0]])
        if item in supported:
            contrasts, balances[item] = _contrast_penalty_and_reward(estimator, item, loss)
            row |= {"verdict": Verdict.SUPPORTED} | contrasts
        rows[item] = row
    for item, asymmetry in _classify_asymmetries(estimator, balances).items():
        rows[item]["asymmetry"] = asymmetry
    return {estimator.sample.regressors[item].name: row for item, row in rows.items()}


def is_tied(estimator: GainEstimator, gain: Effect, best_supported: Effect) -> bool:
    """Return whether `gain` reaches `best_supported`, or is a benefit and not clearly smaller."""
    shortfall = best_supported.add(gain, -1)
    is_close = estimator.is_beneficial(gain) and not estimator.is_beneficial(shortfall)
    return is_close or estimator.get_benefit(shortfall) <= 0


def _contrast_penalty_and_reward(
    estimator: GainEstimator, item: int, loss: Effect
) -> tuple[Row, Effect]:
    """Compare each end of the scale with its nearest middle level, among those who rated `item`.

    Return those columns, and the sum of the two effects. Unlike gain plus loss, it does not depend
    on how the item is rated now. A scale of two levels has no middle, so there it is gain plus
    `loss`.
    """
    sample, standardizer = estimator.sample, estimator.standardizer
    levels = sample.regressors[item].levels
    if len(levels) < 3:
        return {}, estimator.gains[item].add(loss)
    has_rated = standardizer.codes[item] < len(levels)
    lower_middle, upper_middle = (len(levels) - 1) // 2, len(levels) // 2
    effects = {
        code: standardizer.estimate_effect(fix_level(sample, item, levels[code]), has_rated)
        for code in {0, lower_middle, upper_middle, -1}
    }
    penalty = effects[0].add(effects[lower_middle], -1)
    reward = effects[-1].add(effects[upper_middle], -1)
    row: Row = tabulate_effect(penalty, "penalty", "penalty_")
    return row | tabulate_effect(reward, "reward", "reward_"), reward.add(penalty)


def _classify_asymmetries(
    estimator: GainEstimator, balances: dict[int, Effect]
) -> dict[int, Asymmetry]:
    """Classify the items whose effects of a better rating and a worse one do not cancel."""
    p_values = adjust_benjamini_hochberg([x.estimate.compute_p_value() for x in balances.values()])
    return {
        item: Asymmetry.REWARDS_EXCELLENCE
        if estimator.get_benefit(balance) > 0
        else Asymmetry.PUNISHES_FAILURE
        for (item, balance), p_value in zip(balances.items(), p_values, strict=True)
        if p_value <= ALPHA
    }


def _describe_invariant_item(respondents: Respondents, name: str) -> Row:
    """Describe an item without an estimable effect. Its gain is 0 if nobody is below the top."""
    codes, counts = respondents.wave.get_level_codes(name), respondents.design.count
    top_code = len(respondents.wave.variables[name].levels) - 1
    if counts @ (codes >= 0) == counts @ (codes == top_code) >= respondents.minimum_base:
        return {"gain": 0.0, "low": 0.0, "high": 0.0, "hidden": False}
    return {"hidden": True}
