"""The sheets that show a shareable table: their titles, and the columns that they keep."""

from collections.abc import Mapping
from dataclasses import dataclass

from stagewise.i18n import N_
from stagewise.report.workbook import headings as h
from stagewise.report.workbook.headings import Heading


@dataclass(frozen=True)
class SheetSpec:
    """`title` and `description` are untranslated. `columns` follow `wave` and any `outcome`."""

    title: str
    description: str
    columns: Mapping[str, Heading]
    is_diagnostic: bool = False


def _add_interval(name: str, heading: Heading, limit_name: str = "{}") -> dict[str, Heading]:
    """Return column `name` and its limits, which are named by formatting `limit_name`."""
    return {
        name: heading,
        limit_name.format("low"): heading.derive_limit(h.LOW),
        limit_name.format("high"): heading.derive_limit(h.HIGH),
    }


_SHARE = {**_add_interval("share", h.SHARE), "base": h.BASE}
_ESTIMATE = {"measure": h.MEASURE, **_add_interval("estimate", h.ESTIMATE), "base": h.BASE}
_GAIN = {"measure": h.MEASURE, **_add_interval("gain", h.GAIN)}
_IMPORTANCE = _add_interval("importance", h.IMPORTANCE, "importance_{}")
_CHANGE = {
    "previous": h.PREVIOUS,
    **_add_interval("change", h.CHANGE, "change_{}"),
    "significant": h.SIGNIFICANT,
    "notable": h.NOTABLE,
}
_LIKE_CHANGE = {"previous": h.PREVIOUS, **_add_interval("like_change", h.CHANGE, "like_change_{}")}
_GROUP = {"breakdown": h.BREAKDOWN, "group": h.GROUP}
_EDGE = {"child": h.VARIABLE, "parent": h.PARENT}

# By table, in the order of the report's sections.
SHEET_SPECS = {
    "trend": SheetSpec(
        N_("Headline"),
        N_("The share who give each answer to the outcome, in each wave."),
        {"outcome_level": h.ANSWER, **_SHARE, **_LIKE_CHANGE, "like_significant": h.SIGNIFICANT},
    ),
    "measures": SheetSpec(
        N_("Scorecard"),
        N_("Every outcome and rating as one figure, in each wave."),
        {
            "variable": h.VARIABLE,
            **_ESTIMATE,
            **_CHANGE,
            **_add_interval("change_from_first", h.FIRST_CHANGE, "change_{}_from_first"),
            "notable_from_first": h.NOTABLE.add_prefix(h.FIRST_CHANGE),
        },
    ),
    "mentions": SheetSpec(
        N_("Mentions"),
        N_("The share who mention each choice, where several could be given."),
        {
            "question_set": h.VARIABLE,
            "choice": h.ANSWER,
            **_add_interval("estimate", h.SHARE),
            "base": h.BASE,
            **_CHANGE,
        },
    ),
    "priorities": SheetSpec(
        N_("Priorities"),
        N_("What a better or worse rating of each item would change, by the model."),
        {
            "rank": h.RANK,
            "variable": h.ITEM,
            **_GAIN,
            "verdict": h.VERDICT,
            **_add_interval("loss", h.LOSS, "loss_{}"),
            **_add_interval("penalty", h.PENALTY, "penalty_{}"),
            **_add_interval("reward", h.REWARD, "reward_{}"),
            "asymmetry": h.ASYMMETRY,
            "coverage": h.COVERAGE,
            "p_value": h.P_VALUE,
        },
    ),
    "packages": SheetSpec(
        N_("Improving several at once"),
        N_("The best two and three items to improve together."),
        {"variables": h.ITEMS, **_GAIN, "sum_of_gains": h.SUM_OF_GAINS},
    ),
    "priority_contexts": SheetSpec(
        N_("For whom"),
        N_("Items that matter to one group only."),
        {
            "variable": h.ITEM,
            "context_variable": h.BREAKDOWN,
            "context_levels": h.GROUPS,
            "size": h.SIZE,
            **_GAIN,
            **_add_interval("other_gain", h.GAIN.add_prefix(h.OTHERS), "other_{}"),
        },
    ),
    "drivers": SheetSpec(
        N_("Drivers"),
        N_("What goes with the outcome, the most important first."),
        {
            "outcome_level": h.ANSWER,
            "variable": h.VARIABLE,
            **_IMPORTANCE,
            "verdict": h.VERDICT,
            "to_level": h.GROUP.add_prefix(h.HIGHEST),
            "to_observed": h.SHARE.add_prefix(h.HIGHEST),
            "from_level": h.GROUP.add_prefix(h.LOWEST),
            "from_observed": h.SHARE.add_prefix(h.LOWEST),
            **_add_interval("observed_change", h.GAP, "observed_{}"),
            **_add_interval("adjusted_change", h.ADJUSTED_GAP, "adjusted_{}"),
            "link": h.LINK,
            "p_value": h.P_VALUE,
            "pooled": h.POOLED,
        },
    ),
    "ratings": SheetSpec(
        N_("Importance and performance"),
        N_("How well each item is rated, and how much it matters."),
        {
            "variable": h.ITEM,
            "favourable": h.FAVOURABLE,
            **_add_interval("performance", h.PERFORMANCE, "performance_{}"),
            "base": h.BASE,
            **_IMPORTANCE,
            "verdict": h.VERDICT,
        },
    ),
    "segments": SheetSpec(
        N_("Segments"),
        N_("Each segment, and the groups in it. Each wave has its own segments."),
        {
            "segment": h.SEGMENT,
            "kind": h.SEGMENT_KIND,
            "rule": h.RULE,
            "conditions": h.CONDITIONS,
            "outcome_level": h.ANSWER,
            **_SHARE,
            "size": h.SIZE,
            "headline": h.SEGMENT_HEADLINE,
            "finding": h.FINDING,
            "pooled": h.POOLED,
        },
    ),
    "places": SheetSpec(
        N_("Places"),
        N_("The outcome by country and region."),
        {
            "kind": h.AREA_KIND,
            "country": h.COUNTRY,
            "name": h.REGION,
            "code": h.PLACE_CODE,
            "outcome_level": h.ANSWER,
            **_SHARE,
            "pooled": h.POOLED,
        },
    ),
    "crosstabs": SheetSpec(
        N_("Breakdowns by wave"),
        N_("Every measure in each group and wave."),
        {
            "variable": h.VARIABLE,
            **_GROUP,
            **_ESTIMATE,
            "higher_than": h.HIGHER_THAN,
            "difference": h.DIFFERENCE,
            "above_whole": h.ABOVE_WHOLE,
            "below_whole": h.BELOW_WHOLE,
            **_CHANGE,
            "pooled": h.POOLED,
        },
    ),
    "group_priorities": SheetSpec(
        N_("Priorities by group"),
        N_("Each item's gain within each group that is large enough."),
        {**_GROUP, "rank": h.RANK, "variable": h.ITEM, **_GAIN, "verdict": h.VERDICT},
    ),
    "scenarios": SheetSpec(
        N_("Scenarios"),
        N_("The answers in each scenario, against today's."),
        {
            "scenario": h.SCENARIO,
            "variable": h.VARIABLE,
            "level": h.ANSWER,
            "before": h.BEFORE,
            **_add_interval("estimate", h.SHARE),
            **_add_interval("change", h.SCENARIO_CHANGE, "change_{}"),
            "source": h.SOURCE,
            "base": h.BASE,
            "size": h.SIZE,
            "reweighted_share": h.REWEIGHTED,
            "probability": h.PREDICTED,
            "model_change": h.SCENARIO_CHANGE.add_prefix(h.PREDICTED),
            "measure": h.MEASURE,
            **_add_interval(
                "measure_change", h.SCENARIO_CHANGE.add_prefix(h.MEASURE), "measure_change_{}"
            ),
            "note": h.NOTE,
            "pooled": h.POOLED,
        },
    ),
    "explorer": SheetSpec(
        N_("Explorer"),
        N_("The outcome among those who meet any one or two conditions."),
        {
            "variable_1": h.CONDITION,
            "level_1": h.GROUP.add_prefix(h.CONDITION),
            "variable_2": h.SECOND_CONDITION,
            "level_2": h.GROUP.add_prefix(h.SECOND_CONDITION),
            "outcome_level": h.ANSWER,
            **_add_interval("estimate", h.SHARE),
            "base": h.BASE,
            "unsupported": h.CAVEAT,
            "pooled": h.POOLED,
        },
    ),
    "waves": SheetSpec(
        N_("All answers"),
        N_("The share who give each answer to every question, in each wave."),
        {"variable": h.VARIABLE, "level": h.ANSWER, **_SHARE, **_LIKE_CHANGE, "notable": h.NOTABLE},
    ),
    "change_sources": SheetSpec(
        N_("Where it changed"),
        N_("The groups in which each clear change took place."),
        {
            "variable": h.VARIABLE,
            "measure": h.MEASURE,
            **_GROUP,
            "size": h.SIZE,
            "previous": h.PREVIOUS,
            "change": h.CHANGE,
            "other_change": h.CHANGE.add_prefix(h.OTHERS),
            "share_of_change": h.CHANGE_SHARE,
        },
    ),
    "decomposition": SheetSpec(
        N_("Mix and answers"),
        N_("The outcome's change, split into who was asked and what they said."),
        {
            "measure": h.MEASURE,
            "part": h.PART,
            "previous": h.PREVIOUS,
            **_add_interval("change", h.CHANGE),
            "significant": h.SIGNIFICANT,
        },
    ),
    "driver_changes": SheetSpec(
        N_("Drivers by wave"),
        N_("Each driver's gap, against the wave before."),
        {
            "outcome_level": h.ANSWER,
            "variable": h.VARIABLE,
            "to_level": h.GROUP.add_prefix(h.HIGHEST),
            "from_level": h.GROUP.add_prefix(h.LOWEST),
            "previous": h.PREVIOUS,
            "before": h.GAP.add_prefix(h.EARLIER),
            "after": h.GAP.add_prefix(h.LATER),
            **_add_interval("change", h.CHANGE),
            "status": h.STATUS,
            "p_value": h.P_VALUE,
        },
    ),
    "sample": SheetSpec(
        N_("Who is counted"),
        N_("Who was left out, and why."),
        {"step": h.GROUP, "respondents": h.COUNT},
    ),
    "weights": SheetSpec(
        N_("Weights"),
        N_("What the weights cost in precision."),
        {
            "method": h.WEIGHTS,
            "base": h.COUNT,
            "effective_base": h.EFFECTIVE_BASE,
            "efficiency": h.EFFICIENCY,
        },
    ),
    "regions": SheetSpec(
        N_("Regional data"),
        N_("Each region's figures, and how they were obtained."),
        {
            "indicator": h.VARIABLE,
            "name": h.REGION,
            "code": h.PLACE_CODE,
            "value": h.VALUE,
            "level": h.ANSWER,
            "year": h.YEAR,
            "route": h.ROUTE,
        },
    ),
    "variables": SheetSpec(
        N_("Variables"),
        N_("How the values in the files were grouped."),
        {"variable": h.VARIABLE, "model_level": h.ANSWER, "values": h.RAW_VALUES},
    ),
    "sources": SheetSpec(
        N_("Sources"),
        N_("The files that the report is made from."),
        {"source": h.CITATION, "file": h.FILE, "years": h.YEAR},
    ),
    "fit": SheetSpec(
        N_("Model"),
        N_("The variables in the model's order, and what each depends on."),
        {
            "variable": h.VARIABLE,
            "parents": h.PARENTS,
            "n_contexts": h.CONTEXT_COUNT,
            "n_stages": h.STAGE_COUNT,
            "n_parameters": h.PARAMETER_COUNT,
        },
        is_diagnostic=True,
    ),
    "edges": SheetSpec(
        N_("Links in the model"),
        N_("How firm each link between two variables is."),
        {**_EDGE, "strength": h.STRENGTH, "in_model": h.IN_MODEL, "label": h.EDGE_LABEL},
        is_diagnostic=True,
    ),
    "edge_changes": SheetSpec(
        N_("Links by wave"),
        N_("Each link's strength, against the wave before."),
        {
            **_EDGE,
            "previous": h.PREVIOUS,
            "before": h.STRENGTH.add_prefix(h.EARLIER),
            "after": h.STRENGTH.add_prefix(h.LATER),
            "status": h.STATUS,
            "p_value": h.P_VALUE,
        },
        is_diagnostic=True,
    ),
    "precedence": SheetSpec(
        N_("Order of the variables"),
        N_("How often the first variable comes before the second."),
        {"first": h.VARIABLE, "second": h.VARIABLE.add_prefix(h.SECOND), "share": h.FREQUENCY},
        is_diagnostic=True,
    ),
    "dissimilarity": SheetSpec(
        N_("Firmness of stages"),
        N_("How often two of a variable's largest contexts are in different stages."),
        {
            "variable": h.VARIABLE,
            "context": h.CONTEXT,
            "stage": h.STAGE,
            "other_context": h.CONTEXT.add_prefix(h.SECOND),
            "other_stage": h.STAGE.add_prefix(h.SECOND),
            "share": h.FREQUENCY,
        },
        is_diagnostic=True,
    ),
    "validation": SheetSpec(
        N_("Validation"),
        N_("How well each learner predicts respondents that it has not seen."),
        {
            "learner": h.LEARNER,
            "fold": h.FOLD,
            "outcome_log_loss": h.LOG_LOSS,
            "test_loglik": h.LOG_LIKELIHOOD,
            "train_bic": h.BIC,
            "n_parameters": h.PARAMETER_COUNT,
        },
        is_diagnostic=True,
    ),
    "calibration": SheetSpec(
        N_("Calibration"),
        N_("Predicted against actual shares, from the lowest prediction to the highest."),
        {"outcome_level": h.ANSWER, "predicted": h.PREDICTED, "observed": h.SHARE, "base": h.BASE},
        is_diagnostic=True,
    ),
    "forecast": SheetSpec(
        N_("Forecast"),
        N_("How well each wave's model predicts the next wave."),
        {
            "outcome_level": h.ANSWER,
            "previous": h.PREVIOUS,
            "predicted": h.PREDICTED,
            "observed": h.SHARE,
            "base": h.BASE,
            "verdict": h.FORECAST_VERDICT,
        },
        is_diagnostic=True,
    ),
}
