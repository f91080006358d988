"""Write the blocks `variables` and `question_sets` of a draft."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from stagewise.commands.init import column_names
from stagewise.commands.init.multiple_response import MultipleResponseSet
from stagewise.commands.init.scale_inference import MIN_BATTERY_SIZE
from stagewise.commands.init.variable_inference import InferredVariable, VariableKind
from stagewise.commands.init.yaml_lines import (
    LINE_WIDTH,
    annotate_line,
    format_collection,
    format_sequence,
    indent_lines,
)
from stagewise.config.scales import list_default_measures, list_points
from stagewise.messages import format_list, format_yaml
from stagewise.readers.spelling import normalize_identifier

_MAX_NAME_LENGTH = 60
_UNLABELLED_QUESTION = "What do the codes of {} mean? Name them, as in `levels: {{Yes: 1, No: 2}}`."


@dataclass(frozen=True)
class _Battery:
    """The `items` that share the keys of `coding`."""

    stem: str
    items: list[InferredVariable]
    coding: InferredVariable


class VariableBlockWriter:
    """The writer of `outcomes` and `others`. `names` maps each to its name in the study."""

    def __init__(
        self,
        outcomes: Sequence[InferredVariable],
        others: Sequence[InferredVariable],
        choice_sets: Sequence[MultipleResponseSet],
    ) -> None:
        self._outcomes, self._variables = outcomes, [*outcomes, *others]
        self._batteries = list(_group_batteries(others))
        self._choice_sets = choice_sets
        self._item_lists = [group.items for group in self._batteries]
        self._item_lists += [group.items for group in choice_sets if group.has_tick_boxes]
        self._items = {item: items for items in self._item_lists for item in items}
        self.names = _assign_names(self._variables, outcomes[1:])
        self.labels = self._assign_labels()
        codings = [v for v in self._variables if v not in self._items]
        codings += [group.coding for group in self._batteries]
        self._scale_counts = Counter(map(_get_scale_key, codings))
        self._anchors: dict[object, str] = {}

    def format_blocks(self) -> list[str]:
        lines = ["variables:"]
        unlabelled = [v for v in self._variables if v.kind == VariableKind.CODES and not v.scale]
        # One question precedes the unlabelled variables, which come last except for outcomes.
        last = [variable for variable in unlabelled if variable not in self._outcomes]
        for variable in sorted(self._variables, key=last.__contains__):
            if variable in last[:1] or (variable in unlabelled and variable not in last):
                names = format_list(
                    map(self.names.get, last if variable in last else [variable]), 4
                )
                lines.append(annotate_line("", question=_UNLABELLED_QUESTION.format(names)))
            lines += indent_lines(self._format_variable(variable))
        if self._batteries or self._choice_sets:
            lines += ["", "question_sets:"]
        set_names = set(self.names.values())
        for group in self._batteries:
            default_name = "other_ratings" if self._batteries[1:] else "ratings"
            name = _make_unique(group.stem[:_MAX_NAME_LENGTH] or default_name, set_names)
            lines += indent_lines(self._format_battery(format_yaml(name), group))
        for choice_set in self._choice_sets:
            stem = column_names.get_question_stem(choice_set.items[0].column)
            name = _make_unique(stem[:_MAX_NAME_LENGTH] or "choices", set_names)
            body = indent_lines(self._format_choice_set(choice_set))
            lines += indent_lines([f"{format_yaml(name)}:", *body])
        return lines

    def _assign_labels(self) -> dict[InferredVariable, str]:
        """Return each variable's label, with its question number if an earlier one has the same."""
        labels = {v: column_names.build_label(v.column) for v in self._variables}
        for items in self._item_lists:
            if _get_set_label(items):
                labels |= {v: column_names.split_matrix_title(v.column)[1] for v in items}
        used_labels = set()
        for variable, label in labels.items():
            if (key := normalize_identifier(label) or label) not in used_labels:
                used_labels.add(key)
            else:
                stem = column_names.get_question_stem(variable.column)
                labels[variable] = f"{label} ({stem[:_MAX_NAME_LENGTH] or self.names[variable]})"
        return labels

    def _format_variable(self, variable: InferredVariable) -> list[str]:
        """Return the entry of `variable`. That of a set's item has only the keys that differ."""
        name, column = self.names[variable], variable.column
        lines = [f"from: {format_yaml(column.name)}"] * (name != column.name)
        if variable not in self._items:
            if self._needs_label(variable):
                lines.append(f"label: {format_yaml(self.labels[variable])}")
            lines += self._format_coding(variable)
            if variable.scale and variable.is_rating and variable not in self._outcomes:
                lines.append("rating: true")
        if variable.kind == VariableKind.TICK_BOX:
            is_override = not all(item.is_predictor for item in self._items[variable])
            lines += ["predictor: true"] * (variable.is_predictor and is_override)
        elif not variable.is_predictor:
            lines.append(annotate_line("predictor: false", "it sums up its battery"))
        if not lines:
            return []
        line = f"{format_yaml(name)}: {{{', '.join(lines)}}}"
        if _has_open_levels(variable):
            return [annotate_line(line, question=variable.question)]
        if len(line) <= LINE_WIDTH and not any("  # " in text for text in lines):
            return [line]
        return [f"{format_yaml(name)}:", *indent_lines(lines)]

    def _needs_label(self, variable: InferredVariable) -> bool:
        name = self.names[variable]
        return self.labels[variable] not in (
            name,
            name.replace("_", " ").capitalize() * name.islower(),
        )

    def _format_battery(self, key: str, battery: _Battery) -> list[str]:
        lines = ["type: rating", *_format_set_label(battery.items)]
        columns = self._format_columns(battery.items)
        coding = list(self._format_coding(battery.coding, is_set=True))
        if not _has_open_levels(battery.coding):
            return [f"{key}:", *indent_lines([*lines, *columns, *coding])]
        # In flow style, the keys that the user must change can share one line.
        question = "Is this a scale? If so, list it worst first, and change each `false` to `true`."
        columns[-1] += ","
        coding_line = annotate_line(f"{', '.join(coding)}}}", question=question)
        return [f"{key}: {{{', '.join(lines)},", *indent_lines([*columns, coding_line])]

    def _format_choice_set(self, choice_set: MultipleResponseSet) -> Iterator[str]:
        yield "type: multiple_response"
        if choice_set.has_tick_boxes:
            yield from _format_set_label(choice_set.items)
            yield from self._format_columns(choice_set.items)
            if not all(item.is_predictor for item in choice_set.items):
                yield "predictor: false"
        else:
            column = choice_set.items[0].column
            yield f"label: {format_yaml(column_names.build_label(column))}"
            yield f"columns: {format_sequence([column.name])}"
        for key, values in (("ticked", choice_set.ticked), ("missing", choice_set.missing)):
            if values:
                yield f"{key}: {format_sequence(values)}"

    def _format_columns(self, items: Sequence[InferredVariable]) -> list[str]:
        entries = {format_yaml(self.names[item]): format_yaml(self.labels[item]) for item in items}
        if any(map(self._needs_label, items)):
            return format_collection("columns", map(": ".join, entries.items()))
        return format_collection("columns", entries, "[]")

    def _format_coding(self, variable: InferredVariable, is_set: bool = False) -> Iterator[str]:
        """Yield the keys that turn raw values into levels and measures."""
        if variable.recode:
            entries = [f"{format_yaml(text)}: {code}" for text, code in variable.recode.items()]
            yield from format_collection("recode", entries)
        if variable.scale:
            yield self._format_scale(variable, is_set)
        elif variable.cuts:
            cuts = (f"{cut:.17g}" if cut % 1 == 0 else repr(cut) for cut in variable.cuts)
            yield annotate_line(f"cuts: {format_sequence(cuts)}", question=variable.question)
            yield f"labels: {format_sequence(variable.levels)}"
        else:
            yield from _format_levels(variable)
            yield f"ordered: {str(variable.is_ordered).lower()}"
            if is_set and not variable.is_rating:
                yield "rating: false"
        if variable.missing:
            labels = variable.column.value_labels
            note = "; ".join(f"{key} is {labels[key]}" for key in variable.missing if key in labels)
            line = f"missing: {format_sequence(variable.missing)}"
            note = "" if _has_open_levels(variable) else note or variable.missing_note
            yield annotate_line(line, note, variable.missing_question)
        if variable.is_nps:
            yield "measures: [nps]"
        elif variable.is_rating and not variable.scale and (is_set or variable in self._outcomes):
            measures = list_default_measures(len(variable.levels))
            yield f"measures: {format_sequence(measures[: 1 + (len(variable.levels) > 3)])}"
        elif variable.is_rating and variable.scale and variable in self._outcomes:
            measures = list_default_measures(len(list_points(*variable.scale)))
            yield f"measures: {format_sequence(measures)}"

    def _format_scale(self, variable: InferredVariable, is_set: bool) -> str:
        """Return the line for `scale`. Scales with the same evidence share one YAML anchor."""
        assert variable.scale
        scale, reverse = format_sequence(variable.scale), format_sequence(variable.scale[::-1])
        if not variable.is_directed:
            placeholder = "rating: false" if is_set else "ordered: false"
            return annotate_line(
                "ordered: true" if variable.is_ordered else placeholder,
                question=f"Is this a scale, and which end is best? Replace this line by "
                f"`scale: {scale}` if {variable.scale[1]} is best, or by `scale: {reverse}`.",
            )
        key = _get_scale_key(variable)
        if key in self._anchors:
            return f"scale: *{self._anchors[key]}"
        if self._scale_counts[key] > 1 and not variable.is_nps:
            self._anchors[key] = _make_unique("scale", set(self._anchors.values()))
            scale = f"&{self._anchors[key]} {scale}"
        return annotate_line(f"scale: {scale}", variable.note, variable.question)


def _has_open_levels(variable: InferredVariable) -> bool:
    """Return whether the user is asked to name or order the levels. The entry is then one line."""
    is_questioned = bool(variable.question) or variable.kind == VariableKind.CODES
    return is_questioned and not (variable.is_ordered or variable.scale)


def _get_scale_key(variable: InferredVariable) -> object:
    return variable.scale, variable.is_directed, variable.is_nps, variable.note, variable.question


def _format_levels(variable: InferredVariable) -> list[str]:
    """Return the lines of `levels`. Those that the user is asked to edit stay on one line."""
    levels, is_unlabelled = variable.levels, variable.kind == VariableKind.CODES
    width = math.inf if _has_open_levels(variable) else LINE_WIDTH
    if not is_unlabelled and all([name] == raw for name, raw in levels.items()):
        return format_collection("levels", list(map(format_yaml, levels)), "[]", width)
    entries = [
        f"{format_yaml(name)}: {format_sequence(raw) if raw[1:] else format_yaml(raw[0])}"
        for name, raw in levels.items()
    ]
    return format_collection("levels", entries, width=width)


def _group_batteries(variables: Sequence[InferredVariable]) -> Iterator[_Battery]:
    """Yield a set per question whose items share a coding, and one for that coding's others."""
    by_coding: dict[object, list[InferredVariable]] = defaultdict(list)
    for variable in variables:
        if variable.scale:
            by_coding[_get_scale_key(variable)].append(variable)
        elif (variable.is_ordered or variable.question) and not variable.cuts:
            by_coding[repr(variable.levels)].append(variable)
    for members in by_coding.values():
        stems = [column_names.get_question_stem(member.column) for member in members]
        by_stem: dict[str, list[InferredVariable]] = defaultdict(list)
        for member, stem in zip(members, stems, strict=True):
            by_stem[stem if stems.count(stem) >= MIN_BATTERY_SIZE else ""].append(member)
        for stem, items in by_stem.items():
            if len(items) >= MIN_BATTERY_SIZE or (items[1:] and items[0].scale):
                coding = max(items, key=lambda item: len(item.missing))
                missing = list(dict.fromkeys(key for v in (coding, *items) for key in v.missing))
                recode = {text: code for item in items for text, code in item.recode.items()}
                yield _Battery(stem, items, replace(coding, missing=missing, recode=recode))


def _get_set_label(items: Sequence[InferredVariable]) -> str:
    """Return the question text that the titles of all `items` start with, or an empty string."""
    questions = {column_names.split_matrix_title(item.column)[0] for item in items}
    return questions.pop() if len(questions) == 1 else ""


def _format_set_label(items: Sequence[InferredVariable]) -> list[str]:
    return [f"label: {format_yaml(label)}"] if (label := _get_set_label(items)) else []


def _assign_names(
    variables: Sequence[InferredVariable], later_outcomes: Sequence[InferredVariable]
) -> dict[InferredVariable, str]:
    """Name each variable as its column, unless that is too long or is invalid for a directory."""
    names, used_names = {}, {variable.column.name for variable in variables}
    for variable in variables:
        name = variable.column.name
        is_invalid = variable in later_outcomes and not re.fullmatch(r"\w([\w .-]*\w)?", name)
        if is_invalid or len(name) > _MAX_NAME_LENGTH:
            words = re.findall(r"\w+", column_names.split_matrix_title(variable.column)[1].lower())
            name = _make_unique("_".join(words[:5])[:40] or "question", used_names)
        names[variable] = name
    return names


def _make_unique(name: str, used_names: set[str]) -> str:
    """Return `name`, with a number if it is in `used_names`, and add the result to that set."""
    candidates = (name, *(f"{name}_{number}" for number in range(2, len(used_names) + 2)))
    used_names.add(unique := next(c for c in candidates if c not in used_names))
    return unique
