"""Drawings of a model for the Python API. Each function returns SVG text and its DOT source."""

import numpy as np

from stagewise.errors import InputError
from stagewise.report import palette
from stagewise.report.graphs import aldag, ceg, ceg_positions, subtrees, trees
from stagewise.report.graphs.branches import Subtree
from stagewise.report.graphs.dot import GraphImage
from stagewise.trees.model.positions import MAX_POSITION_CELLS
from stagewise.trees.model.staged_tree import Model


def draw_aldag(model: Model) -> tuple[str, str]:
    """Draw the asymmetry-labelled DAG."""
    graph = aldag.build_labelled_graph(model.variables, model.aldag(), str, palette.ACCENT)
    return graph.render_with_legend({})


def draw_subtree(model: Model, variable: str) -> tuple[str, str]:
    """Draw the stages of `variable` over its parents, with each stage's probabilities.

    A tree that is too large for a page keeps the paths that are most probable under `model`.
    """
    probabilities = dict(enumerate(model.nodes[variable].probabilities.tolist()))
    markers = subtrees.build_stage_markers(
        {stage: stage + 1 for stage in probabilities}, probabilities
    )
    levels = [str(level) for level in model.levels[variable]]
    colours = dict(zip(levels, palette.list_level_colours(len(levels), ordered=True), strict=True))
    joint = model.compute_marginal([*model.get_parents(variable), variable], {})
    subtree = Subtree(model, variable, np.asarray(joint.sum(axis=-1)))
    graph, note = subtrees.build_subtree_graph(subtree, markers, str, colours)
    return GraphImage(graph.digraph, note).render_with_legend(colours)


def draw_tree(model: Model) -> tuple[str, str]:
    """Draw the full staged tree. Vertices of one variable with equal numbers share a stage."""
    if (situation_count := trees.count_situations(model)) > trees.MAX_SITUATIONS:
        raise InputError(
            f"The tree has {situation_count:,} vertices at its last variable, over the limit of "
            f"{trees.MAX_SITUATIONS}. Use draw(variable) to draw one variable's subtree instead."
        )
    graph = trees.build_tree_graph(model, str, _number_observed_stages(model))
    return graph.render_with_legend(_build_unobserved_legend(model))


def draw_ceg(model: Model) -> tuple[str, str]:
    """Draw the chain event graph, with the stages' numbers and probabilities."""
    if (positions := ceg_positions.find_drawable_positions(model)) is None:
        raise InputError(
            "The chain event graph is too large to draw: the limits are "
            f"{ceg_positions.MAX_COLUMN_EDGES} edges for one variable, "
            f"{ceg_positions.MAX_EDGES:,} edges in all, and "
            f"{MAX_POSITION_CELLS:,} combinations of the variables that a position depends on. Use "
            "get_positions(variable) to list one variable's positions, or draw(variable) to draw "
            "its stages."
        )
    stage_numbers = _number_observed_stages(model)
    graph = ceg.build_ceg_graph(model, positions, str, stage_numbers, has_probabilities=True)
    return graph.render_with_legend(_build_unobserved_legend(model))


def _number_observed_stages(model: Model) -> dict[str, dict[int, int]]:
    """Number each variable's stages from 1, except the unobserved stage, which is the last."""
    return {
        name: {s: s + 1 for s in range(len(node.probabilities) - node.has_unobserved_stage)}
        for name, node in model.nodes.items()
    }


def _build_unobserved_legend(model: Model) -> dict[str, str]:
    has_unobserved_stage = any(node.has_unobserved_stage for node in model.nodes.values())
    return {"unobserved": palette.NEUTRAL} if has_unobserved_stage else {}
