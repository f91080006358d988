"""The importance of one wave's predictors, in a form that reveals no small group's answers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stagewise.analysis.drivers.dummies import compute_gram_matrix, encode_dummies
from stagewise.analysis.drivers.importance import ImportanceEstimator
from stagewise.arrays import BoolArray, FloatArray, IndexArray
from stagewise.limits import get_max_difference
from stagewise.preprocessing.wave import Wave
from stagewise.survey.indicator_units import build_effect_design
from stagewise.survey.respondents import Respondents


def build_response_loadings(wave: Wave) -> FloatArray:
    """Return each outcome level's response as a row: its index if ordered, else its indicator."""
    outcome = wave.variables[wave.outcome]
    level_count = len(outcome.levels)
    if outcome.ordered or level_count == 2:
        return np.arange(level_count, dtype=np.float64)[:, None]
    return np.eye(level_count)


def estimate_wave_importance(respondents: Respondents, names: list[str], seed: int) -> pd.DataFrame:
    """Return `estimate_importance` for the predictors `names`, with their rare levels pooled.

    An indicator's interval is that of its regions or countries.
    """
    wave, encoding = respondents.wave, respondents.pooling.encoding
    codes = {
        name: np.where(encoding.get_answer_mask(name)[column], column, -1)
        for name in names
        for column in [encoding.codes[name]]
    }
    response = build_response_loadings(wave)[encoding.codes[wave.outcome]]
    design = respondents.design.scale_weights(~_find_isolated_rows(codes, respondents))
    estimator = ImportanceEstimator(codes, response, design, seed)
    table = estimator.tabulate(design)
    tables_by_clusters: dict[bytes, pd.DataFrame] = {}
    for name in (name for name in names if wave.variables[name].indicator):
        effect_design = build_effect_design(wave, [name], design)[0]
        key = np.asarray(effect_design.cluster).tobytes()
        if key not in tables_by_clusters:
            tables_by_clusters[key] = estimator.tabulate(effect_design)
        table.loc[name] = tables_by_clusters[key].loc[name]
    return table


def _find_isolated_rows(codes: Mapping[str, IndexArray], respondents: Respondents) -> BoolArray:
    """Return the mask of the few respondents by whom two nearly identical levels differ.

    Their answers alone would decide which of the two variables is the more important.
    """
    count = respondents.design.count
    is_isolated = np.zeros(len(count), bool)
    if len(codes) < 2:
        return is_isolated
    dummies = encode_dummies(list(codes.values()))[0]
    overlaps = compute_gram_matrix(dummies, count)
    differences = overlaps.diagonal()[:, None] + overlaps.diagonal() - 2 * overlaps
    is_close = (differences > 0) & (differences <= get_max_difference(respondents.minimum_base))
    for first, second in np.argwhere(np.triu(is_close & (overlaps > 0))):
        is_isolated |= (dummies[:, [first]] - dummies[:, [second]]).toarray()[:, 0] != 0
    return is_isolated
