"""A variable with its parents and stages, which is what every learner produces."""

from typing import NamedTuple

from stagewise.arrays import FloatArray, IntArray


class StagedFamily(NamedTuple):
    """One variable's stages in the lanes that selected the same parents."""

    child: int
    parents: tuple[int, ...]
    shape: IntArray  # the parents' cardinalities
    stages: IntArray  # (lanes, contexts)
    counts: FloatArray  # (lanes, contexts, levels): what the probabilities are estimated from
