"""The likelihood-ratio test of two nested staged trees."""

from math import isclose, isnan, prod
from typing import NamedTuple

import numpy as np

from stagewise.arguments import validate_arguments
from stagewise.arrays import IntArray, sum_by_code
from stagewise.errors import InputError
from stagewise.trees.model.staged_tree import Model

# The limit on the combinations of one variable's parents in both models.
_MAX_COMPARED_CONTEXTS = 2**24


class LikelihoodRatioTest(NamedTuple):
    """The chi-squared `statistic`, its degrees of freedom `df`, and its `p_value`."""

    statistic: float
    df: int
    p_value: float


@validate_arguments
def compute_lr_test(smaller: Model, larger: Model) -> LikelihoodRatioTest:
    """Test a staged tree against a larger one that contains it.

    The statistic is twice the difference of the maximized log-likelihoods, so smoothing does not
    affect it. Contexts without observations count neither for nesting nor for `df`.

    Parameters
    ----------
    smaller, larger : StagedTree
        Models of the same rows. Each stage of `smaller` must be a union of stages of `larger`.

    Returns
    -------
    LikelihoodRatioTest
        A named tuple of `statistic`, `df` and `p_value`. A small p-value rejects `smaller`.

    Raises
    ------
    InputError
        If the models are not nested, or were not fitted to the same rows.

    Notes
    -----
    The p-value assumes that the stages were not chosen on these rows. With survey weights it is
    approximate, since they are rescaled to the effective sample size.

    Examples
    --------
    >>> import stagewise as sw
    >>> table = sw.random_tree(3, max_parents=2, seed=21).sample(1000, seed=1)
    >>> independent, saturated = sw.learn(table, max_parents=0), sw.learn(table, "saturated")
    >>> test = sw.compute_lr_test(independent, saturated)
    >>> test.df, test.p_value < 0.001
    (4, True)
    """
    from scipy.special import chdtrc

    if smaller.levels != larger.levels:
        raise InputError("The two models must have the same variables and levels.")
    if isnan(smaller.max_loglik) or isnan(larger.max_loglik):
        raise InputError("Both models must come from `learn` or `bootstrap`. Learn them again.")
    has_same_rows = isclose(smaller.effective_size, larger.effective_size)
    df = 0
    for variable, levels in smaller.levels.items():
        coarse_stages, fine_stages = _pair_stages(smaller, larger, variable)
        if len(set(fine_stages)) < len(fine_stages):
            raise InputError(
                f"The models are not nested: for {variable!r}, `smaller` separates contexts that "
                "share a stage in `larger`. Swap the arguments if `smaller` has more stages, or "
                "else compare the models by `bic` or `aic`."
            )
        df += (len(fine_stages) - len(set(coarse_stages))) * (len(levels) - 1)
        if has_same_rows and not (smaller.marginalizes_missing and larger.marginalizes_missing):
            sizes = smaller.nodes[variable].stage_sizes
            fine_sizes = larger.nodes[variable].stage_sizes[fine_stages]
            has_same_rows = np.allclose(sizes, sum_by_code(coarse_stages, fine_sizes, len(sizes)))
    if not has_same_rows:
        raise InputError("The two models must be fitted to the same rows, with the same weights.")
    statistic = max(2 * (larger.max_loglik - smaller.max_loglik), 0.0)
    return LikelihoodRatioTest(statistic, df, float(chdtrc(df, statistic)) if df else 1.0)


def _pair_stages(first: Model, second: Model, variable: str) -> IntArray:
    """Return, as two rows, the distinct pairs of stages that a context has in the two models.

    A context that either model knows to be empty is left out.
    """
    nodes = first.nodes[variable], second.nodes[variable]
    parents = list(dict.fromkeys(parent for node in nodes for parent in node.parents))
    shape = [len(first.levels[parent]) for parent in parents]
    if prod(shape) > _MAX_COMPARED_CONTEXTS:
        raise InputError(f"The models are not nested: they give {variable!r} different parents.")
    grid = dict(zip(parents, np.indices(shape, sparse=True), strict=True))
    is_observed = np.ones(shape, dtype=bool)
    for node in nodes:
        is_observed &= ~node.is_empty[tuple(grid[parent] for parent in node.parents)]
    return np.unique([node.get_stages(grid, shape)[is_observed] for node in nodes], axis=1)
