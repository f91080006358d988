"""The empirical distribution of weighted rows: Monte Carlo samples, or a survey's respondents."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

import numpy as np

from stagewise.arrays import FloatArray, IndexArray, Level, compute_cell_indices
from stagewise.trees.model.distribution import (
    MAX_OPERATIONS,
    Distribution,
    Evidence,
    normalize_joint,
)


@dataclass(eq=False, repr=False)
class EmpiricalDistribution(Distribution):
    """Weighted rows of level indices. Evidence is applied by reweighting the rows.

    Parameters
    ----------
    levels : dict of str to tuple
        The levels of each variable.
    codes : mapping of str to array of shape (rows,)
        Each row's level index, per variable.
    weights : array of shape (rows,)
        Each row's weight.
    leaf_probabilities : array of shape (rows, levels), optional
        The conditional distribution of the last variable in each row. It replaces that variable's
        `codes`, which removes their Monte Carlo error (Rao-Blackwellization).
    """

    levels: dict[str, tuple[Level, ...]]
    codes: Mapping[str, IndexArray]
    weights: FloatArray
    leaf_probabilities: FloatArray | None = None

    def compute_marginal(
        self, names: list[str], evidence: Evidence, max_operations: float = MAX_OPERATIONS
    ) -> FloatArray:
        leaf = None if self.leaf_probabilities is None else self.variables[-1]
        weights = self.weights
        for name, factor in evidence.items():
            if name != leaf:
                weights = weights * factor[self.codes[name]]
        sampled = [name for name in names if name != leaf]
        shape = [len(self.levels[name]) for name in sampled]
        cells = compute_cell_indices((self.codes[name] for name in sampled), shape, len(weights))

        def tabulate_weights(row_weights: FloatArray) -> FloatArray:
            return np.bincount(cells, row_weights, prod(shape)).reshape(shape).astype(np.float64)

        if leaf is None or self.leaf_probabilities is None:
            return normalize_joint(tabulate_weights(weights), evidence)
        by_level = [tabulate_weights(weights * column) for column in self.leaf_probabilities.T]
        joint = np.stack(by_level, axis=-1) * evidence.get(leaf, 1.0)
        joint = np.moveaxis(joint, -1, names.index(leaf)) if leaf in names else joint.sum(axis=-1)
        return normalize_joint(joint, evidence)
