"""Edge labels of the asymmetry-labelled DAG (ALDAG); see "Robust learning", section 2.4.

Fix the levels of all parents but one, and vary that one. Its edge is labelled

- `context` if, for some fixed levels, all of its levels lead to one stage;
- `partial` if, for some fixed levels, some but not all of its levels share a stage;
- `context/partial` if both occur;
- `local` if neither occurs, but one stage contains contexts with different levels of it;
- `symmetric` otherwise.

There is no edge if varying the parent never changes the stage.
"""

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.trees.compiled import kernel

NO_EDGE = -1
# Indices into `schemas.columns.EDGE_LABELS`. That of "context/partial" is _CONTEXT + _PARTIAL.
_SYMMETRIC, _CONTEXT, _PARTIAL, _LOCAL = 0, 1, 2, 4


@kernel
def label_edges(stagings: IntArray, shape: IntArray) -> IntArray:
    """Return (lanes, parents) indices into `EDGE_LABELS`, or `NO_EDGE`.

    `stagings` (lanes, contexts) holds stage indices, where -1 is a stage like any other.
    `shape` (parents,) holds the parents' cardinalities.
    """
    lane_count, context_count = stagings.shape
    labels = np.empty((lane_count, len(shape)), dtype=np.int64)
    # A fibre is the contexts that differ only in one parent. It is identified by its first context.
    # These hold, per stage, the fibre and the parent's level at which the stage last occurred.
    last_fibre = np.empty(context_count + 1, np.int64)
    last_level = np.empty(context_count + 1, np.int64)
    for lane in range(lane_count):
        stride = context_count
        for parent, cardinality in enumerate(shape):
            stride //= cardinality
            last_fibre[:] = last_level[:] = -1
            has_edge = is_context = is_partial = is_local = False
            for block in range(0, context_count, stride * cardinality):
                for fibre in range(block, block + stride):
                    stage_count = 0
                    for level in range(cardinality):
                        stage = stagings[lane, fibre + level * stride]
                        stage_count += last_fibre[stage] != fibre
                        is_local |= last_level[stage] >= 0 and last_level[stage] != level
                        last_fibre[stage], last_level[stage] = fibre, level
                    has_edge |= stage_count > 1
                    is_context |= stage_count == 1
                    is_partial |= 1 < stage_count < cardinality
            if not has_edge:
                labels[lane, parent] = NO_EDGE
            elif is_context or is_partial:
                labels[lane, parent] = _CONTEXT * is_context + _PARTIAL * is_partial
            else:
                labels[lane, parent] = _LOCAL if is_local else _SYMMETRIC
    return labels


@kernel
def accumulate_label_counts(
    stagings: IntArray, shape: IntArray, parents: IntArray, child: int, label_counts: FloatArray
) -> None:
    """Add each lane's edges to `label_counts` (parent variable, child variable, label).

    `parents` holds variable indices. `stagings` and `shape` are as in `label_edges`.
    """
    labels = label_edges(stagings, shape)
    for lane in range(len(labels)):
        for position, parent in enumerate(parents):
            if labels[lane, position] != NO_EDGE:
                label_counts[parent, child, labels[lane, position]] += 1
