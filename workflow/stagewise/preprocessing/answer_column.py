"""A survey column after the study's `missing` and `recode`, and the errors about its values."""

from collections.abc import Mapping, Sequence

import numpy as np

from stagewise.arrays import BoolArray, FloatArray, IndexArray
from stagewise.config.schema import Study
from stagewise.config.variables import AnswerCoding
from stagewise.errors import InputError
from stagewise.messages import format_list, format_yaml
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.readers.nonresponse import find_reserved_codes, is_nonresponse
from stagewise.readers.spelling import find_spelling_variant
from stagewise.readers.table import TextColumn, TextTable


class AnswerColumn:
    """The answers of one wave to `name`: a variable, a question set or a column in a formula.

    `values` holds the column's distinct values after the wave's `missing` and `recode`, and then
    the `recode` and `missing` of `spec`. `column` defaults to the one that the study names.
    `levels` maps each declared level to its entries among `values`, and `level_values` lists them
    as the file has them. `block` is the study file's key that holds `spec`.
    """

    def __init__(
        self,
        study: Study,
        wave_name: str,
        name: str,
        table: TextTable,
        column: TextColumn | None = None,
        spec: AnswerCoding | None = None,
    ) -> None:
        self.name, self.wave_name, self.table = name, wave_name, table
        self.spec: AnswerCoding = spec or study.variables[name]
        wave_spec = study.survey.waves[wave_name]
        self.wave_levels = wave_spec.levels.get(name, {})
        self.levels = self.spec.levels | self.wave_levels if self.spec.levels else {}
        self.level_values: list[Sequence[str]] = list(self.levels.values())
        self.is_computed = False
        self.block = _find_block(study, name, self.spec)
        self._is_only_wave = len(study.survey.waves) == 1
        self.column_hint = format_column_hint(study, wave_name, name, self.block)
        self.column = column or table.get_column(
            study.get_column(wave_name, name), self.column_hint
        )
        self.values = (
            ColumnValues.from_column(self.column)
            .mark_missing(wave_spec.missing.get(name, ()))
            .apply_recode(wave_spec.recode.get(name, {}))
            .apply_recode(self.spec.recode)
            .mark_missing(self.spec.missing)
        )

    @property
    def is_set_item(self) -> bool:
        return (self.block or "").startswith("question_sets.")

    def get_answered_mask(self) -> BoolArray:
        """Return for each row whether its value is present or belongs to a declared level."""
        is_missing = self.values.is_missing & (self.assign_levels(self.values) < 0)
        return ~is_missing.take(self.column.codes)

    def build_empty_error(self) -> InputError:
        return InputError(
            f"{self.table.path}, column {self.column.name}: every value is empty or missing. "
            + self.column_hint
        )

    def parse_numbers(self, is_ignored: BoolArray | None = None) -> FloatArray:
        """Parse each distinct value as a number, with NaN if it is missing or `is_ignored`."""
        is_present = ~self.values.is_missing
        if is_ignored is not None:
            is_present &= ~is_ignored
        texts = self.values.texts.where(is_present, "")
        numbers = self.table.parse_numbers(self.column.name, texts)
        has_comma = texts.str.contains(",", regex=False).to_numpy(bool)
        if "," in self.column.literal_marks and has_comma.any() and self.table.decimal != ",":
            raise InputError(
                f"{self.format_location(has_comma)}: {format_list(map(repr, texts[has_comma]), 4)}"
                f" look like lists of codes, not numbers. Use `levels` for {self.name}, or a "
                '`multiple_response` question set. If they are numbers, add `decimal: ","` beside '
                "the file."
            )
        self.reject_unmatched(is_present & np.isnan(numbers), "not a number", {})
        return numbers

    def check_reserved_codes(
        self, numbers: FloatArray, consequence: str, is_exempt: BoolArray | None = None
    ) -> None:
        """Raise if a value is likely a nonresponse, by its label or its entry in `numbers`.

        Recoded and computed values are exempt. `consequence` says how the value would be used.
        """
        if self.is_computed:
            return
        values = self.values
        is_suspect = np.isin(numbers, find_reserved_codes(numbers, self.column.counts))
        labels = values.labels.fillna(values.keys.where(np.isnan(numbers))).dropna()
        for index, label in zip(labels.index, labels, strict=True):
            # A label such as "99 years or older" confirms its number.
            is_suspect[index] = is_nonresponse(label) or (
                is_suspect[index] and values.keys[index] not in label
            )
        if is_exempt is not None:
            is_suspect &= ~is_exempt
        if (is_suspect := is_suspect & ~values.is_missing & ~values.is_recoded).any():
            indices = sorted(np.flatnonzero(is_suspect).tolist(), key=numbers.__getitem__)
            block, recode, missing = self.format_fixes({key: key for key in values.keys[indices]})
            examples = format_list(map(values.format_value, indices))
            raise InputError(
                f"{self.format_location(is_suspect)}: {examples} may mean no answer, but would be "
                f"{consequence}. Under {block}, add `{missing}` or, for real values, `{recode}`."
            )

    def assign_levels(self, values: ColumnValues) -> IndexArray:
        """Return each value's index among the declared levels, or -1."""
        names = list(self.levels)
        # The last duplicate entry wins, so a wave's own `levels` override the variable's.
        by_priority = sorted(names, key=lambda level: level in self.wave_levels)
        entries = [(raw, names.index(level)) for level in by_priority for raw in self.levels[level]]
        entry_levels = np.array([*(index for _, index in entries), -1])
        indices = entry_levels[values.match_entries(raw for raw, _ in entries)]
        return np.where(values.is_configured_missing, -1, indices).astype(np.int8)

    def reject_unmatched(
        self, is_unmatched: BoolArray, reason: str, levels: Mapping[str, Sequence[str]]
    ) -> None:
        """Raise if any value `is_unmatched`, and suggest a recode to the raw values of `levels`."""
        if not is_unmatched.any():
            return
        counts, keys = self.column.counts, self.values.keys
        indices = sorted(np.flatnonzero(is_unmatched).tolist(), key=lambda index: -counts[index])
        indices = list({keys[index]: index for index in indices}.values())
        declared = [raw for raw_values in levels.values() for raw in raw_values]
        spellings = {level: raw_values[0] for level, raw_values in levels.items() if raw_values}
        spellings |= {raw: raw for raw in declared}
        targets = {}
        for key in keys[indices[:12]]:
            match = find_spelling_variant(self.values.value_labels.get(key, key), spellings)
            targets[key] = spellings[match] if match else "VALUE"
        block, recode, missing = self.format_fixes(targets)
        examples = format_list(map(self.values.format_value, indices))
        choices = f" The listed values are: {format_list(declared)}." if declared else ""
        raise InputError(
            f"{self.format_location(is_unmatched)}: {examples} "
            f"{'is' if len(indices) == 1 else 'are'} {reason}.{choices} Under {block}, add "
            f"`{recode}` or, for no answer, `{missing}`."
        )

    def format_location(self, value_mask: BoolArray) -> str:
        return self.table.format_location(self.column, value_mask[self.column.codes])

    def format_fixes(self, targets: Mapping[str, str]) -> tuple[str, str, str]:
        """Return a block of the study file, and its `recode` and `missing` lines for `targets`."""
        pairs = (f"{format_yaml(key)}: {format_yaml(target)}" for key, target in targets.items())
        recode, missing = f"{{{', '.join(pairs)}}}", f"[{', '.join(map(format_yaml, targets))}]"
        if (self._is_only_wave or self.is_computed) and self.block:
            return self.block, f"recode: {recode}", f"missing: {missing}"
        name, block = format_yaml(self.name), f"survey.waves.{self.wave_name}"
        return block, f"recode: {{{name}: {recode}}}", f"missing: {{{name}: {missing}}}"


def format_column_hint(study: Study, wave_name: str, name: str, block: str | None) -> str:
    """Return how to name another column for `name`, whose settings are under the key `block`."""
    if len(study.survey.waves) > 1:
        is_optional = block and (name,) != study.outcomes
        alternative = f" or `not_asked: [{format_yaml(name)}]`" if is_optional else ""
        line = f"`columns: {{{format_yaml(name)}: COLUMN}}`"
        return f"Under survey.waves.{wave_name}, add {line}{alternative}."
    if block is None:
        return "Correct the formula."
    key = "from" if block.startswith("variables.") else "columns"
    return f"Name the right column as `{block}.{key}`."


def _find_block(study: Study, name: str, spec: AnswerCoding) -> str | None:
    """Return the key of the study file that holds `spec`, or None for a column in a formula."""
    for set_name, question_set in study.question_sets.items():
        is_item = name in question_set.item_names and spec is study.variables.get(name)
        if spec is question_set or is_item:
            return f"question_sets.{set_name}"
    return f"variables.{name}" if spec is study.variables.get(name) else None
