"""Respondent segments: one per stage of the outcome, with direct estimates for it and its rules."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from stagewise.analysis.segments.stage_rules import (
    MIN_LARGE_RULE_SIZE,
    OutcomeStaging,
    SegmentGroup,
)
from stagewise.analysis.stages import NO_STAGE, assign_stages
from stagewise.name_lists import join_names
from stagewise.schemas import TABLES
from stagewise.schemas.values import SegmentHeadline, SegmentKind
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model

# Takes a rule's conditions, an outcome level's index, and 1 for above average or -1 for below.
ConfirmGroup = Callable[[Mapping[str, Sequence[str]], int, int], bool]


class Segmentation:
    """`groups` lists each segment followed by its rules and its remainder.

    `segment_numbers` maps a stage to its segment's rank, from 1. `unsupported` names the predictors
    that failed their test: a group that such an indicator defines is no finding.
    """

    def __init__(
        self, respondents: Respondents, model: Model, unsupported: Collection[str] = ()
    ) -> None:
        self._respondents, self._unsupported = respondents, unsupported
        self._staging = OutcomeStaging(respondents, model)
        ranked = self._rank_segments()
        self.groups = [group for groups in ranked for group in groups]
        self.segment_numbers = {groups[0].stage: rank for rank, groups in enumerate(ranked, 1)}

    def build_memberships(self) -> pd.DataFrame:
        """Return each row's `segment` and `part`, as indices into `groups`, or -1 for none."""
        # The last entry is for the rows without a context.
        indices = np.full((self._staging.node.stages.size + 1, 2), -1, np.int32)
        for index, group in enumerate(self.groups):
            column = int(group.kind != SegmentKind.SEGMENT)
            indices[np.flatnonzero(group.context_mask), column] = index
        return pd.DataFrame(indices[self._staging.row_context], columns=["segment", "part"])

    def build_table(self, confirm_group: ConfirmGroup) -> pd.DataFrame:
        """Estimate the outcome's shares in each group, and its `size` as a share of the weight."""
        weights = self._staging.weights
        estimates = pd.concat(
            self._respondents.tabulate_outcome(codes, len(self.groups)).loc[np.setdiff1d(codes, -1)]
            for _, codes in self.build_memberships().items()
        ).sort_index(kind="stable")
        metadata = pd.DataFrame(
            {
                "segment": self.segment_numbers[group.stage],
                "stage": group.stage,
                "kind": group.kind,
                "rule": group.rule_number,
                "size": weights[group.context_mask].sum() / self._staging.total_weight,
                "unsupported": join_names(self._list_unsupported(group)),
                "gap": group.is_defined_by_missing,
            }
            for group in self.groups
        )
        table = estimates.join(metadata).reset_index(names="group")
        is_excluded = table["hidden"] | table["gap"] | table["unsupported"].ne("")
        table["size"] = table["size"].mask(table["hidden"])
        table["finding"] = ~is_excluded & table["kind"].ne(SegmentKind.REST)
        table["headline"] = self._mark_headlines(table, confirm_group)
        return TABLES["segments"].conform(table)

    def build_rules_table(self) -> pd.DataFrame:
        """Return a row for each level that a rule allows, with the rare levels pooled into it."""
        host_levels = self._respondents.pooling.host_levels
        return TABLES["segment_rules"].conform(
            {
                "segment": self.segment_numbers[group.stage],
                "rule": group.rule_number,
                "variable": name,
                "level": level,
                "answered": self._staging.is_any_answer(name, allowed_levels),
            }
            for group in self.groups
            for name, allowed_levels in group.conditions.items()
            for level in self._respondents.encoding.levels[name]
            if host_levels.get(name, {}).get(level, level) in allowed_levels
        )

    def _rank_segments(self) -> list[list[SegmentGroup]]:
        """Sort the findings by their share of the outcome's last level, then the others by size."""
        staging = self._staging
        row_stages = assign_stages(self._respondents, staging.node)
        shares = self._respondents.tabulate_outcome(row_stages, len(staging.node.probabilities))
        last_level = shares[shares["outcome_level"] == self._respondents.outcome_levels[-1]]

        def get_sort_key(groups: list[SegmentGroup]) -> tuple[bool, float]:
            segment = groups[0]
            is_suppressed = last_level["hidden"][segment.stage]
            if is_suppressed or segment.is_defined_by_missing or self._list_unsupported(segment):
                return True, -staging.weights[segment.context_mask].sum()
            return False, -last_level["share"][segment.stage]

        stages = np.setdiff1d(row_stages, [NO_STAGE]).tolist()
        return sorted(map(staging.build_groups, stages), key=get_sort_key)

    def _list_unsupported(self, group: SegmentGroup) -> list[str]:
        return [name for name in group.indicators if name in self._unsupported]

    def _mark_headlines(self, table: pd.DataFrame, confirm_group: ConfirmGroup) -> pd.Series[str]:
        """For each outcome level, mark the largest rule of the highest and the lowest segment.

        The most extreme rule would more often be a small one, through sampling error. A rule's
        interval must exclude the overall share, and `confirm_group` must accept it.
        """
        marks = pd.Series("", table.index)
        segment_shares = table.groupby(["segment", "outcome_level"])["share"].transform("first")
        is_eligible = table["finding"] & table["kind"].eq(SegmentKind.RULE)
        is_eligible &= table["size"] >= MIN_LARGE_RULE_SIZE
        directions = (SegmentHeadline.HIGHEST, 1, "low"), (SegmentHeadline.LOWEST, -1, "high")
        overall_shares = self._respondents.estimate_outcome([]).share[0]
        for index, level in enumerate(self._respondents.outcome_levels):
            rules = table[is_eligible & table["outcome_level"].eq(level)]
            for mark, sign, limit in directions:
                candidates = rules.index[sign * (rules[limit] - overall_shares[index]) > 0]
                if len(candidates):
                    row = (sign * segment_shares[candidates]).idxmax()
                    if confirm_group(self.groups[table["group"][row]].conditions, index, sign):
                        marks[row] = mark
        return marks
