"""The statistical core: staged tree models. It knows nothing of files, Snakemake, NUTS or plotting.

A staged tree orders categorical variables. A *context* of a variable is a combination of levels of
earlier variables, and a *stage* is a set of contexts that share one conditional distribution. The
partition of contexts into stages is the variable's *staging*, the earlier variables that it depends
on are its *parents*, and a variable (the *child*) with its parents is a *family*.

Each subpackage imports only from those listed before it:

- `data`: the encoded sample and its contingency tables
- `model`: a fitted model, and inference and prediction from it
- `staging`: learning and estimating the stages of one family
- `networks`: learning Bayesian network structures
- `learning`: parent selection, variable order, and fitting a whole model
- `bootstrap`: resampling, edge strengths and the ensemble

Conventions of the compiled kernels:

- A variable is an index into the dataset. A set of variables is a bit *mask*, and a graph is an
  array with one mask of parents per node.
- A variable's *cardinality* is its number of levels, and a family's `shape` holds the
  cardinalities of its parents. Contexts are numbered with the first parent changing slowest.
- A *batch* of up to `compiled.LANES` replicates is counted at once, one per SIMD *lane*.

Docstrings cite two papers by Leonelli and Varando, by the first words of their titles:

- "Robust learning of staged tree models: A case study in evaluating transport services"
- "Highly efficient structural learning of sparse staged trees"
"""
