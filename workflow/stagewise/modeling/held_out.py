"""The folds and the critical value with which held-out respondents confirm a selected finding."""

from collections.abc import Iterator
from contextlib import suppress

from stagewise.errors import InputError
from stagewise.trees.bootstrap.resampling import split_fold
from stagewise.trees.data.dataset import EncodedDataset

FOLD_COUNT = 5
# One-sided, at a nominal 0.05%: each fold's rows train the others, which inflates the variance.
CRITICAL_Z = 3.29


def split_folds(data: EncodedDataset, seed: int) -> Iterator[tuple[EncodedDataset, EncodedDataset]]:
    """Yield each fold's training and test data, or nothing if there are too few units to split."""
    with suppress(InputError):
        for fold in range(1, FOLD_COUNT + 1):
            yield split_fold(data, FOLD_COUNT, fold, seed)
