import numpy as np
import pandas as pd
import pytest

from stagewise.modeling.permutation_test import compute_permutation_p_value


@pytest.mark.parametrize("seed", range(4))
def test_p_value_matches_monte_carlo_permutations(seed):
    rng = np.random.default_rng(seed)
    strata = np.repeat([0, 1, 2], [8, 10, 14])
    first = rng.normal(size=(32, 1))
    second = rng.normal(size=(32, 1)) + 0.25 * first + strata[:, None]
    centered = (second - pd.DataFrame(second).groupby(strata).transform("mean")).to_numpy()[:, 0]
    permutations = np.argsort(strata + rng.random((20_000, 32)), axis=1)
    expected = (np.abs(first[permutations, 0] @ centered) >= abs(first[:, 0] @ centered)).mean()
    actual = compute_permutation_p_value(first, second, strata)
    assert actual == pytest.approx(expected, rel=0.15, abs=0.003)
