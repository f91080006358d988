"""A variable's dependence subtree, cut to its largest paths."""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from stagewise.arrays import BoolArray, FloatArray, sum_by_code
from stagewise.disclosure.model_masking import list_disclosable_levels
from stagewise.i18n import _, ngettext
from stagewise.report.tables import ReportTables
from stagewise.trees.model.paths import Branch, StagePath, iterate_paths
from stagewise.trees.model.staged_tree import Model


@dataclass
class TreeNode:
    """The end of the branch on which `variable` has one of `levels`. The root has neither.

    Only a leaf has a `stage`. `rank` numbers the nodes by the size of their largest path, from 0.
    """

    variable: str = ""
    levels: tuple[str, ...] = ()
    rank: int = 0
    stage: int | None = None
    children: list[TreeNode] = field(default_factory=list)


class CutSubtree(NamedTuple):
    """`is_cut` is true if a path did not fit. `note` tells the reader what is left out."""

    root: TreeNode
    is_cut: bool
    note: str


class Subtree:
    """The decision tree of the staging of `variable`, with `sizes` of the shape of that staging.

    It omits the parents' levels below `minimum_base`, and the paths that end outside
    `shown_stages`. With `requires_size`, it also omits the paths of size 0.
    """

    def __init__(
        self,
        model: Model,
        variable: str,
        sizes: FloatArray,
        minimum_base: int = 0,
        shown_stages: Collection[int] | None = None,
        requires_size: bool = False,
    ) -> None:
        self._requires_size = requires_size
        self._levels, self._node, self._sizes = model.levels, model.nodes[variable], sizes
        self._shown_levels = [
            list_disclosable_levels(model.nodes[name], minimum_base) for name in self._node.parents
        ]
        stages = set(np.unique(self._node.stages).tolist())
        self._omitted_stages = stages.difference(stages if shown_stages is None else shown_stages)

    def select_largest_paths(
        self, max_count: int, is_too_large: Callable[[TreeNode], bool] = lambda _root: False
    ) -> CutSubtree:
        """Return the tree of as many paths as `max_count` and `is_too_large` allow."""
        paths = list(islice(self._iterate_shown_paths(), max_count + 1))
        counts = range(2, min(len(paths), max_count) + 1)
        count = 1 + bisect(counts, False, key=lambda n: is_too_large(self._build_tree(paths[:n])))
        notes = []
        if is_cut := count < len(paths):
            # Sizes are rounded, so a path that ties with an omitted one may really be smaller.
            paths = [path for path in paths if path.size > paths[count].size] or paths[:count]
            notes.append(
                ngettext(
                    "Only the most common path is shown.",
                    "Only the {count} most common paths are shown.",
                    len(paths),
                )
            )
        omits_levels = tuple(map(len, self._shown_levels)) != self._sizes.shape
        omits_paths = self._requires_size and any(path.size == 0 for path in self._iterate_paths())
        if self._omitted_stages or omits_levels or omits_paths:
            notes.append(_("Branches with too few respondents are left out."))
        return CutSubtree(self._build_tree(paths), is_cut, " ".join(notes))

    def find_shown_contexts(self) -> BoolArray:
        """Return whether the stage of each context may be shown, unless it has an omitted level."""
        is_shown = np.isin(self._node.stages, list(self._omitted_stages), invert=True)
        if not self._requires_size:
            return is_shown
        has_size = np.zeros_like(is_shown)
        for path in takewhile(lambda path: path.size > 0, self._iterate_paths()):
            levels = dict(enumerate(map(range, has_size.shape))) | dict(path.branches)
            has_size[np.ix_(*levels.values())] = True
        return is_shown & has_size

    def _iterate_paths(self) -> Iterator[StagePath]:
        """Yield every path, the largest first."""
        return iterate_paths(self._node.stages, self._sizes)

    def _iterate_shown_paths(self) -> Iterator[StagePath]:
        for path in self._iterate_paths():
            if self._requires_size and path.size == 0:
                return
            branches = tuple(
                (axis, tuple(level for level in levels if level in self._shown_levels[axis]))
                for axis, levels in path.branches
            )
            if path.stage not in self._omitted_stages and all(branch[1] for branch in branches):
                yield path._replace(branches=branches)

    def _build_tree(self, paths: Iterable[StagePath]) -> TreeNode:
        """Return the root. Each node's children are in the order of their levels."""
        nodes: dict[tuple[Branch, ...], TreeNode] = {(): TreeNode()}
        for path in paths:
            for depth, (axis, codes) in enumerate(path.branches, start=1):
                if (key := path.branches[:depth]) not in nodes:
                    name = self._node.parents[axis]
                    levels = tuple(str(self._levels[name][code]) for code in codes)
                    nodes[key] = TreeNode(name, levels, rank=len(nodes))
            nodes[path.branches].stage = path.stage
        for key in sorted(nodes)[1:]:
            nodes[key[:-1]].children.append(nodes[key])
        return nodes[()]


def get_path_bases(tables: ReportTables, model: Model, variable: str) -> FloatArray:
    """Return `sizes` for a `Subtree`: each path's rounded base, at its first context.

    A path under the minimum base has no row in `path_bases`, and so has size 0.
    """
    rows, stages = tables.get_latest("path_bases", variable=variable), model.nodes[variable].stages
    contexts, bases = rows["context"].to_numpy(), rows["base"].to_numpy(float)
    return sum_by_code(contexts, bases, stages.size).reshape(stages.shape)
