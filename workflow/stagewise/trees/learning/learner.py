"""A learner is a parent selection, a staging method and a consensus method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from stagewise.arrays import FloatArray, IntArray
from stagewise.trees.data.dataset import EncodedDataset
from stagewise.trees.learning.constraints import ParentConstraints, check_context_counts
from stagewise.trees.learning.replicate_summary import ReplicateSummary
from stagewise.trees.learning.selection import ParentSelection
from stagewise.trees.model.staged_tree import Model
from stagewise.trees.staging.searches import assign_saturated_stages

# Maps (counts, the parents' cardinalities, the penalty per parameter) to stages. See `staging`.
type StagingMethod = Callable[[FloatArray, IntArray, float], IntArray]
# Maps (data, config, replicates, threshold, cores) to one model. See `consensus.py`.
type ConsensusMethod = Callable[
    [EncodedDataset, LearnerConfig, ReplicateSummary, float, int], Model
]


@dataclass(frozen=True)
class Learner:
    name: str
    selection: ParentSelection
    staging: StagingMethod
    consensus: ConsensusMethod
    uses_shrinkage: bool = False  # counts are shrunk towards coarser contexts before staging
    ensemble_selection: ParentSelection | None = None  # replaces `selection` in an ensemble
    wide_selection: ParentSelection | None = None  # replaces `selection` past its context limit
    is_simple: bool = False  # stages are inherited, so `selection` serves the order search only

    @property
    def is_network(self) -> bool:
        """Whether every context has its own stage, as in a Bayesian network."""
        return self.staging is assign_saturated_stages


@dataclass(frozen=True)
class LearnerConfig:
    """A learner with all the settings that it needs to fit a model to a dataset."""

    learner: Learner
    constraints: ParentConstraints
    order: list[int]  # binding only after `restrict_to_order`; otherwise it breaks ties
    smoothing: float

    def sort_parents(self, mask: int) -> tuple[int, ...]:
        """Return the variables in `mask`, sorted by `order`."""
        return tuple(variable for variable in self.order if mask >> variable & 1)

    def restrict_to_order(self, data: EncodedDataset, order: list[int]) -> Self:
        """Return a copy in which parents must precede their child in `order`."""
        constraints = self.constraints.restrict_to_order(order, data.names)
        config = replace(self, constraints=constraints, order=order)
        config.check_size(data)
        return config

    def check_size(self, data: EncodedDataset) -> None:
        """Raise `InputError` if the learner would have to stage too many contexts."""
        selection, cause = self.learner.selection, f"The learner `{self.learner.name}`"
        if selection.takes_all_candidates(self.constraints):
            check_context_counts(data, self.constraints.allowed, cause, selection.max_contexts)
