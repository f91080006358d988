"""The treatment of singleton strata, shared by the variance estimators and the bootstrap."""

import numpy as np
from numpy.typing import ArrayLike

from stagewise.arrays import IntArray


def collapse_singleton_strata(unit_counts: ArrayLike) -> IntArray:
    """Return each stratum's new code, given its number of sampling units.

    A stratum with fewer than two units has no estimable variance, so all such strata get the code
    `len(unit_counts)`. The rest keep their index. The collapsed stratum may still be a singleton.
    """
    counts = np.asarray(unit_counts)
    return np.where(counts > 1, np.arange(len(counts)), len(counts))
