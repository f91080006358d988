"""Learning the staging of one family from its counts, and estimating the stages' probabilities.

Unless a docstring says otherwise, the arrays are:

- `counts` (lanes, contexts, levels): weighted counts of the child's levels, per replicate
- `table` (contexts, levels): one lane of `counts`
- `stagings` (lanes, contexts): each context's stage index, or `merging.UNOBSERVED`
- `staging` (contexts,): one lane of `stagings`
- `shape` (parents,): the parents' cardinalities, whose product is the number of contexts

`penalty` is the cost of one free parameter in units of log-likelihood: log(N) / 2 for BIC.
"""
