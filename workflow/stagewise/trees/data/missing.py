"""Datasets with missing values, and their completions, whose counts are expected counts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from stagewise.arrays import FloatArray, Level
from stagewise.errors import InputError
from stagewise.trees.data.dataset import EncodedDataset

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, kw_only=True)
class CompletedDataset(EncodedDataset):
    """The patterns are complete, and each respondent of `incomplete` is spread over several.

    The cells are those of `incomplete`, so a bootstrap replicate draws whole respondents.
    """

    incomplete: EncodedDataset
    fractions: csr_array  # (patterns, incomplete patterns); each column sums to 1

    @property
    def response_count(self) -> int:
        return self.incomplete.response_count

    def distribute_totals(self, totals: FloatArray) -> FloatArray:
        return np.asarray(self.fractions @ totals)

    def average_by_response(self, values: FloatArray) -> FloatArray:
        return np.asarray(self.fractions.T @ values)


def mask_missing_levels(
    data: EncodedDataset, missing_levels: Mapping[str, Collection[Level]]
) -> EncodedDataset:
    """Turn each variable's `missing_levels` into missing values, and remove those levels."""
    levels, codes = dict(data.levels), data.codes.copy()
    is_missing = np.zeros(codes.shape, dtype=bool)
    for name, removed_levels in missing_levels.items():
        variable = data.get_index(name)
        is_answer = np.array([level not in removed_levels for level in levels[name]])
        if not is_answer.any():
            raise InputError(f"Variable {name!r} has only missing values. Leave it out.")
        levels[name] = tuple(compress(levels[name], is_answer))
        is_missing[variable] = ~is_answer[codes[variable]]
        codes[variable] = ((is_answer.cumsum() - 1) * is_answer)[codes[variable]]
    return replace(data, levels=levels, codes=codes, is_missing=is_missing)
