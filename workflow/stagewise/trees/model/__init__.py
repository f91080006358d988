"""A fitted staged tree, and inference and prediction from it.

Only `aldag` and `completion` import Numba, so that a saved model loads and answers quickly.
"""
