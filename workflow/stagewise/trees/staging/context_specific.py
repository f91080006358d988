"""Context-specific backward hill climbing, which is `stages_csbhc` of R's stagedtrees.

A *fibre* is a set of contexts that differ in one parent only. Merging all the stages of a fibre
states that this parent is irrelevant, given the levels of the others. The search makes the best
such merge until none improves the score. The package docstring describes the arrays.
"""

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.trees.compiled import SCORE_TOLERANCE, kernel
from stagewise.trees.staging.merging import UNOBSERVED, compute_loglik


def merge_fibres(counts: FloatArray, shape: IntArray, penalty: float) -> IntArray:
    """Return the stagings (lanes, contexts) of `counts` (lanes, contexts, levels)."""
    contexts = np.arange(counts.shape[1])
    stagings = np.where(counts.any(axis=2), contexts, UNOBSERVED)
    # The earlier of two tied fibres wins, so they are listed in R's order: the last parent first.
    fibres = [
        contexts.reshape(-1, shape[axis], shape[axis + 1 :].prod()).transpose(2, 0, 1).ravel()
        for axis in reversed(range(len(shape)))
    ]
    if fibres:
        lengths = np.repeat(shape[::-1], len(contexts) // shape[::-1])
        members, bounds = np.concatenate(fibres), np.append(0, lengths.cumsum())
        for table, staging in zip(counts.copy(), stagings, strict=True):
            _merge_lane(table, members, bounds, penalty * (counts.shape[2] - 1), staging)
    return stagings


@kernel
def _merge_lane(
    table: FloatArray, members: IntArray, bounds: IntArray, stage_penalty: float, staging: IntArray
) -> None:
    """Merge the stages of `staging` in place, and pool their counts in `table` (stages, levels).

    Fibre f has the contexts `members[bounds[f] : bounds[f + 1]]`.
    """
    context_count, level_count = table.shape
    logliks = np.empty(context_count)
    for stage in range(context_count):
        logliks[stage] = compute_loglik(table[stage])
    gains, pooled = np.empty(len(bounds) - 1), np.empty(level_count)
    # A gain is recomputed only if the fibre has a context of the stage that the last merge made.
    is_changed = np.ones(context_count, dtype=np.bool_)
    # Per stage: the number of the last visit to a fibre that has it, so that it counts only once.
    last_visits, visit = np.zeros(context_count, dtype=np.int64), 0
    while True:
        best_fibre, best_gain = -1, 0.0
        for fibre in range(len(gains)):
            is_stale = False
            for index in range(bounds[fibre], bounds[fibre + 1]):
                is_stale |= is_changed[members[index]]
            if is_stale:
                visit, stage_count, loglik, pooled[:] = visit + 1, 0, 0.0, 0.0
                for index in range(bounds[fibre], bounds[fibre + 1]):
                    stage = staging[members[index]]
                    if stage != UNOBSERVED and last_visits[stage] != visit:
                        last_visits[stage], stage_count = visit, stage_count + 1
                        loglik += logliks[stage]
                        for level in range(level_count):
                            pooled[level] += table[stage, level]
                gains[fibre] = 0.0
                if stage_count > 1:
                    loss = loglik - compute_loglik(pooled)
                    gains[fibre] = stage_penalty * (stage_count - 1) - loss
            if gains[fibre] > best_gain + SCORE_TOLERANCE:
                best_fibre, best_gain = fibre, gains[fibre]
        if best_fibre < 0:
            return
        visit, merged = visit + 1, UNOBSERVED
        for index in range(bounds[best_fibre], bounds[best_fibre + 1]):
            stage = staging[members[index]]
            if stage != UNOBSERVED and last_visits[stage] != visit:
                last_visits[stage] = visit
                if merged == UNOBSERVED:
                    merged = stage
                else:
                    for level in range(level_count):
                        table[merged, level] += table[stage, level]
        logliks[merged] = compute_loglik(table[merged])
        for context, stage in enumerate(staging):
            is_changed[context] = stage != UNOBSERVED and last_visits[stage] == visit
            staging[context] = merged if is_changed[context] else stage
