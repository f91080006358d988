"""The non-parametric bootstrap of a learner: replicates, their consensus, and their ensemble.

Start at `fit.py`. The docstring of `stagewise.trees` defines the terms and the citations.
"""
