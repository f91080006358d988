"""Monte Carlo coverage of the intervals, and type I error of the test, under six designs."""

import numpy as np
import pytest
from support.survey import build_design

from stagewise.survey.estimators import estimate_shares
from stagewise.survey.rao_scott import compute_rao_scott_p_value

# Clusters, strata, the sigma of log cluster sizes, and whether clusters are nested in groups.
DESIGNS = {
    "weights": (0, 0, 0, False),
    "clusters": (60, 0, 0.3, False),
    "two clusters a stratum": (40, 20, 0.3, False),
    "one cluster a stratum": (40, 40, 0.3, False),
    "28 countries": (28, 0, 0.4, True),
    "12 unequal countries": (12, 0, 0.8, True),
}


def estimate_error_rates(name, repeats):
    """Return the coverage of a share and of a contrast, and the Rao-Scott test's rejection rate.

    The true share is 0.3 in every group.
    """
    cluster_count, stratum_count, size_sigma, is_nested = DESIGNS[name]
    rng, n, results = np.random.default_rng(6), 1500, []
    for _ in range(repeats):
        columns = {"weight": rng.lognormal(0, 0.7, n)}
        group, probability = rng.integers(3, size=n), 0.3
        if cluster_count:
            sizes = rng.lognormal(0, size_sigma, cluster_count)
            cluster = columns["cluster"] = rng.choice(cluster_count, n, p=sizes / sizes.sum())
            group = cluster % 3 if is_nested else group
            probability = rng.beta(3, 7, (cluster_count, 3))[cluster, group]
        if stratum_count:
            columns["stratum"] = cluster % stratum_count
        arguments = (group, 3, rng.random(n) < probability, 2, build_design(n, **columns))
        shares = estimate_shares(*arguments)
        low, high = shares.estimate_contrast(1, 0, 1).compute_interval()
        covered = shares.low[0, 1] < 0.3 < shares.high[0, 1]
        results.append((covered, low < 0 < high, compute_rao_scott_p_value(*arguments) < 0.05))
    return np.mean(results, axis=0)


@pytest.mark.parametrize("name", DESIGNS)
def test_coverage_and_type_one_error_are_nominal(name):
    share, contrast, rejection_rate = estimate_error_rates(name, 500)
    # Nominally 0.95, 0.95 and 0.05, each with a Monte Carlo standard error of 0.01.
    assert 0.92 <= share <= 0.99
    assert 0.92 <= contrast <= 0.99
    assert 0.01 <= rejection_rate <= 0.08
