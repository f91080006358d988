"""The response ensemble: the outcome given every predictor, for questions about interventions.

Each member is a cumulative logit model with its own structure, drawn from the posterior by Markov
chain Monte Carlo. docs/priorities.md has the method. This package imports no compiled kernel, since
`stagewise whatif` must start quickly.
"""
