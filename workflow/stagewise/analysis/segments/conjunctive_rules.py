"""Rule induction: find a conjunctive rule that covers target contexts only, with maximal weight.

A rule allows a subset of each variable's levels. It is checked against every context, observed or
not, so it never contradicts the staging. A variable's condition is a set of its answer levels, or
its missing level alone, or absent, so that a missing value is never mixed with answers.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np

from stagewise.arrays import BoolArray, FloatArray

# One mask of allowed levels per variable.
type Rule = list[BoolArray]

# The search starts from this many target contexts of largest weight.
SEED_CONTEXT_COUNT = 12


def match_contexts(rule: Iterable[BoolArray]) -> BoolArray:
    """Return the mask of the contexts that `rule` covers, with one axis per variable."""
    return reduce(np.logical_and.outer, rule, np.array(True))


def find_best_rule(
    target_mask: BoolArray, weights: FloatArray, is_answer: Sequence[BoolArray]
) -> Rule:
    """Search for the rule of largest weight within `target_mask`, then of fewest conditions.

    `is_answer` has a mask for each variable, which is false for its missing level.
    """
    seeds = np.argwhere(target_mask)[np.argsort(-weights[target_mask], kind="stable")]
    rules = []
    for codes in seeds[:SEED_CONTEXT_COUNT]:
        rule = [np.arange(size) == code for size, code in zip(weights.shape, codes, strict=True)]
        while moves := list(_iterate_expansions(rule, target_mask, weights, is_answer)):
            _, axis, is_allowed = max(moves, key=lambda move: move[0])
            rule[axis] = is_allowed
        rules.append(rule)
    return max(rules, key=lambda rule: (weights[np.ix_(*rule)].sum(), sum(map(np.all, rule))))


def _iterate_expansions(
    rule: Rule, target_mask: BoolArray, weights: FloatArray, is_answer: Sequence[BoolArray]
) -> Iterator[tuple[float, int, BoolArray]]:
    """Yield the added weight, the axis and the new mask of each way to widen one condition."""
    for axis, is_allowed in enumerate(rule):
        if is_allowed.all():
            continue
        cells = np.ix_(*rule[:axis], np.ones_like(is_allowed), *rule[axis + 1 :])
        other_axes = tuple(other for other in range(len(rule)) if other != axis)
        is_feasible = np.asarray(target_mask[cells].all(other_axes))
        gains = weights[cells].sum(other_axes) * ~is_allowed
        if is_feasible.all():
            yield gains.sum(), axis, is_feasible
        elif is_answer[axis][is_allowed].all():
            for level in np.flatnonzero(is_feasible & is_answer[axis] & ~is_allowed):
                yield gains[level], axis, is_allowed | (np.arange(len(is_allowed)) == level)
