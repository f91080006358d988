import numpy as np
import pytest
from support.survey import build_design

from stagewise.survey.estimators import estimate_mean


@pytest.mark.parametrize("cluster_columns", [{}, {"cluster": np.arange(200) % 24}])
def test_each_column_has_the_variance_of_its_own_mean(cluster_columns):
    rng = np.random.default_rng(1)
    weights, counts, strata = rng.lognormal(size=200), rng.integers(1, 4, 200), np.arange(200) % 4
    design = build_design(200, weight=weights, count=counts, stratum=strata, **cluster_columns)
    values = rng.normal(size=(200, 3)) + strata[:, None]
    expected = [estimate_mean(column, design).standard_error ** 2 for column in values.T]
    assert design.estimate_mean_variances(values) == pytest.approx(expected, rel=1e-9)
