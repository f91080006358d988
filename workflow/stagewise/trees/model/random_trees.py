"""Random k-parents staged trees, as in the simulation study of "Highly efficient", section 3."""

import numpy as np

from stagewise.errors import InputError
from stagewise.limits import MAX_CONTEXTS
from stagewise.trees.model.staged_tree import Model, Node, drop_unused_parents

_MERGE_PROBABILITY = 0.5


def generate_random_tree(
    n_variables: int, max_parents: int, seed: int, levels: int = 2
) -> tuple[Model, dict[str, list[str]]]:
    """Return a random model over X1, X2, ..., and the DAG whose contexts were merged to make it.

    Each variable has `levels` levels and up to `max_parents` random earlier parents. Its stages
    are merged at random, and their probabilities are drawn uniformly from the simplex.
    """
    if levels ** min(max_parents, n_variables - 1) > MAX_CONTEXTS:
        raise InputError(
            f"{levels=} and {max_parents=} exceed the limit of {MAX_CONTEXTS:,} contexts."
        )
    rng = np.random.default_rng(seed)
    names = [f"X{index + 1}" for index in range(n_variables)]
    nodes, dag = {}, {}
    for index, name in enumerate(names):
        parents = rng.choice(index, min(max_parents, index), replace=False)
        dag[name] = [names[parent] for parent in sorted(parents)]
        stages = np.arange(levels ** len(parents))
        for stage in range(len(stages)):
            if rng.random() < _MERGE_PROBABILITY:
                stages[stages == stage] = rng.choice(np.unique(stages))
        stages = np.unique(stages, return_inverse=True)[1].reshape([levels] * len(parents))
        probabilities = rng.dirichlet(np.ones(levels), stages.max() + 1)
        nodes[name] = Node(*drop_unused_parents(dag[name], stages), probabilities)
    return Model({name: tuple(range(levels)) for name in names}, nodes), dag
