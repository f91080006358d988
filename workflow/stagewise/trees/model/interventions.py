"""Interventions by truncated factorization, and the positivity check of their results.

Under do(X = x), the conditional distribution of X is replaced by certainty of x, and every other
stays as it is. `levels` maps each intervened variable to the index of its level.
"""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stagewise.arrays import BoolArray
from stagewise.trees.model.distribution import NO_SUPPORT, Evidence, NoSupportError
from stagewise.trees.model.staged_tree import Model, Node

# A smaller probability of an unsupported context cannot move a whole percentage.
_MIN_REPORTED_PROBABILITY = 0.005


class _Violation(NamedTuple):
    """The probability of a variable's unsupported contexts, and the most probable of them."""

    probability: float
    variable: str
    context: str


def truncate_model(model: Model, levels: Mapping[str, int]) -> Model:
    """Return the model in which each variable of `levels` has no parents, and has that level."""
    nodes = {
        name: Node((), np.zeros((), np.int64), np.eye(len(model.levels[name]))[[index]])
        for name, index in levels.items()
    }
    return Model(model.levels, model.nodes | nodes)


def check_positivity(
    model: Model, levels: Mapping[str, int], target: str, evidence: Evidence
) -> None:
    """Warn if the distribution of `target` rests on contexts that the data do not support.

    Raise `NoSupportError` if it needs the unobserved stage of an unsmoothed model.
    """
    truncated, violations = truncate_model(model, levels), []
    for name in truncated.list_ancestors([target, *evidence]):
        node = model.nodes[name]
        is_unsupported = node.table[..., levels[name]] == 0 if name in levels else node.is_empty
        if not is_unsupported.any():
            continue
        violation = _measure_violation(truncated, name, node, is_unsupported, evidence)
        if node.has_unobserved_stage and name not in levels and violation.probability > 0:
            raise NoSupportError(
                f"{NO_SUPPORT}. {_describe_violation(violation, levels)} An unsmoothed model has "
                "no estimate there. Exclude those contexts with `given`, or learn with "
                "`smoothing` above 0 to back off to a similar stage."
            )
        violations.append(violation)
    if violations and (worst := max(violations)).probability >= _MIN_REPORTED_PROBABILITY:
        message = _describe_violation(worst, levels)
        warnings.warn(f"{message} The result backs off to other contexts there.", stacklevel=5)


def _measure_violation(
    truncated: Model, variable: str, node: Node, is_unsupported: BoolArray, evidence: Evidence
) -> _Violation:
    joint = truncated.compute_marginal(list(node.parents), evidence) if node.parents else 1.0
    probabilities = np.asarray(joint * is_unsupported)
    indices = np.unravel_index(probabilities.argmax(), probabilities.shape)
    context = {p: truncated.levels[p][i] for p, i in zip(node.parents, indices, strict=True)}
    return _Violation(float(probabilities.sum()), variable, str(context))


def _describe_violation(violation: _Violation, levels: Mapping[str, int]) -> str:
    probability, variable, context = violation
    cause = "never has the level in `do`" if variable in levels else "was never observed"
    return (
        f"Positivity fails: with probability {probability:.3g}, the intervention reaches a context "
        f"in which {variable!r} {cause}, such as {context}."
    )
