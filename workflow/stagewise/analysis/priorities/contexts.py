"""Context-specific independence: an item that matters only at some levels of another variable.

A context is reported on two conditions. Held-out respondents must confirm that the item's slope,
on the log-odds scale, is steeper there. And in the response ensemble, the effect of a step outside
it must have an interval that includes zero, and excludes half of the effect inside.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from stagewise.analysis.priorities.gains import GainEstimator, tabulate_effect
from stagewise.arrays import FloatArray
from stagewise.modeling.held_out import CRITICAL_Z, FOLD_COUNT, split_folds
from stagewise.modeling.response.fitting import fit_main_effects
from stagewise.modeling.response.likelihood import sum_residuals
from stagewise.modeling.response.proposals import compute_interaction_scores
from stagewise.modeling.response.sample import ResponseSample
from stagewise.modeling.response.terms import Condition, Term, invert_condition, list_conditions
from stagewise.name_lists import join_names
from stagewise.schemas import TABLES
from stagewise.schemas.table import Row

_MAX_EFFECT_RATIO = 0.5
_MAX_PATTERNS = 50_000


def build_contexts_table(estimator: GainEstimator, seed: int) -> pd.DataFrame:
    """Return a row for each item with a confirmed context, by the items' rank."""
    contexts = dict(_confirm_contexts(estimator.sample, estimator.ensemble.dispersion, seed))
    rows = (_compare_sides(estimator, i, contexts[i]) for i in estimator.gains if i in contexts)
    return TABLES["priority_contexts"].conform(filter(None, rows))


def _confirm_contexts(
    sample: ResponseSample, dispersion: float, seed: int
) -> Iterator[tuple[int, Condition]]:
    """Yield the items whose steepest context on the training folds is steeper on the test folds."""
    conditions = list_conditions(sample)
    held_out = np.zeros((2, len(sample.items)))
    votes: list[Counter[Condition]] = [Counter() for _ in sample.items]
    for (scores, variances), test_statistics in _score_folds(sample, conditions, seed):
        for row, column in enumerate((scores**2 / (variances + 1)).argmax(axis=1)):
            sign, condition = np.sign(scores[row, column]), conditions[column]
            held_out[:, row] += test_statistics[:, row, column] * [sign, dispersion]
            votes[row][condition if sign > 0 else invert_condition(sample, condition)] += 1
    for item, item_votes, (score, variance) in zip(sample.items, votes, held_out.T, strict=True):
        for condition, vote_count in item_votes.items():
            if vote_count > FOLD_COUNT / 2 and score > CRITICAL_Z * np.sqrt(variance):
                yield item, condition


def _score_folds(
    sample: ResponseSample, conditions: list[Condition], seed: int
) -> Iterator[list[FloatArray]]:
    """Yield the interaction scores and variances (2, items, conditions) of training and test data.

    Both are taken at the training data's additive model. Too few units to split give no folds.
    """
    data, slopes = sample.data, [Term((item,)) for item in sample.items]
    if (fraction := _MAX_PATTERNS / len(data.weights)) < 1:
        counts = np.random.default_rng(seed).binomial(data.cell_count, fraction)
        data = data.select_respondents(counts)
    for parts in split_folds(data, seed):
        predictor, coefficients = fit_main_effects(sample, parts[0])
        statistics = []
        for part in parts:
            logits = predictor.compute_logits(coefficients, part.codes)
            moments = (x * part.weights for x in sum_residuals(part, logits))
            scores = compute_interaction_scores(sample, slopes, conditions, part.codes, *moments)
            statistics.append(np.array(scores))
        yield statistics


def _compare_sides(estimator: GainEstimator, item: int, context: Condition) -> Row | None:
    """Return the row of `item`, if it matters within `context` and hardly at all outside it."""
    sample, standardizer = estimator.sample, estimator.standardizer
    sides = context, invert_condition(sample, context)
    domains = [side.match_rows(standardizer.codes) for side in sides]
    # Comparing only those who can move up, a side's gain does not depend on its room to improve.
    can_improve = standardizer.codes[item] < len(sample.regressors[item].levels) - 1
    minimum_size = max(sample.respondents.minimum_base, 1)
    if min(standardizer.weights @ (domain & can_improve) for domain in domains) < minimum_size:
        return None
    inside, outside = (estimator.estimate_shift([item], domain=x & can_improve) for x in domains)
    limit = _MAX_EFFECT_RATIO * estimator.get_benefit(inside)
    low, high = outside.estimate.compute_interval(np.inf)
    if not (-limit < low <= 0 <= high < limit and estimator.is_beneficial(inside)):
        return None
    gain, other_gain = (estimator.estimate_shift([item], domain=domain) for domain in domains)
    regressor = sample.regressors[context.variable]
    levels, other_levels = (
        join_names(level for code, level in enumerate(regressor.levels) if side.mask >> code & 1)
        for side in sides
    )
    return {
        "variable": sample.regressors[item].name,
        "context_variable": regressor.name,
        "context_levels": levels,
        "other_levels": other_levels,
        "size": np.average(domains[0], weights=standardizer.weights),
        **tabulate_effect(gain, "gain"),
        **tabulate_effect(other_gain, "other_gain", "other_"),
        **estimator.target.tabulate(),
    }
