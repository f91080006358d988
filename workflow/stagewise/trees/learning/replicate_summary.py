"""The structures learned on bootstrap replicates, which a consensus method combines.

Edge strengths and label frequencies are those of "Robust learning", section 3.3.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stagewise.arrays import FloatArray


class ReplicateStagings(NamedTuple):
    """One variable's stages in some replicates that selected the same parents."""

    parents: tuple[int, ...]
    stages: NDArray[np.int16]  # (replicates, contexts)


@dataclass(frozen=True)
class ReplicateSummary:
    replicate_count: int
    label_counts: FloatArray  # (parent, child, label): the number of replicates with that edge
    stagings: list[list[ReplicateStagings]]  # per variable; empty for a network

    @classmethod
    def concatenate(cls, summaries: Sequence[Self]) -> Self:
        """Join the summaries of consecutive ranges of replicates."""
        by_variable = zip(*(summary.stagings for summary in summaries), strict=True)
        return cls(
            sum(summary.replicate_count for summary in summaries),
            np.sum([summary.label_counts for summary in summaries], axis=0),
            [[staging for part in parts for staging in part] for parts in by_variable],
        )

    @property
    def edge_strengths(self) -> FloatArray:
        """The share of replicates with each edge, indexed by (parent, child)."""
        return np.asarray(self.label_counts.sum(axis=2) / self.replicate_count)
