"""Structural EM (Friedman, 1997) for values that are missing at random; see docs/methods.md.

The E-step spreads each respondent over the completions of their answers, in proportion to the
current model. The counts of that completed dataset are the expected counts of every family at once,
so the M-step is any learner, unchanged.
"""

from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from stagewise.arrays import IntArray, factorize_rows, sum_by_code
from stagewise.trees.data.dataset import EncodedDataset
from stagewise.trees.data.missing import CompletedDataset
from stagewise.trees.learning.fitting import fit_model, refit_model
from stagewise.trees.learning.learner import LearnerConfig
from stagewise.trees.learning.registry import configure_learner
from stagewise.trees.learning.selection import AdaptiveSelection
from stagewise.trees.model.completion import complete_rows, count_completions
from stagewise.trees.model.staged_tree import Model, Node
from stagewise.trees.staging.searches import assign_saturated_stages

# Up to this many completions in all, the expected counts are exact. Beyond it they are sampled.
_MAX_TOTAL_COMPLETIONS = 2**16
# The completions that a respondent may get, from most to fewest.
_RESPONDENT_QUOTAS = 2 ** np.arange(12, 0, -1)
_MAX_STRUCTURE_STEPS, _MAX_PARAMETER_STEPS = 20, 200
_BIC_TOLERANCE, _LOGLIK_TOLERANCE = 1e-2, 1e-5
# The steps to the initial completion, and the margin of `AdaptiveSelection` in them.
_INITIAL_STEPS, _INITIAL_MARGIN = 5, 1.0


class EmResult(NamedTuple):
    """A model whose `loglik` is that of the observed values, and the data that it completes."""

    model: Model
    data: CompletedDataset


def learn_model(data: EncodedDataset, config: LearnerConfig) -> Model:
    """Learn one model from `data`, by structural EM if it has missing values."""
    if data.is_missing is None:
        return fit_model(data, config)
    return score_observed_values(_run_structural_em(data, config).model, data)


class Imputer:
    """Completes datasets under the model that `adaptive` learns from `data` by structural EM.

    The replicates and learners of a bootstrap share one completion. Data without missing values
    needs no model, and is returned as it is.
    """

    def __init__(self, data: EncodedDataset, order: list[int]) -> None:
        self._model = None
        if data.is_missing is not None:
            self._model = _run_structural_em(data, _configure_adaptive(data, order)).model

    def complete_dataset(self, data: EncodedDataset, ignored: str | None = None) -> EncodedDataset:
        """Complete `data`, without regard to the values of `ignored`, which must have no child."""
        if (model := self._model) is None:
            return data
        if ignored is not None:
            unlinked = _fit_independence_model(data).nodes[ignored]
            model = replace(model, nodes=model.nodes | {ignored: unlinked})
        return _compute_expectation(data, model).data


def score_observed_values(model: Model, data: EncodedDataset) -> Model:
    """Return `model` with the log-likelihood and the stage sizes of what `data` has observed.

    A context's size counts only the respondents with a value for the variable and all its parents.
    Expected counts would overstate its precision, and would leave no context empty.
    """
    incomplete = data.incomplete if isinstance(data, CompletedDataset) else data
    if incomplete.is_missing is None:
        return model
    nodes = {}
    for name, node in model.nodes.items():
        is_observed = incomplete.match_observed_patterns([*node.parents, name])
        contexts = incomplete.compute_pattern_contexts(list(map(data.get_index, node.parents)))
        sizes = sum_by_code(
            contexts[is_observed], incomplete.weights[is_observed], node.stages.size
        )
        stage_sizes = sum_by_code(node.stages.ravel(), sizes, len(node.probabilities))
        nodes[name] = replace(
            node, stage_sizes=stage_sizes, empty_contexts=np.flatnonzero(sizes == 0)
        )
    return _compute_expectation(incomplete, replace(model, nodes=nodes)).model


def _run_structural_em(incomplete: EncodedDataset, config: LearnerConfig) -> EmResult:
    """Alternate between learning the structure and fitting it by EM, until BIC stops improving."""
    data = _compute_initial_completion(incomplete, config.order)
    best = _run_parametric_em(fit_model(data, config), data, config)
    for _ in range(_MAX_STRUCTURE_STEPS):
        candidate = _run_parametric_em(fit_model(best.data, config), best.data, config)
        if candidate.model.bic > best.model.bic - _BIC_TOLERANCE:
            break
        best = candidate
    return best


def _compute_initial_completion(incomplete: EncodedDataset, order: list[int]) -> CompletedDataset:
    """Complete the data under a large, shrunk network.

    Completions confirm the independences of the model that made them, so EM seldom splits a stage.
    It must start from a model that has too many.
    """
    config = _configure_adaptive(incomplete, order)
    selection = AdaptiveSelection(margin=_INITIAL_MARGIN)
    network = replace(config.learner, selection=selection, staging=assign_saturated_stages)
    config = replace(config, learner=network)
    data = _compute_expectation(incomplete, _fit_independence_model(incomplete)).data
    for _ in range(_INITIAL_STEPS):
        data = _compute_expectation(incomplete, fit_model(data, config)).data
    return data


def _configure_adaptive(data: EncodedDataset, order: list[int]) -> LearnerConfig:
    return configure_learner(data, "adaptive", {}).restrict_to_order(data, order)


def _run_parametric_em(model: Model, data: CompletedDataset, config: LearnerConfig) -> EmResult:
    """Improve the probabilities of `model`, whose stages stay fixed, until they converge."""
    current = _compute_expectation(data.incomplete, model)
    for _ in range(_MAX_PARAMETER_STEPS):
        previous = current
        current = _compute_expectation(data.incomplete, refit_model(current.data, config, model))
        if current.model.loglik < previous.model.loglik + _LOGLIK_TOLERANCE:
            break
    return current


def _compute_expectation(incomplete: EncodedDataset, model: Model) -> EmResult:
    """Run the E-step: complete the data under `model`, and score it on the observed values."""
    from scipy.sparse import csr_array

    completions = complete_rows(model, incomplete.pattern_codes, _allocate_completions(incomplete))
    columns = [completions.codes[name] for name in incomplete.names]
    patterns, first_rows = factorize_rows(columns)
    shape = len(first_rows), incomplete.response_count
    attributes = {field.name: getattr(incomplete, field.name) for field in fields(incomplete)}
    attributes.update(codes=np.array([column[first_rows] for column in columns]), is_missing=None)
    fractions = csr_array((completions.fractions, (patterns, completions.rows)), shape)
    data = CompletedDataset(**attributes, incomplete=incomplete, fractions=fractions)
    loglik = float(completions.logliks @ incomplete.weights)
    scored = replace(
        model,
        loglik=loglik,
        max_loglik=loglik + model.max_loglik - model.loglik,
        marginalizes_missing=True,
    )
    return EmResult(scored, data)


def _allocate_completions(incomplete: EncodedDataset) -> IntArray:
    """Return each pattern's limit on completions, which is proportional to its respondents."""
    possible = count_completions(incomplete.pattern_codes.values(), incomplete.cardinalities)
    for quota in _RESPONDENT_QUOTAS:
        limits = np.minimum(possible, quota * incomplete.respondent_counts)
        if limits.sum() <= _MAX_TOTAL_COMPLETIONS:
            break
    return limits.clip(1, _MAX_TOTAL_COMPLETIONS).astype(np.int64)


def _fit_independence_model(incomplete: EncodedDataset) -> Model:
    """Give each variable its distribution among those who answered, and no parents."""
    nodes = {}
    for name, codes in incomplete.pattern_codes.items():
        # Code -1 is counted first and dropped. Half a respondent keeps every level possible.
        counts = sum_by_code(codes + 1, incomplete.weights, len(incomplete.levels[name]) + 1)
        shares = counts[1:] + 0.5
        nodes[name] = Node((), np.zeros((), np.int64), shares[None] / shares.sum())
    return Model(incomplete.levels, nodes)
