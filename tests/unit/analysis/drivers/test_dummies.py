import numpy as np
import pytest

from stagewise.analysis.drivers import dummies


@pytest.mark.parametrize("level_count", [3, 40])
def test_dense_and_sparse_gram_products_match_the_definition(monkeypatch, level_count):
    monkeypatch.setattr(dummies, "_MAX_CHUNK_VALUES", 1000)
    rng = np.random.default_rng(1)
    columns, weights = list(rng.integers(-1, level_count, (2, 500))), rng.random(500)
    x = np.hstack([column[:, None] == np.arange(level_count) for column in columns]) * 1.0
    gram = dummies.compute_gram_matrix(dummies.encode_dummies(columns)[0], weights)
    assert gram == pytest.approx(x.T @ np.diag(weights) @ x)
