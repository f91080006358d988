"""The paths of a staging's decision tree, in which levels with equal subtrees share a branch."""

import heapq
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from stagewise.arrays import FloatArray, IntArray

# The index of a parent, and the indices of the levels that take the branch.
type Branch = tuple[int, tuple[int, ...]]


class StagePath(NamedTuple):
    """The `branches` from the root to a leaf, whose contexts all have `stage`."""

    branches: tuple[Branch, ...]
    stage: int
    size: float

    def get_first_context(self, shape: tuple[int, ...]) -> int:
        """Return the lowest flat index among the path's contexts, which identifies the path."""
        return sum(levels[0] * prod(shape[axis + 1 :]) for axis, levels in self.branches)


def iterate_paths(stages: IntArray, sizes: FloatArray) -> Iterator[StagePath]:
    """Yield the paths that partition the contexts, largest first.

    `stages` and `sizes` have one axis per parent. The tree depends on `stages` alone. The search is
    best-first, so it splits only the nodes that are at least as large as the last path requested.
    """
    heap: list[tuple[float, tuple[Branch, ...], IntArray, FloatArray]] = [
        (-float(sizes.sum()), (), stages, sizes)
    ]
    while heap:
        negative_size, branches, stages, sizes = heapq.heappop(heap)
        if stages.min() == stages.max():
            yield StagePath(branches, int(stages.min()), -negative_size)
            continue
        axis, groups = _find_best_split(stages)
        for levels in groups:
            child_sizes = sizes.take(levels, axis).sum(axis, keepdims=True)
            child = (*branches, (axis, levels)), stages.take(levels[:1], axis), child_sizes
            heapq.heappush(heap, (-float(child_sizes.sum()), *child))


def _find_best_split(stages: IntArray) -> tuple[int, list[tuple[int, ...]]]:
    """Return the axis that minimizes the children's total stage count, and its level groups."""
    splits = []
    for axis, level_count in enumerate(stages.shape):
        levels_by_slice: dict[bytes, list[int]] = {}
        for level in range(level_count):
            levels_by_slice.setdefault(stages.take(level, axis).tobytes(), []).append(level)
        groups = list(map(tuple, levels_by_slice.values()))
        if len(groups) > 1:
            stage_count = sum(len(np.unique(stages.take(group[0], axis))) for group in groups)
            splits.append((stage_count, axis, groups))
    return min(splits)[1:]
