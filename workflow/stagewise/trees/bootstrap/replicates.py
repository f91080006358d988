"""Run learners on each bootstrap replicate, and record the structures that they learn.

This is the first step of "Robust learning", section 3.3.
"""

from collections.abc import Sequence

import numpy as np

from stagewise.schemas.columns import EDGE_LABELS
from stagewise.trees.bootstrap.resampling import ResamplingConfig, map_replicates
from stagewise.trees.data.counts import CountCache
from stagewise.trees.data.dataset import EncodedDataset
from stagewise.trees.learning.fitting import learn_families
from stagewise.trees.learning.learner import LearnerConfig
from stagewise.trees.learning.replicate_summary import ReplicateStagings, ReplicateSummary
from stagewise.trees.model.aldag import accumulate_label_counts


def learn_replicates(
    data: EncodedDataset, configs: Sequence[LearnerConfig], resampling: ResamplingConfig
) -> list[ReplicateSummary]:
    """Return one summary per config. The configs share each replicate and its cached counts."""
    batches = map_replicates(
        data, resampling, lambda cache: [_learn_batch(cache, config) for config in configs]
    )
    return [ReplicateSummary.concatenate(summaries) for summaries in zip(*batches, strict=True)]


def _learn_batch(cache: CountCache, config: LearnerConfig) -> ReplicateSummary:
    variables = np.arange(len(cache.cardinalities))
    label_counts = np.zeros((len(variables), len(variables), len(EDGE_LABELS)))
    stagings: list[list[ReplicateStagings]] = [[] for _ in variables]
    if config.learner.is_network:
        graphs = config.learner.selection.select_graphs(cache, config.constraints)
        # Every edge of a network is symmetric, which is the first label.
        label_counts[:, :, 0] = (graphs[None] >> variables[:, None, None] & 1).sum(axis=2)
        return ReplicateSummary(cache.lane_count, label_counts, stagings)
    for child, parents, shape, stages, _ in learn_families(cache, config):
        accumulate_label_counts(stages, shape, np.array(parents, np.int64), child, label_counts)
        stagings[child].append(ReplicateStagings(parents, stages.astype(np.int16)))
    return ReplicateSummary(cache.lane_count, label_counts, stagings)
