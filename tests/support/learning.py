"""Synthetic samples for the tests of structure learning."""

import numpy as np
import pandas as pd

import stagewise as sw


def sample_random_tree(seed, variable_count=5, row_count=600, level_count=None):
    """Return rows drawn from a random 2-parents staged tree, with 2 or 3 levels by default."""
    level_count = level_count or int(np.random.default_rng(seed).integers(2, 4))
    return sw.random_tree(variable_count, 2, seed, level_count).sample(row_count, seed)


def sample_independent_variables(row_count, variable_count, level_count):
    """Return independent uniform columns q0, q1, ..."""
    codes = np.random.default_rng(1).integers(level_count, size=(row_count, variable_count))
    return pd.DataFrame(codes).add_prefix("q")
