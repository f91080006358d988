"""Sequential covering of each stage of the outcome by disjoint conjunctive rules."""

from dataclasses import dataclass, field, replace

import numpy as np

from stagewise.analysis.segments.conjunctive_rules import Rule, find_best_rule, match_contexts
from stagewise.analysis.stages import assign_contexts, sum_by_context
from stagewise.arrays import BoolArray
from stagewise.schemas.values import SegmentKind
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model

MAX_RULE_COUNT = 5
# A rule must cover this share of its segment, unless it is the first or completes the segment.
MIN_RULE_SHARE = 0.05
# A rule with this share of the total weight is exempt from both limits, and can be a key finding.
MIN_LARGE_RULE_SIZE = 0.02


@dataclass(frozen=True)
class SegmentGroup:
    """A segment, one of its rules, or the remainder that no rule covers.

    `indicators` are the indicator variables that define it.
    """

    stage: int
    kind: SegmentKind
    rule_number: int
    context_mask: BoolArray
    indicators: tuple[str, ...]
    is_defined_by_missing: bool
    conditions: dict[str, list[str]] = field(default_factory=dict)


class OutcomeStaging:
    """The contexts of the outcome's parents. `weights` and each mask have an axis per parent.

    `row_context` has each row's flat index. Under `missing: drop`, a row with a missing value has
    no context, and so is in no rule.
    """

    def __init__(self, respondents: Respondents, model: Model) -> None:
        pooling, design = respondents.pooling, respondents.design
        self.node = model.nodes[pooling.wave.outcome]
        self.row_context = assign_contexts(respondents, self.node)
        self.weights = sum_by_context(self.node, self.row_context, design.total_weight)
        self.total_weight = design.total_weight.sum()
        self._bases = sum_by_context(self.node, self.row_context, design.count)
        self._minimum_base = max(respondents.minimum_base, 1)
        self._parents = {name: pooling.wave.variables[name] for name in self.node.parents}
        self._levels = {name: np.array(model.levels[name], object) for name in self._parents}
        self._is_answer = [
            self._levels[name] != parent.missing_level for name, parent in self._parents.items()
        ]
        # The parents whose missing values `missing: drop` leaves out of the model.
        self._dropped_parents = {
            name
            for name, levels in self._levels.items()
            if pooling.encoding.codes[name].max() == len(levels)
        }

    def build_groups(self, stage: int) -> list[SegmentGroup]:
        """Return the segment of `stage`, its rules in descending weight, and any remainder."""
        in_stage = np.asarray(self.node.stages == stage)
        indicator_axes = {
            name: axis
            for axis, (name, parent) in enumerate(self._parents.items())
            if parent.indicator and np.diff(in_stage, axis=axis).any()
        }
        rules = [
            self._build_rule_group(stage, number, rule)
            for number, rule in enumerate(self._find_rules(in_stage), start=1)
        ]
        has_indicators = match_contexts(
            is_answer | (axis not in indicator_axes.values())
            for axis, is_answer in enumerate(self._is_answer)
        )
        is_defined_by_missing = bool(
            self.weights[in_stage & ~has_indicators].sum()
            > self.weights[in_stage & has_indicators].sum()
            or (rules and all(rule.is_defined_by_missing for rule in rules))
        )
        segment = SegmentGroup(
            stage, SegmentKind.SEGMENT, 0, in_stage, tuple(indicator_axes), is_defined_by_missing
        )
        is_uncovered = in_stage & ~np.any([rule.context_mask for rule in rules], axis=0)
        remainder = replace(
            segment, kind=SegmentKind.REST, rule_number=len(rules) + 1, context_mask=is_uncovered
        )
        return [segment, *rules, *([remainder] if self._bases[is_uncovered].any() else [])]

    def is_any_answer(self, name: str, levels: list[str]) -> bool:
        """Return whether the condition `levels` excludes only the missing level of `name`."""
        return set(self._levels[name]) - {self._parents[name].missing_level} == set(levels)

    def _find_rules(self, in_stage: BoolArray) -> list[Rule]:
        is_uncovered, min_weight = in_stage.copy(), MIN_RULE_SHARE * self.weights[in_stage].sum()
        rules: list[tuple[float, Rule]] = []
        while not in_stage.all() and self._has_base(is_uncovered):
            rule = find_best_rule(is_uncovered, self.weights, self._is_answer)
            is_covered = match_contexts(rule)
            weight = self.weights[is_covered].sum()
            is_uncovered &= ~is_covered
            is_minor = weight < min_weight and rules and self._bases[is_uncovered].any()
            is_large = weight >= MIN_LARGE_RULE_SIZE * self.total_weight
            if not self._has_base(is_covered) or (
                (is_minor or len(rules) >= MAX_RULE_COUNT) and not is_large
            ):
                break
            rules.append((weight, rule))
        return [rule for _, rule in sorted(rules, key=lambda pair: -pair[0])]

    def _build_rule_group(self, stage: int, number: int, rule: Rule) -> SegmentGroup:
        parents = self._parents
        conditions = {
            name: levels[is_allowed].tolist()
            for (name, levels), is_allowed in zip(self._levels.items(), rule, strict=True)
            if not is_allowed.all() or name in self._dropped_parents
        }
        indicators = tuple(name for name in conditions if parents[name].indicator)
        requires_missing = any(
            levels == [parents[name].missing_level] for name, levels in conditions.items()
        )
        # Having a value for an indicator identifies a set of countries, just as lacking one does.
        is_defined_by_missing = requires_missing or any(
            self.is_any_answer(name, conditions[name]) and name not in self._dropped_parents
            for name in indicators
        )
        mask = match_contexts(rule)
        return SegmentGroup(
            stage, SegmentKind.RULE, number, mask, indicators, is_defined_by_missing, conditions
        )

    def _has_base(self, context_mask: BoolArray) -> bool:
        """Return whether the contexts together reach the minimum base."""
        return bool(self._bases[context_mask].sum() >= self._minimum_base)
