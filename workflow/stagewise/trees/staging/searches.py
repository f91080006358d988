"""The saturated staging, and hill climbing by moving contexts; see "Robust learning", section 3.1.

Like `merging.merge_stages`, each maps `counts` (lanes, contexts, levels), the parents' `shape` and
a `penalty` per parameter to stagings (lanes, contexts).
"""

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.trees.compiled import SCORE_TOLERANCE, kernel, xlogx
from stagewise.trees.staging.merging import UNOBSERVED


def assign_saturated_stages(counts: FloatArray, shape: IntArray, penalty: float) -> IntArray:
    """Give every context its own stage, as in a Bayesian network."""
    return np.tile(np.arange(counts.shape[1]), (len(counts), 1))


def assign_observed_stages(counts: FloatArray, shape: IntArray, penalty: float) -> IntArray:
    """Give every observed context its own stage, and the others `UNOBSERVED`."""
    return np.where(counts.any(axis=2), np.arange(counts.shape[1]), UNOBSERVED)


@kernel
def _compute_updated_loglik(stage_row: FloatArray, context_row: FloatArray, sign: float) -> float:
    """Return the log-likelihood of the counts `stage_row + sign * context_row` (levels,)."""
    loglik = total = 0.0
    for level in range(len(stage_row)):
        count = max(stage_row[level] + sign * context_row[level], 0.0)
        loglik += xlogx(count)
        total += count
    return loglik - xlogx(total)


@kernel
def move_contexts(counts: FloatArray, shape: IntArray, penalty: float) -> IntArray:
    """Hill-climb from a single stage, by the best move of one context to another or a new stage.

    `counts` is (lanes, contexts, levels), and the result is (lanes, contexts).
    """
    lane_count, context_count, level_count = counts.shape
    stagings = np.zeros((lane_count, context_count), dtype=np.int64)
    stage_penalty = penalty * (level_count - 1)
    for lane in range(lane_count):
        table, staging = counts[lane], stagings[lane]
        # Per stage: its pooled counts, and its number of contexts.
        pooled = np.zeros((context_count + 1, level_count))
        sizes = np.zeros(context_count + 1, dtype=np.int64)
        for context in range(context_count):
            if table[context].sum() > 0:
                pooled[0] += table[context]
                sizes[0] += 1
            else:
                staging[context] = UNOBSERVED
        stage_count = 1
        while True:
            best_gain, best_context, best_stage = SCORE_TOLERANCE, -1, -1
            for context in range(context_count):
                source, row = staging[context], table[context]
                if source == UNOBSERVED:
                    continue
                removal_gain = _compute_updated_loglik(pooled[source], row, -1.0)
                removal_gain += stage_penalty * (sizes[source] == 1)
                removal_gain -= _compute_updated_loglik(pooled[source], row, 0.0)
                for stage in range(min(stage_count + 1, context_count)):
                    gain = _compute_updated_loglik(pooled[stage], row, 1.0)
                    gain -= stage_penalty * (sizes[stage] == 0)
                    gain += removal_gain - _compute_updated_loglik(pooled[stage], row, 0.0)
                    if stage != source and gain > best_gain:
                        best_gain, best_context, best_stage = gain, context, stage
            if best_context < 0:
                break
            pooled[staging[best_context]] -= table[best_context]
            sizes[staging[best_context]] -= 1
            pooled[best_stage] += table[best_context]
            sizes[best_stage] += 1
            staging[best_context] = best_stage
            stage_count = max(stage_count, best_stage + 1)
    return stagings
