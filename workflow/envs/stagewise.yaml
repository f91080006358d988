# What the rules need besides Stagewise itself: no program at all, not even Graphviz.
#
# It names no Python on purpose. Snakemake then runs each script with the interpreter that
# Stagewise is installed in, whose library versions (constraints.txt) decide on reruns.
channels:
  - conda-forge
dependencies: []
