"""Sparse dummy (one-hot) coding of categorical variables, for the drivers' regressions."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import null_space

from stagewise.arrays import FloatArray, IndexArray

# With a smaller share of non-zero entries, a sparse Gram product is faster than a dense one.
_MIN_DENSITY = 0.06
# Entries that are held densely at once.
_MAX_CHUNK_VALUES = 2**20


def encode_dummies(columns: Sequence[IndexArray]) -> tuple[sparse.csr_array, IndexArray]:
    """Return a matrix with a column per code of each of `columns`, and their column offsets.

    Variable j has the columns from `offsets[j]` to `offsets[j + 1]`. A code of -1 sets none.
    """
    offsets = np.cumsum([0, *(int(column.max(initial=0)) + 1 for column in columns)])
    codes = np.stack(columns, axis=1, dtype=np.int32)
    has_code = codes >= 0
    codes += offsets[:-1]
    row_starts = np.concatenate([[0], np.cumsum(has_code.sum(axis=1))])
    matrix = sparse.csr_array(
        (np.ones(row_starts[-1]), codes[has_code], row_starts), shape=(len(codes), offsets[-1])
    )
    return matrix, offsets


def compute_gram_matrix(dummies: sparse.csr_array, weights: FloatArray) -> FloatArray:
    """Return X' diag(`weights`) X as a dense matrix, where X is `dummies`."""
    row_count, column_count = dummies.shape
    if dummies.nnz < _MIN_DENSITY * row_count * column_count:
        return np.asarray((dummies.T @ (sparse.diags_array(weights) @ dummies)).toarray())
    gram, chunk_size = np.zeros((column_count, column_count)), _MAX_CHUNK_VALUES // column_count
    for start in range(0, row_count, chunk_size):
        chunk = dummies[start : start + chunk_size].toarray()
        gram += (chunk.T * weights[start : start + chunk_size]) @ chunk
    return gram


def build_contrast_basis(level_shares: FloatArray) -> FloatArray:
    """Return contrasts of shape (levels, df) that are centered and orthonormal under the shares."""
    is_used = level_shares > 0
    roots = np.sqrt(level_shares[is_used])
    basis = np.zeros((len(level_shares), len(roots) - 1))
    basis[is_used] = null_space(roots[None]) / roots[:, None]
    return basis
