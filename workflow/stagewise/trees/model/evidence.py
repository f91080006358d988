"""Conversion of hard, soft and virtual evidence to one factor per variable.

Hard evidence (`given`) is an indicator vector, and Pearl's virtual evidence (`likelihood`) is a
vector of weights. Soft evidence (`shares`) follows Jeffrey's rule; its factors are fitted by raking
so that all stated shares hold at once. See docs/methods.md, "Scenarios".
"""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from stagewise.arrays import BoolArray, FloatArray
from stagewise.errors import InputError
from stagewise.missing_levels import MISSING_LEVELS
from stagewise.trees.model.distribution import (
    NO_SUPPORT,
    Distribution,
    Evidence,
    LevelWeights,
    NoSupportError,
)

_MAX_SHARE_CELLS = 2**22
_MAX_RAKING_ITERATIONS = 5_000
_SHARE_SUM_TOLERANCE = 0.011  # accepts three thirds typed as 0.33


def combine_evidence(
    model: Distribution, given: Mapping[str, Any], shares: LevelWeights, likelihood: LevelWeights
) -> Evidence:
    """Return factors under which `shares` hold after conditioning on `given` and `likelihood`."""
    evidence: Evidence = {}
    if conflicts := [name for name in shares if name in given or name in likelihood]:
        raise InputError(f"{conflicts} have `shares` and other evidence too. Keep one of them.")
    for name, weights in likelihood.items():
        factor = evidence[name] = _build_level_vector(model, name, weights)
        # A missing level is uninformative: it gets the mean likelihood, so it keeps its share.
        is_missing = _find_omitted_missing_levels(model, name, weights)
        if is_missing.any():
            answered_shares = model.compute_marginal([name], {})[~is_missing]
            factor[is_missing] = answered_shares @ factor[~is_missing] / answered_shares.sum()
    for name, level in given.items():
        evidence[name] = _build_level_vector(model, name, {level: 1.0}) * evidence.get(name, 1.0)
    if shares:
        cell_count = prod(len(model.levels[model.check_variable(name)]) for name in shares)
        if cell_count > _MAX_SHARE_CELLS:
            raise InputError(f"`shares` on {len(shares)} variables are too many to fit at once.")
        joint = model.compute_marginal(list(shares), evidence)
        targets = [
            _build_target_margin(model, name, stated_shares, compute_margin(joint, axis))
            for axis, (name, stated_shares) in enumerate(shares.items())
        ]
        evidence.update(zip(shares, rake(joint, targets), strict=True))
    return evidence


def compute_margin(joint: FloatArray, axis: int) -> FloatArray:
    """Sum `joint` over every axis but `axis`."""
    return np.asarray(joint.sum(axis=tuple(other for other in range(joint.ndim) if other != axis)))


def rake(joint: FloatArray, targets: list[FloatArray]) -> list[FloatArray]:
    """Find a factor per axis that gives `joint` the margins `targets`, or raise `NoSupportError`.

    This is iterative proportional fitting. Each factor is scaled to a maximum of 1.
    """
    joint = joint / joint.sum()
    factors = [np.ones_like(target) for target in targets]
    for _ in range(_MAX_RAKING_ITERATIONS):
        max_error = 0.0
        for axis, target in enumerate(targets):
            margin = compute_margin(joint, axis)
            max_error = max(max_error, np.abs(margin - target).max())
            ratio = np.divide(target, margin, out=np.zeros_like(margin), where=margin > 0)
            factors[axis] *= ratio
            factors[axis] /= factors[axis].max() or 1.0
            joint *= ratio.reshape([-1 if other == axis else 1 for other in range(joint.ndim)])
        if max_error < 1e-13:
            break
    if max_error > 1e-6:
        raise NoSupportError(f"{NO_SUPPORT}: no reweighting of the respondents gives these shares.")
    return factors


def _build_level_vector(model: Distribution, name: str, weights: Mapping[Any, float]) -> FloatArray:
    """Return `weights` by level index, with 0 for omitted levels."""
    vector = np.zeros(len(model.levels[model.check_variable(name)]))
    for level, weight in weights.items():
        vector[model.get_level_index(name, level)] = weight
    if not (np.isfinite(vector).all() and vector.min() >= 0 and vector.any()):
        raise InputError(f"The weights for {name!r} must not be negative, or all zero.")
    return vector


def _find_omitted_missing_levels(
    model: Distribution, name: str, weights: Mapping[Any, float]
) -> BoolArray:
    levels = model.levels[name]
    return np.array([level in MISSING_LEVELS and level not in weights for level in levels])


def _build_target_margin(
    model: Distribution, name: str, stated_shares: Mapping[Any, float], margin: FloatArray
) -> FloatArray:
    """Keep omitted missing levels at their `margin`, and divide the rest by `stated_shares`."""
    target = _build_level_vector(model, name, stated_shares)
    if abs(target.sum() - 1) > _SHARE_SUM_TOLERANCE:
        raise InputError(f"The shares for {name!r} add up to {target.sum():g}. They must sum to 1.")
    is_missing = _find_omitted_missing_levels(model, name, stated_shares)
    return np.where(is_missing, margin, target / target.sum() * (1 - margin[is_missing].sum()))
