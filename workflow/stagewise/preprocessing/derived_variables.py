"""Variables that a formula computes from the survey's columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from stagewise.arrays import BoolArray, FloatArray
from stagewise.config.formula import MISSING_FUNCTION, Constant, Formula
from stagewise.config.formula_evaluation import SIGNIFICANT_DIGITS, evaluate_formula
from stagewise.config.operands import find_operand_variables
from stagewise.config.schema import Study
from stagewise.config.variables import AnswerCoding
from stagewise.errors import ErrorCollector, InputError
from stagewise.messages import format_list
from stagewise.preprocessing.answer_column import AnswerColumn
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.preprocessing.notices import Notice, ReportNote
from stagewise.readers.spelling import casefold_label
from stagewise.readers.table import TextColumn, TextTable
from stagewise.schemas.values import NoticeTopic


def get_wave_formula(study: Study, wave_name: str, name: str) -> str | None:
    """Return the formula of variable `name`, or None if the wave reads it from a column."""
    has_column = name in study.survey.waves[wave_name].columns
    return None if has_column else study.variables[name].formula


class DerivedVariableBuilder:
    """Adds derived variables to `answers`, which holds the wave's other questions."""

    def __init__(
        self, study: Study, wave_name: str, table: TextTable, answers: dict[str, AnswerColumn]
    ) -> None:
        self.study, self.wave_name, self.table, self.answers = study, wave_name, table, answers
        self.notices: list[Notice] = []
        # The variables that each derived one is computed from, also indirectly.
        self._ancestors: dict[str, set[str]] = {}

    def add_variable(self, name: str, is_first_wave: bool) -> None:
        """Compute variable `name`. `is_first_wave` is whether no reference wave has it."""
        text = self.study.variables[name].formula or ""
        formula = Formula(text, allow_conditions=True)
        operands, errors = {}, ErrorCollector()
        for operand_name, constants in formula.constants.items():
            with errors:
                if source := self._resolve_operand(name, operand_name):
                    has_levels = source.name.casefold() == operand_name.casefold()
                    operands[operand_name] = _ColumnOperand(source, constants, has_levels, name)
                    self._check_constants(operands[operand_name], is_first_wave)
        errors.raise_if_any()
        if invalid := [n for n in formula.names if n not in operands]:
            raise InputError(
                f"variables.{name}.formula: wave {self.wave_name} has no valid "
                f"{format_list(invalid)}. Correct that first."
            )
        column = _build_column(f"`{text}`", evaluate_formula(formula, operands))
        table = replace(self.table, decimal=".")
        derived = self.answers[name] = AnswerColumn(self.study, self.wave_name, name, table, column)
        derived.is_computed, derived.column_hint = True, f"Check `variables.{name}.formula`."
        if name in formula.names:
            # The wave's `missing` and `recode` of this name were applied to the file's column.
            values = ColumnValues.from_column(column).apply_recode(derived.spec.recode)
            derived.values = values.mark_missing(derived.spec.missing)
        self._report_circularity(name, {operand.answers.name for operand in operands.values()})

    def _resolve_operand(self, owner: str, operand_name: str) -> AnswerColumn | None:
        """Return the answers behind a name in the formula of `owner`, or None if invalid."""
        if variables := find_operand_variables(self.study.variables, owner, operand_name):
            sources = [self.answers[name] for name in variables if name in self.answers]
        else:
            raw = AnswerColumn(
                self.study, self.wave_name, operand_name, self.table, spec=AnswerCoding()
            )
            sources = [a for a in self.answers.values() if a.column is raw.column] or [raw]
        if not sources:
            return None
        keys = [source.values.keys.mask(source.values.is_missing) for source in sources]
        if not all(map(keys[0].equals, keys)):
            raise InputError(
                f"variables.{owner}.formula: {format_list(s.name for s in sources)} read the "
                f"column {operand_name} with different `missing` or `recode`. Write the name of "
                "one of these variables in its place."
            )
        return sources[0]

    def _check_constants(self, operand: _ColumnOperand, is_first_wave: bool) -> None:
        """Report the constants that cannot match. A later wave may lack an answer by chance."""
        answers, key = operand.answers, f"`variables.{operand.owner}.formula`"
        location = f"{self.table.path}, column {answers.column.name}"
        if operand.is_named.any() and not (operand.is_named & operand.is_answered).any():
            value = answers.values.format_value(int(operand.is_named.argmax()))
            raise InputError(
                f"{location}: {value} means no answer, so a comparison with it is missing too. In "
                f"{key}, use `{MISSING_FUNCTION}(NAME)`."
            )
        if not (unknown := operand.list_unknown_texts()):
            return
        if is_first_wave and not operand.is_named.any():
            answers.values.require_entries(unknown, location, f"Correct {key}.")
        message = (
            f"In wave {self.wave_name}, nobody has {format_list(map(repr, unknown))} in column "
            f"{answers.column.name}. Check the spelling in the formula of {operand.owner}."
        )
        is_unmatched = not operand.is_named.any()
        note = ReportNote(NoticeTopic.UNMATCHED_FORMULA, [operand.owner]) if is_unmatched else None
        self.notices.append(Notice("formula", message, operand.owner, is_unmatched, note))

    def _report_circularity(self, name: str, sources: set[str]) -> None:
        """Report each outcome and predictor of which one is computed from the other."""
        self._ancestors[name] = sources.union(*(self._ancestors.get(s, ()) for s in sources))
        for source in sorted(self._ancestors[name]):
            for outcome, predictor in ((name, source), (source, name)):
                if outcome in self.study.outcomes and predictor in self.study.predictors:
                    message = (
                        f"{name} is computed from {source}, so {predictor} predicts {outcome} by "
                        f"construction. To leave it out of the model, give {predictor} "
                        "`predictor: false`."
                    )
                    note = ReportNote(NoticeTopic.CIRCULAR_FORMULA, [predictor, outcome])
                    self.notices.append(Notice("formula", message, name, prominent=True, note=note))


class _ColumnOperand:
    """The `answers` behind one name in the formula of `owner`, which compares it with `constants`.

    With `has_levels`, a text may name one of the variable's declared levels. `is_answered` and
    `is_named` have an element per distinct value, and the methods return one per row.
    """

    def __init__(
        self, answers: AnswerColumn, constants: Sequence[Constant], has_levels: bool, owner: str
    ) -> None:
        self.answers, self.constants, self.owner = answers, constants, owner
        self._level_indices = answers.assign_levels(answers.values)
        levels = answers.levels if has_levels else ()
        self._levels = {casefold_label(level): index for index, level in enumerate(levels)}
        self.is_answered = ~answers.values.is_missing | (self._level_indices >= 0)
        self.is_named = self._match_values(constants)

    def get_numbers(self) -> FloatArray:
        return self._numbers[self.answers.column.codes]

    def match_constants(self, constants: Sequence[Constant]) -> FloatArray:
        self._check_reserved_codes(self.answers.values.numbers, self._has_level)
        matches = np.where(self.is_answered, self._match_values(constants), np.nan)
        return matches[self.answers.column.codes]

    def get_missing_mask(self) -> FloatArray:
        return (~self.is_answered[self.answers.column.codes]).astype(float)

    def list_unknown_texts(self) -> list[str]:
        """Return the text constants that are neither a value, a value label nor a level."""
        values = self.answers.values
        known = {*self._levels, *map(casefold_label, values.value_labels.values())}
        texts = [c for c in self.constants if isinstance(c, str) and casefold_label(c) not in known]
        return values.list_unmatched_entries(dict.fromkeys(texts))

    @property
    def _has_level(self) -> BoolArray:
        return self._level_indices >= 0

    @cached_property
    def _numbers(self) -> FloatArray:
        """Each value as a number. A level outside the variable's `scale` has none."""
        spec, values = self.answers.spec, self.answers.values
        is_point = values.match_entries(map(str, spec.points if spec.scale else ())) >= 0
        is_outside = self._has_level & ~is_point & bool(spec.scale)
        numbers = self.answers.parse_numbers(is_outside)
        self._check_reserved_codes(numbers, is_point | is_outside)
        return numbers

    def _check_reserved_codes(self, numbers: FloatArray, is_declared: BoolArray) -> None:
        consequence = f"used as an answer in the formula of {self.owner}"
        self.answers.check_reserved_codes(numbers, consequence, is_declared | self.is_named)

    def _match_values(self, constants: Sequence[Constant]) -> BoolArray:
        level_indices, entries = [], []
        for constant in constants:
            if isinstance(constant, str) and casefold_label(constant) in self._levels:
                level_indices.append(self._levels[casefold_label(constant)])
            else:
                entries.append(str(constant))
        is_listed = self.answers.values.match_entries(entries) >= 0
        return is_listed | np.isin(self._level_indices, level_indices)


def _build_column(name: str, numbers: FloatArray) -> TextColumn:
    """Return `numbers` as a column of text with a decimal point, in which NaN is empty."""
    # Adding 0 turns -0 into 0.
    distinct, codes = np.unique(numbers + 0.0, return_inverse=True)
    texts = (f"{number:.{SIGNIFICANT_DIGITS}g}".replace("nan", "") for number in distinct.tolist())
    column = TextColumn.from_texts(name, list(texts))
    return replace(column, codes=column.codes[codes])
