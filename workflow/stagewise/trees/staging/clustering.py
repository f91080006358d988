"""Staging by clustering the contexts' probabilities; see "Robust learning", section 3.1.

These are `stages_hclust` and `stages_kmeans` of R's stagedtrees, with the number of clusters chosen
by the score. The package docstring describes the arrays.
"""

from collections.abc import Callable

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.learner_names import Distance, Linkage
from stagewise.trees.compiled import SCORE_TOLERANCE, kernel
from stagewise.trees.staging.merging import UNOBSERVED, compute_loglik, score_stagings

_MAX_KMEANS_CLUSTERS = 30


def cluster_by_linkage(
    counts: FloatArray, shape: IntArray, penalty: float, *, linkage: Linkage, distance: Distance
) -> IntArray:
    """Cluster hierarchically, and cut the dendrogram at the best score."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import pdist

    def cluster_contexts(table: FloatArray, shares: FloatArray) -> IntArray:
        # A constant factor in a distance changes no cluster, so those are left out.
        points = np.sqrt(shares) if distance == "hellinger" else shares
        distances = pdist(points, "cityblock" if distance == "total_variation" else "euclidean")
        merges = hierarchy.linkage(distances, linkage)[:, :2].astype(np.int64)
        return _cut_dendrogram(table, merges, penalty * (table.shape[1] - 1))

    return _cluster_observed_contexts(counts, cluster_contexts)


def cluster_by_kmeans(counts: FloatArray, shape: IntArray, penalty: float) -> IntArray:
    """Cluster by k-means on square-root probabilities (Hellinger distance), with the best k."""
    from scipy.cluster.vq import ClusterError, kmeans2

    def cluster_contexts(table: FloatArray, shares: FloatArray) -> IntArray:
        points = np.sqrt(shares)
        centroids = points.mean(axis=0, keepdims=True)
        partitions = [np.zeros(len(points), dtype=np.int64)]
        for _ in range(min(len(points), _MAX_KMEANS_CLUSTERS) - 1):
            # Farthest-point initialization of each new centroid makes the result deterministic.
            farthest = ((points - centroids[partitions[-1]]) ** 2).sum(axis=1).argmax()
            initial_centroids = np.vstack([centroids, points[farthest]])
            try:
                result = kmeans2(points, initial_centroids, minit="matrix", missing="raise")
            except ClusterError:
                break  # a cluster is empty, so k cannot grow
            centroids = result[0].astype(np.float64)
            partitions.append(result[1].astype(np.int64))
        return max(partitions, key=lambda p: score_stagings(table[None], p[None], penalty)[0])

    return _cluster_observed_contexts(counts, cluster_contexts)


def _cluster_observed_contexts(
    counts: FloatArray, cluster_contexts: Callable[[FloatArray, FloatArray], IntArray]
) -> IntArray:
    """Stage each lane by `cluster_contexts`, which takes its observed rows' counts and shares."""
    stagings = np.where(counts.any(axis=2), 0, UNOBSERVED)
    for table, staging in zip(counts, stagings, strict=True):
        observed = table[staging != UNOBSERVED]
        if len(observed) > 1:
            shares = observed / observed.sum(axis=1, keepdims=True)
            staging[staging != UNOBSERVED] = cluster_contexts(observed, shares)
    return stagings


@kernel
def _cut_dendrogram(table: FloatArray, merges: IntArray, stage_penalty: float) -> IntArray:
    """Return each row's cluster after the number of `merges` that scores best, the most if tied.

    As in SciPy, merge i joins two clusters into the cluster `len(table) + i`.
    """
    row_count, level_count = table.shape
    pooled = np.empty((row_count + len(merges), level_count))
    gain, best_gain, best_count = 0.0, 0.0, 0
    for cluster in range(len(pooled)):
        if cluster < row_count:
            for level in range(level_count):
                pooled[cluster, level] = table[cluster, level]
            continue
        first, second = merges[cluster - row_count, 0], merges[cluster - row_count, 1]
        for level in range(level_count):
            pooled[cluster, level] = pooled[first, level] + pooled[second, level]
        gain += stage_penalty + compute_loglik(pooled[cluster])
        gain -= compute_loglik(pooled[first]) + compute_loglik(pooled[second])
        if gain > best_gain - SCORE_TOLERANCE:
            best_gain, best_count = gain, cluster - row_count + 1
    # A cluster is labelled by one of its rows, so that every label is below `row_count`.
    representatives = np.arange(len(pooled))
    for merge in range(best_count):
        representatives[row_count + merge] = representatives[merges[merge, 0]]
    for merge in range(best_count - 1, -1, -1):
        for side in range(2):
            representatives[merges[merge, side]] = representatives[row_count + merge]
    return representatives[:row_count]
