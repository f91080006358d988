"""Disclosure control for drawings of a model, which the shareable tables do not cover."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stagewise.arrays import BoolArray
from stagewise.trees.learning.registry import LEARNERS
from stagewise.trees.model.staged_tree import Model, Node, drop_unused_parents


def relabel_host_levels(model: Model, variables: pd.DataFrame) -> Model:
    """Return `model` with the `model_level` labels of one wave's shareable `variables` table.

    These labels show which levels have rare levels pooled into them.
    """
    labels = variables.set_index(["variable", "level"])["model_level"].to_dict()
    levels = {
        name: tuple(labels.get((name, level), level) for level in original_levels)
        for name, original_levels in model.levels.items()
    }
    return Model(levels, model.nodes, model.loglik, model.effective_size)


def list_disclosable_levels(node: Node, minimum_base: int) -> list[int]:
    """Return the indices of the levels whose effective sample size is at least `minimum_base`.

    The stages below a rarer level rest on too little data. All levels are returned if fewer than
    two qualify, which includes a `node` without stage sizes.
    """
    level_sizes = node.stage_sizes @ node.probabilities[: len(node.stage_sizes)]
    indices = [index for index, size in enumerate(level_sizes) if size >= minimum_base]
    return indices if len(indices) > 1 else list(range(len(level_sizes)))


def mask_stagings(model: Model, is_shown: Mapping[str, BoolArray], minimum_base: int) -> Model:
    """Return the structure of `model` that a drawing of all its variables may show.

    `is_shown` has the shape of each variable's staging. The other contexts move to one extra stage,
    which is marked as unobserved, so that neither stages nor positions depend on their own stages.
    The predictors lose their levels under `minimum_base`, and all probabilities are NaN.
    """
    *predictors, outcome = model.variables
    indices = {
        name: list_disclosable_levels(model.nodes[name], minimum_base) for name in predictors
    }
    levels = {name: tuple(model.levels[name][i] for i in indices[name]) for name in predictors}
    levels[outcome] = model.levels[outcome]
    nodes = {}
    for name, node in model.nodes.items():
        extra_stage = len(node.probabilities)
        contexts = np.ix_(*(indices[parent] for parent in node.parents))
        stages = np.asarray(np.where(is_shown[name], node.stages, extra_stage)[contexts])
        nodes[name] = Node(
            *drop_unused_parents(list(node.parents), stages),
            probabilities=np.full((extra_stage + 1, len(levels[name])), np.nan),
            has_unobserved_stage=extra_stage in stages,
        )
    return Model(levels, nodes)


def can_expose_small_contexts(learner_name: str) -> bool:
    """Return whether the stage of a predictor's small context may reveal its respondents' answers.

    Without shrinkage, such a context joins the stage that those answers resemble.
    """
    learner = LEARNERS.get(learner_name)
    return not (learner and (learner.uses_shrinkage or learner.is_network))
