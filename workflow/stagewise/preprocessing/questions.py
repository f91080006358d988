"""Reading of one wave's questions: its columns, multiple-response sets and derived variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from stagewise.config.schema import Study
from stagewise.errors import ErrorCollector
from stagewise.preprocessing.answer_column import AnswerColumn
from stagewise.preprocessing.derived_variables import DerivedVariableBuilder, get_wave_formula
from stagewise.preprocessing.mentions import read_mentions, tabulate_tick_boxes
from stagewise.preprocessing.notices import Notice
from stagewise.preprocessing.tick_boxes import decode_tick_boxes
from stagewise.preprocessing.wave import Wave
from stagewise.readers.table import TextTable


@dataclass(frozen=True)
class WaveQuestions:
    """The `answers` by variable, the `mentions` by set with -1 for no answer, and notices."""

    answers: dict[str, AnswerColumn]
    mentions: dict[str, pd.DataFrame]
    notices: list[Notice]


def read_questions(
    study: Study,
    wave_name: str,
    table: TextTable,
    references: Sequence[Wave],
    errors: ErrorCollector,
) -> WaveQuestions:
    """Read every question of the wave. A question that adds to `errors` is omitted."""
    asked = study.list_questions(wave_name)
    derived = [n for n in study.variables if n in asked and get_wave_formula(study, wave_name, n)]
    answers = {}
    for name in asked:
        if name not in derived:
            with errors:
                answers[name] = AnswerColumn(study, wave_name, name, table)
    mentions = _read_sets(study, wave_name, table, answers, references, errors)
    builder = DerivedVariableBuilder(study, wave_name, table, answers)
    for name in derived:
        with errors:
            builder.add_variable(name, not any(name in wave.variables for wave in references))
    return WaveQuestions(answers, mentions, builder.notices)


def _read_sets(
    study: Study,
    wave_name: str,
    table: TextTable,
    answers: Mapping[str, AnswerColumn],
    references: Sequence[Wave],
    errors: ErrorCollector,
) -> dict[str, pd.DataFrame]:
    """Return the mentions of each multiple-response set, and decode the tick boxes in `answers`."""
    mentions = {}
    for name, spec in study.question_sets.items():
        boxes = [answers[item] for item in spec.item_names if item in answers]
        if spec.has_tick_boxes and boxes:
            decode_tick_boxes(boxes, spec.ticked, errors)
            mentions[name] = tabulate_tick_boxes(boxes)
        elif not spec.item_names and name not in study.survey.waves[wave_name].not_asked:
            choices = [str(c) for wave in references for c in wave.mentions.get(name, ())]
            with errors:
                mentions[name] = read_mentions(study, wave_name, name, table, choices)
    return mentions
