"""The outcome's stages, as conjunctive rules and as a dependence subtree."""

import math
from dataclasses import dataclass

from stagewise.i18n import _
from stagewise.limits import MAX_SUBTREE_PATHS
from stagewise.report import palette
from stagewise.report.charts.canvas import Chart
from stagewise.report.charts.segments import SegmentBar, plot_segments
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.findings import RuleCondition, describe_interval, list_conditions
from stagewise.report.formatting import (
    format_group_range,
    format_group_share,
    format_group_size,
)
from stagewise.report.graphs import subtrees
from stagewise.report.graphs.branches import Subtree, get_path_bases
from stagewise.report.row_charts import ChartRow
from stagewise.report.svg import Caption
from stagewise.report.weighting import describe_weights
from stagewise.schemas.table import Row
from stagewise.schemas.values import SegmentKind

_LARGEST_SEGMENT_COUNT = 8
# A segment of this size is expanded even if missing values define it.
_MIN_LARGE_GAP_SIZE = 0.05
# The page opens the tree along its largest paths, until they have this many branches.
_OPEN_BRANCH_COUNT = 16


@dataclass(frozen=True)
class SegmentView(SegmentBar):
    """A segment's card. `row` is its row of `segments` at the headline level.

    `range` describes its interval, and `shares` has one value per outcome level. `rules` are rows
    of `segments` with their `conditions`, and `rest` describes the respondents outside them.
    """

    row: Row
    range: str
    shares: list[float]
    rules: list[Row]
    rest: str
    caveat: str

    @property
    def name(self) -> str:
        """The conditions of its largest rule."""
        if not self.rules:
            return _("Small groups")
        conditions = "; ".join(map(str, self.rules[0]["conditions"]))
        if self.rest or self.rules[1:]:
            return _("{conditions} (and others)", conditions=conditions)
        return conditions


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    rows = data.tables.list_headline_rows("segments")
    segments = _list_segments(data, rows)
    has_small_segments = any(row["hidden"] for row in rows if row["kind"] == SegmentKind.SEGMENT)
    if len(segments) < 2:
        return {"count": 1, "has_small_segments": has_small_segments}
    ranked = sorted((s for s in segments if not s.caveat), key=lambda segment: -segment.share)
    # The largest, the two extremes and those in the key findings are expanded.
    largest = sorted(ranked, key=lambda segment: -segment.size)[:_LARGEST_SEGMENT_COUNT]
    numbers = {segment.number for segment in [*largest, *ranked[:1], *ranked[-1:]]}
    numbers |= {row["segment"] for row in rows if row["headline"]}
    if expanded := [segment for segment in ranked if segment.number in numbers]:
        _export_segment_bars(data, exporter, expanded)
    subtree = _build_subtree(data)
    stages = {n: stage for stage, n in data.tables.get_stage_numbers(data.study.outcome).items()}
    stage_segments = {stages[segment.number]: segment for segment in segments}
    return {
        "count": len(segments),
        "factors": list(map(data.labels.get_label, data.model.nodes[data.study.outcome].parents)),
        "overview": _draw_overview(data, exporter, ranked) if ranked[1:] else None,
        "ranked": ranked,
        "shown": expanded,
        "others": [segment for segment in segments if segment not in expanded],
        "large_gap_segments": [segment for segment in segments if _is_large_gap(segment.row)],
        "subtree": _draw_subtree(data, exporter, subtree, stage_segments),
        "tree": subtree.select_largest_paths(MAX_SUBTREE_PATHS),
        "open_branch_count": _OPEN_BRANCH_COUNT,
        "stage_segments": stage_segments,
        "answered": data.tables.get_latest("segment_rules")["answered"].any(),
        "sample_label": data.labels.sample,
        "has_small_segments": has_small_segments,
        "missing_method": data.study.model.missing,
        "weights_note": describe_weights(data),
    }


def _list_segments(data: ReportData, rows: list[Row]) -> list[SegmentView]:
    """Return the unsuppressed segments. `rows` are those of `segments` at the headline level."""
    totals = [row for row in rows if row["kind"] == SegmentKind.SEGMENT and not row["hidden"]]
    shares = [row["share"] for row in totals if row["finding"]]
    min_share, max_share = min(shares, default=0), max(shares, default=0)
    segments = []
    for total in totals:
        number = total["segment"]
        parts = [r for r in rows if r["segment"] == number and r["kind"] != SegmentKind.SEGMENT]
        rules = [row for row in parts if row["kind"] == SegmentKind.RULE and not row["hidden"]]
        intensity = (total["share"] - min_share) / (max_share - min_share or 1)
        colour = palette.get_sequential_colour(data.theme.accent, intensity)
        segments.append(
            SegmentView(
                number,
                total["size"],
                total["share"],
                colour if total["finding"] else palette.NEUTRAL,
                total,
                describe_interval(total),
                data.tables.list_outcome_shares(
                    "segments", kind=SegmentKind.SEGMENT, segment=number
                ),
                [row | {"conditions": _list_card_conditions(data, row)} for row in rules],
                _describe_remainder(total, rules, [row for row in parts if row not in rules]),
                _describe_caveat(total),
            )
        )
    return segments


def _is_large_gap(row: Row) -> bool:
    return bool(row["gap"] and not row["unsupported"] and row["size"] >= _MIN_LARGE_GAP_SIZE)


def _list_card_conditions(data: ReportData, rule: Row) -> list[RuleCondition]:
    """Include the conditions that only require a value, without which rules would overlap.

    Under `missing: drop` they apply to every rule, and the section says so once. The same holds
    under `em`, except for indicators.
    """
    conditions = list_conditions(data, rule)
    study, parents = data.study, data.model.get_parents(data.study.outcome)
    has_indicator = any(study.variables[name].indicator for name in parents)
    if conditions and study.model.missing in (["drop"] if has_indicator else ["drop", "em"]):
        return conditions
    # Translators: The condition that a question has been answered, or that an indicator has data.
    any_value = _("Any value, but not missing")
    answered = list_conditions(data, rule, answered=True)
    return conditions + [RuleCondition(condition.variable, any_value) for condition in answered]


def _describe_remainder(total: Row, rules: list[Row], omitted_rows: list[Row]) -> str:
    """Describe the respondents of a segment whom its displayed `rules` do not cover."""
    if math.isnan(size := sum(row["size"] for row in omitted_rows)):
        # A suppressed row has no size. The reader could subtract these rounded ones too.
        size = total["size"] - sum(row["size"] for row in rules)
    if round(size, 2) > 0:
        return _("Also smaller groups (about {size} in all).", size=format_group_share(size))
    return _("Also smaller groups.") if omitted_rows else ""


def _describe_caveat(row: Row) -> str:
    if row["finding"]:
        return ""
    if row["unsupported"]:
        return _(
            "Not a finding: it rests on an indicator whose link cannot be separated from other "
            "differences between countries or regions."
        )
    return _("Not a finding: it is defined by missing values.")


def _draw_overview(
    data: ReportData, exporter: FigureExporter, segments: list[SegmentView]
) -> ReportFigure:
    labels = data.labels
    title = _(
        "Across segments, the share answering {answer} runs from {low} to {high}",
        answer=labels.answer,
        low=format_group_share(segments[-1].share),
        high=format_group_share(segments[0].share),
    )
    subtitle = _(
        "Each bar is a numbered segment. Wider ones hold more {respondents}.",
        respondents=labels.respondents,
    )
    chart = Chart(lambda: plot_segments(segments, labels.respondents))
    return exporter.export_image("overview", chart, Caption(title, subtitle), title)


def _export_segment_bars(
    data: ReportData, exporter: FigureExporter, segments: list[SegmentView]
) -> None:
    """Export the content of the page's segment cards as one figure, for use in slides."""
    rows = [
        ChartRow(
            f"{segment.number}. {segment.name}",
            _(
                "{share} of {sample}",
                share=format_group_size(segment.size),
                sample=data.labels.sample,
            ),
            format_group_share(segment.share),
            format_group_range(segment.row["low"], segment.row["high"]),
            segment.shares,
        )
        for segment in segments
    ]
    title = _("{outcome}, by segment", outcome=data.labels.outcome)
    caption = Caption(title, _("Each segment is named by its largest group."))
    exporter.export_bars("list", rows, caption, data.labels.answer)


def _build_subtree(data: ReportData) -> Subtree:
    """Omit rare levels only if `smoothing` is 0, when their own answers decide their stage."""
    study = data.study
    sizes = get_path_bases(data.tables, data.model, study.outcome)
    minimum_base = 0 if study.model.smoothing else study.report.minimum_base
    return Subtree(data.model, study.outcome, sizes, minimum_base)


def _draw_subtree(
    data: ReportData,
    exporter: FigureExporter,
    subtree: Subtree,
    stage_segments: dict[int, SegmentView],
) -> ReportFigure:
    markers = {
        stage: subtrees.StageMarker(
            segment.number,
            segment.colour,
            () if segment.caveat else segment.shares,
            "" if segment.caveat else format_group_share(segment.share),
        )
        for stage, segment in stage_segments.items()
    }
    colours = data.theme.outcome_colours
    graph, note = subtrees.build_subtree_graph(subtree, markers, data.labels.get_label, colours)
    title = _("Find a segment by following the branches")
    subtitle = _(
        "Each path ends in a segment's number and its share answering {answer}.",
        answer=data.labels.answer,
    )
    return exporter.export_image("subtree", graph, Caption(title, subtitle, note, colours), title)
