"""Bayesian network structure learning, on the same counts as the staged trees.

These are the baselines of "Robust learning", section 4.1, which runs them in R's bnlearn.

Every graph is an array of shape (nodes,) with one bit mask per node. `parents` is a DAG, and
`neighbours` an undirected graph. `allowed` and `required` hold the parents that each node may and
must have. `lane` selects one replicate of the `CountCache`.
"""
