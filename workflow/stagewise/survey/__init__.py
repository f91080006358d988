"""Design-based inference: sampling designs, weighting, estimators and tests.

Start with `design`, which has the variance formulas, and then `estimators`. `respondents` bundles
what the analyses need of one wave.
"""
