"""The mentions of each multiple-response set, as a frame of 1, 0 and -1 for no answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stagewise.arrays import IndexArray
from stagewise.config.schema import Study
from stagewise.errors import InputError
from stagewise.limits import MAX_LEVELS
from stagewise.preprocessing.answer_column import AnswerColumn, format_column_hint
from stagewise.preprocessing.delimited_choices import detect_separator, split_column
from stagewise.preprocessing.recoding import is_identifier
from stagewise.readers.spelling import casefold_label
from stagewise.readers.table import TextTable


def tabulate_tick_boxes(boxes: Sequence[AnswerColumn]) -> pd.DataFrame:
    """Return a column per decoded tick box, named after its variable."""
    return pd.DataFrame({b.name: b.assign_levels(b.values)[b.column.codes] for b in boxes})


def read_mentions(
    study: Study, wave_name: str, name: str, table: TextTable, reference_choices: Sequence[str]
) -> pd.DataFrame:
    """Return a column per choice of the set `name`, whose columns hold mentions.

    As with tick boxes, a row of empty cells mentions nothing. A row that has only missing codes has
    no answer. Choices that are found in the data take their spelling from `reference_choices`.
    """
    question_set = study.question_sets[name]
    parts = [
        _read_column(study, wave_name, name, table, column_name)
        for column_name in question_set.get_mention_columns(wave_name)
    ]
    columns = [answers for answers, _ in parts]
    if not question_set.choices:
        choices = _infer_choices(columns, reference_choices)
        for answers in columns:
            answers.levels = choices
    labels = list(columns[0].levels)
    mentions = np.zeros((len(table.row_numbers), len(labels)), np.int8)
    has_missing_code = np.zeros(len(mentions), bool)
    for answers, rows in parts:
        is_missing_code = answers.values.is_missing & answers.column.values.ne("").to_numpy()
        has_missing_code[rows[is_missing_code[answers.column.codes]]] = True
        indices = answers.assign_levels(answers.values)
        is_unmatched = (indices < 0) & ~answers.values.is_missing
        answers.reject_unmatched(is_unmatched, "not among the `choices`", answers.levels)
        indices = indices[answers.column.codes]
        mentions[rows[indices >= 0], indices[indices >= 0]] = 1
    if not mentions.any():
        raise columns[0].build_empty_error()
    mentions[has_missing_code & ~mentions.any(axis=1)] = -1
    return pd.DataFrame(mentions, columns=labels)


def _read_column(
    study: Study, wave_name: str, name: str, table: TextTable, column_name: str
) -> tuple[AnswerColumn, IndexArray]:
    """Return the mentions in one column of the set `name`, and the row index of each."""
    spec, wave_spec = study.question_sets[name], study.survey.waves[wave_name]
    block = f"question_sets.{name}"
    column = table.get_column(column_name, format_column_hint(study, wave_name, name, block))
    known = [
        *(raw for raw_values in spec.choices.values() for raw in raw_values),
        *(*spec.missing, *spec.recode, *column.declared_missing),
        *(*wave_spec.missing.get(name, ()), *wave_spec.recode.get(name, ())),
    ]
    location = f"{table.path}, column {column.name}"
    separator = spec.separator or detect_separator(column, known, location, block)
    column, rows = split_column(column, separator, known)
    table = replace(table, row_numbers=table.row_numbers[rows])
    answers = AnswerColumn(study, wave_name, name, table, column, spec)
    answers.levels = spec.choices
    return answers, rows


def _infer_choices(
    columns: Sequence[AnswerColumn], reference_choices: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """Map each value's label, or else its most frequent spelling, to its keys, in natural order."""
    parts = []
    for answers in columns:
        values, counts = answers.values, answers.column.counts
        indices = np.flatnonzero(~values.is_missing)
        choice_count = values.keys[indices].map(casefold_label).nunique()
        if is_identifier(choice_count, int(counts[indices].sum())):
            raise InputError(
                f"{answers.table.path}, column {answers.column.name}: {choice_count:,} different "
                f"choices in {counts[indices].sum():,} mentions (the limit is {MAX_LEVELS}). If it "
                f"is free text, remove `{answers.block}`; otherwise give its `separator`, or group "
                "its values under `choices`."
            )
        names = values.labels.fillna(values.keys)
        part = pd.DataFrame({"key": values.keys, "name": names, "count": counts})
        parts.append(part.iloc[values.sort_indices(indices)])
    table = pd.concat(parts)
    spelling_counts = table.groupby("name")["count"].sum().sort_values(kind="stable")
    spellings = {casefold_label(n): n for n in [*spelling_counts.index, *reference_choices]}
    groups = table.groupby(table["name"].map(casefold_label).to_numpy(), sort=False)["key"]
    return {spellings[str(folded)]: tuple(keys) for folded, keys in groups}
