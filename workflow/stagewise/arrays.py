"""Array type aliases and generic array helpers.

Querying a fitted model must not import numba, so this module has no compiled kernel.
"""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
# Indices or codes of any integer dtype.
IndexArray = NDArray[np.integer[Any]]
# Level codes in the dtype that the compiled kernels require.
CodeArray = NDArray[np.uint8]
# The label of a categorical variable's level.
Level = Any


def sum_by_code(codes: IndexArray, values: FloatArray, code_count: int) -> FloatArray:
    """Sum `values` by `codes`. The result has at least `code_count` entries."""
    return np.bincount(codes, values, code_count).astype(np.float64, copy=False)


def sum_rows_by_code(codes: IndexArray, matrix: FloatArray, code_count: int) -> FloatArray:
    """Sum the rows of `matrix` by `codes`."""
    return np.column_stack([sum_by_code(codes, column, code_count) for column in matrix.T])


def divide_or_nan(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """Divide elementwise without warnings: 0 / 0 is NaN, and x / 0 is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator), dtype=np.float64)


def compute_cell_indices(columns: Iterable[Any], sizes: Iterable[int], row_count: int) -> IntArray:
    """Return each row's flat index in the contingency table of `columns`, in row-major order."""
    cells = np.zeros(row_count, dtype=np.int64)
    for column, size in zip(columns, sizes, strict=True):
        cells *= size
        cells += column
    return cells


def cross_tabulate(columns: Iterable[Any], shape: Sequence[int], values: FloatArray) -> FloatArray:
    """Sum `values` into an array of `shape`, with one axis for each column of codes."""
    cells = compute_cell_indices(columns, shape, len(values))
    return sum_by_code(cells, values, prod(shape)).reshape(shape)


def factorize_rows(columns: list[Any]) -> tuple[IntArray, IntArray]:
    """Number the distinct rows of non-negative integer `columns` in lexicographic order.

    Return each row's code, and for each code the index of one row that has it.
    """
    keys = np.zeros(len(columns[0]), dtype=np.int64)
    key_limit = 1
    for column in columns:
        radix = int(column.max()) + 1
        if key_limit * radix >= 2**62:
            keys, unique_keys = pd.factorize(keys, sort=True)
            key_limit = len(unique_keys)
        keys = keys * radix + column
        key_limit *= radix
    codes, unique_keys = pd.factorize(keys, sort=True)
    representative_rows = np.empty(len(unique_keys), dtype=np.int64)
    representative_rows[codes] = np.arange(len(keys))
    return codes.astype(np.int64), representative_rows
