"""Tables of a model's stages: their rules, sizes and probabilities, and confidence intervals."""

from itertools import islice
from statistics import NormalDist

import numpy as np
import pandas as pd

from stagewise.arguments import IntervalMethod
from stagewise.arrays import divide_or_nan, sum_by_code
from stagewise.errors import InputError
from stagewise.limits import MAX_SUBTREE_PATHS
from stagewise.trees.model.paths import Branch, iterate_paths
from stagewise.trees.model.staged_tree import Model

_MAX_RULE_TERMS = 8


def summarize_stages(model: Model, variable: str) -> pd.DataFrame:
    """Return a row for each stage of `variable`."""
    node, levels = model.nodes[variable], model.levels[variable]
    stage_count = len(node.probabilities)
    return pd.DataFrame(
        {
            "variable": [variable] * stage_count,
            "stage": range(stage_count),
            "n_contexts": np.bincount(node.stages.ravel(), minlength=stage_count),
            "size": node.stage_sizes if len(node.stage_sizes) else np.nan,
            "probabilities": [
                dict(zip(levels, row, strict=True)) for row in node.probabilities.tolist()
            ],
            "rule": _format_rules(model, variable),
        }
    )


def compute_stage_intervals(
    model: Model, variable: str, confidence: float, method: IntervalMethod
) -> pd.DataFrame:
    """Return a binomial confidence interval for each level's probability in each stage."""
    node, levels = model.nodes[variable], model.levels[variable]
    if not len(node.stage_sizes):
        raise InputError("The model was not fitted to data, so it has no confidence intervals.")
    # Goodman's intervals are Wilson's, with Bonferroni's correction over the levels.
    alpha = (1 - confidence) / (len(levels) if method == "goodman" else 1)
    z = NormalDist().inv_cdf(1 - alpha / 2)
    p, n = node.probabilities.ravel(), node.stage_sizes.repeat(len(levels))
    # Wilson's interval is Wald's with z squared pseudo-observations.
    pseudocount = 0.0 if method == "wald" else z**2
    centre = divide_or_nan(n * p + pseudocount / 2, n + pseudocount)
    margin = divide_or_nan(z * np.sqrt(n * p * (1 - p) + pseudocount / 4), n + pseudocount)
    return pd.DataFrame(
        {
            "stage": np.arange(len(node.probabilities)).repeat(len(levels)),
            "level": list(levels) * len(node.probabilities),
            "probability": p,
            "low": np.where(n > 0, centre - margin, 0).clip(0, p),
            "high": np.where(n > 0, centre + margin, 1).clip(p, 1),
            "size": n,
        }
    )


def _format_rules(model: Model, variable: str) -> list[str]:
    """Describe each stage by its paths in the subtree, without those that have no observations."""
    node = model.nodes[variable]

    def format_condition(branch: Branch) -> str:
        parent = node.parents[branch[0]]
        levels = ", ".join(str(model.levels[parent][index]) for index in branch[1])
        return f"{parent} = {levels}" if len(branch[1]) == 1 else f"{parent} in {{{levels}}}"

    # A path's size is its number of observed contexts, so the most general paths come first.
    is_observed = np.where(node.is_empty, 0.0, 1.0)
    terms: list[list[str]] = [[] for _ in node.probabilities]
    unlisted_counts = sum_by_code(node.stages.ravel(), is_observed.ravel(), len(terms))
    for path in islice(iterate_paths(node.stages, is_observed), MAX_SUBTREE_PATHS):
        if path.size and len(terms[path.stage]) < _MAX_RULE_TERMS:
            conditions = map(format_condition, sorted(path.branches))
            terms[path.stage].append(" and ".join(conditions) or "always")
            unlisted_counts[path.stage] -= path.size
    for listed, count in zip(terms, unlisted_counts, strict=True):
        if count:
            listed.append(f"{count:.0f} unlisted contexts")
    return ["; or ".join(listed) or "unobserved" for listed in terms]
