"""Distances between the stagings of two models, as in "Highly efficient", section 3.1."""

import numpy as np

from stagewise.arguments import validate_arguments
from stagewise.arrays import IntArray
from stagewise.errors import InputError
from stagewise.trees.model.staged_tree import Model


@validate_arguments
def hamming_distance(first: Model, second: Model) -> float:
    """Compute the normalized Hamming distance between two stagings.

    For each variable, this is the smallest share of its contexts that must change stage to make
    the stagings equal. The shares are summed over the variables.

    Parameters
    ----------
    first, second : StagedTree
        Models with the same variables and levels, in the same order.

    Returns
    -------
    float
        0 for equal stagings, and less than the number of variables.

    Raises
    ------
    InputError
        If the variables, their order or their levels differ.

    References
    ----------
    Leonelli and Varando, "Highly efficient structural learning of sparse staged trees", section
    3.1.

    Examples
    --------
    >>> import stagewise as sw
    >>> model = sw.random_tree(3, max_parents=2, seed=21)
    >>> independent = sw.random_tree(3, max_parents=0, seed=1)
    >>> sw.hamming_distance(model, independent)
    1.0
    """
    from scipy.optimize import linear_sum_assignment

    if first.variables != second.variables:
        raise InputError("The Hamming distance needs two models with the same order of variables.")
    distance = 0.0
    for variable in first.variables:
        overlap, _ = _cross_tabulate_stages(first, second, variable)
        matched_count = overlap[linear_sum_assignment(overlap, maximize=True)].sum()
        distance += 1 - matched_count / overlap.sum()
    return float(distance)


@validate_arguments
def intervention_distance(first: Model, second: Model) -> float:
    """Compute the context intervention distance from a reference model to another.

    For each variable, this is the share of the contexts of `first` that `second` pools with a
    context from another stage of `first`. The shares are summed over the variables. The distance
    is not symmetric: splitting a stage of `first` adds nothing to it.

    Parameters
    ----------
    first : StagedTree
        The reference model.
    second : StagedTree
        A model with the same variables and levels. If its order differs, a context of `first`
        corresponds to every context of `second` that agrees with it on the variables that
        precede in both orders.

    Returns
    -------
    float
        From 0 to the number of variables.

    Raises
    ------
    InputError
        If the variables or their levels differ.

    References
    ----------
    Leonelli and Varando, "Highly efficient structural learning of sparse staged trees", section
    3.1, which takes the distance from Leonelli and Varando (2021).

    Examples
    --------
    >>> import stagewise as sw
    >>> model = sw.random_tree(3, max_parents=2, seed=21)
    >>> independent = sw.random_tree(3, max_parents=0, seed=1)
    >>> sw.intervention_distance(model, independent)
    2.0
    >>> sw.intervention_distance(independent, model)
    0.0
    """
    distance = 0.0
    for variable in first.variables:
        overlap, second_stages = _cross_tabulate_stages(first, second, variable)
        is_pooled = np.count_nonzero(overlap, axis=0) > 1
        distance += is_pooled[second_stages].any(axis=1).mean()
    return float(distance)


def _cross_tabulate_stages(first: Model, second: Model, variable: str) -> tuple[IntArray, IntArray]:
    """Count the contexts of `variable` by (stage in `first`, stage in `second`).

    Also return the stages in `second`, with a row per context of `first` and a column per
    combination of the parents that precede `variable` only in `second`.
    """
    if first.levels != second.levels:
        raise InputError("The two models must have the same variables and levels.")
    parents = {*first.nodes[variable].parents, *second.nodes[variable].parents}
    axes = [name for name in first.variables if name in parents]
    predecessors = first.variables[: first.variables.index(variable)]
    shape = [len(first.levels[name]) for name in axes]
    grid = dict(zip(axes, np.indices(shape, sparse=True), strict=True))
    context_count = int(np.prod([len(first.levels[name]) for name in axes if name in predecessors]))
    first_stages = first.nodes[variable].get_stages(grid, shape)
    second_stages = second.nodes[variable].get_stages(grid, shape)
    overlap = np.zeros((first_stages.max() + 1, second_stages.max() + 1), dtype=np.int64)
    np.add.at(overlap, (first_stages, second_stages), 1)
    return overlap, second_stages.reshape(context_count, -1)
