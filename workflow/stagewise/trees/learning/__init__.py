"""Structure learning: parent selection, staging, consensus and the order of the variables.

Start at `registry.py`, which defines every learner, and at `fitting.py`, which runs one.

A *query* is a row (child, candidate mask, lane) for which parents are to be selected. The docstring
of `stagewise.trees` defines the other terms, and gives the full titles of the cited papers.
"""
