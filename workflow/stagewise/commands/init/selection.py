"""Select a draft's predictors and breakdowns from the inferred variables."""

from collections.abc import Sequence

import numpy as np

from stagewise.arrays import FloatArray, IndexArray
from stagewise.commands.init import column_names
from stagewise.commands.init.association import compute_association, cross_tabulate
from stagewise.commands.init.variable_inference import InferredVariable, VariableKind

# Ratings and demographics are always drafted. Other questions fill the model up to this size.
TARGET_PREDICTOR_COUNT = 12
MAX_RATING_COUNT = 30
_MAX_EXTRA_COUNT = 4
_MAX_LEVEL_COUNT = 8
_MAX_DEMOGRAPHIC_LEVEL_COUNT = 16
_MIN_LEVEL_SHARE = 0.02
_MAX_BREAKDOWN_COUNT = 3
# The share of respondents who must answer. A rating may apply to the users of a service only.
_MIN_ANSWER_RATE = 0.5
_MIN_RATING_ANSWER_RATE = 0.15
# An association below this, in nats, is no clear evidence.
_MIN_ASSOCIATION = 10.0
_UNANSWERED = "mostly unanswered"
_LESS_RELATED = "less related to the outcome"


def select_variables(
    candidates: Sequence[InferredVariable], outcome: InferredVariable, rows: IndexArray
) -> None:
    """Set the `rejection_reason` of each of `candidates` that a first model should omit."""
    answer_count = int((~np.isnan(outcome.get_row_scores(rows))).sum())
    associations = {}
    for variable in candidates:
        column = variable.column
        if variable.rejection_reason:
            if column.counts[column.values == ""].sum() > _MIN_ANSWER_RATE * len(column.codes):
                variable.rejection_reason = _UNANSWERED
        else:
            counts = cross_tabulate(variable, outcome, rows)
            variable.rejection_reason = _find_exclusion_reason(variable, counts, answer_count)
            associations[variable] = compute_association(counts)
    eligible = [variable for variable in candidates if not variable.rejection_reason]
    demographics = list(_find_demographics(eligible).values())
    ranking = sorted(
        (variable for variable in eligible if variable not in demographics),
        key=lambda variable: -associations[variable],
    )
    ratings = [variable for variable in ranking if variable.is_rating]
    for variable in ratings[MAX_RATING_COUNT:]:
        variable.rejection_reason = _LESS_RELATED
    for variable in ratings:
        # The overall rating of a battery would absorb the effects of its items.
        if column_names.has_summary_name(variable.column) and _has_siblings(variable, ratings):
            variable.is_predictor = False
    selected, extra_count = [*demographics, *ratings[:MAX_RATING_COUNT]], 0
    for variable in (variable for variable in ranking if not variable.is_rating):
        is_unlabelled = variable.kind == VariableKind.CODES or bool(variable.question)
        is_extra = not is_unlabelled and associations[variable] >= _MIN_ASSOCIATION
        if len(selected) >= TARGET_PREDICTOR_COUNT and not (
            is_extra and extra_count < _MAX_EXTRA_COUNT
        ):
            variable.rejection_reason = "unlabelled codes" if is_unlabelled else _LESS_RELATED
        elif any(_is_determined(cross_tabulate(other, variable, rows)) for other in selected):
            variable.rejection_reason = "determined by another variable"
        else:
            selected.append(variable)
            extra_count += 1
    for variable in candidates:
        # A set is tabulated with all its tick boxes.
        if variable.kind == VariableKind.TICK_BOX and variable.rejection_reason:
            variable.rejection_reason, variable.is_predictor = "", False


def select_breakdowns(variables: Sequence[InferredVariable]) -> list[InferredVariable]:
    """Return the demographics among `variables` that a report is most often broken down by."""
    demographics = _find_demographics(variables)
    topics = sorted(demographics, key=column_names.get_topic_rank)
    return [demographics[topic] for topic in topics[:_MAX_BREAKDOWN_COUNT]]


def _find_demographics(variables: Sequence[InferredVariable]) -> dict[str, InferredVariable]:
    """Map each demographic topic to its first variable."""
    demographics: dict[str, InferredVariable] = {}
    for variable in variables:
        topic = column_names.find_demographic_topic(variable.column)
        is_doubtful = variable.kind == VariableKind.TICK_BOX or (
            variable.cuts and variable.question
        )
        if topic and not is_doubtful:
            demographics.setdefault(topic, variable)
    return demographics


def _find_exclusion_reason(
    variable: InferredVariable, counts: FloatArray, answer_count: int
) -> str:
    """Return why `variable` cannot be a predictor, given its `counts` by the outcome's answers."""
    column = variable.column
    if column_names.has_paradata_name(column) and not variable.scale:
        return "fieldwork records or coded comments"
    if column_names.has_recommendation_name(column):
        return "likely consequences of the outcome"
    min_rate = _MIN_RATING_ANSWER_RATE if variable.is_rating else _MIN_ANSWER_RATE
    if counts.sum() < min_rate * answer_count:
        return _UNANSWERED
    level_count = len(variable.levels)
    if column_names.find_demographic_topic(column) and level_count <= _MAX_DEMOGRAPHIC_LEVEL_COUNT:
        # The model pools the rare levels.
        level_count = int((counts.sum(axis=1) >= _MIN_LEVEL_SHARE * counts.sum()).sum())
    if level_count > _MAX_LEVEL_COUNT and not variable.is_rating:
        return "too many levels"
    return "repeats of the outcome" if _is_determined(counts) else ""


def _is_determined(counts: FloatArray) -> bool:
    """Return whether each row of `counts` has one column, despite over 20 respondents per row."""
    return bool(np.count_nonzero(counts) == len(counts) < counts.sum() / 20)


def _has_siblings(variable: InferredVariable, ratings: Sequence[InferredVariable]) -> bool:
    stem = column_names.get_question_stem(variable.column)
    return bool(stem) and sum(column_names.get_question_stem(v.column) == stem for v in ratings) > 2
