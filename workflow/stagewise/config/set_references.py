"""Resolution of the references to question sets in a study file's data, before its validation."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from stagewise.config.document import KeyedError, KeyPath
from stagewise.config.question_sets import SCALE_KEYS, QuestionSet
from stagewise.config.variables import CODING_KEYS


class SetResolver:
    """Rewrites `data` so that the waves and the entries under `variables` name the sets' items."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._sets = _get_block(data, "question_sets")
        self._entries = _get_block(data, "variables")
        self._waves = _get_block(_get_block(data, "survey"), "waves")
        # The loader removes invalid entries from `data` later.
        self._entry_names = set(self._entries)
        self._item_sets: dict[str, str] = {}

    def resolve_references(self) -> Iterator[KeyedError]:
        """Rewrite the data, and yield each conflict. The schema reports an invalid set."""
        for name, block in self._sets.items():
            try:
                question_set = QuestionSet.model_validate(block)
            except ValidationError:
                for wave in self._waves.values():
                    _get_block(wave, "columns").pop(name, None)
                continue
            yield from self._check_names(name, question_set)
            for item in question_set.item_names:
                yield from self._merge_entry(name, question_set, item)
            for wave_name, wave in self._waves.items():
                if isinstance(wave, dict):
                    _share_wave_settings(wave, name, question_set.item_names)
                    yield from self._move_wave_columns(wave_name, name, question_set.item_names)

    def relocate_key(self, key: KeyPath) -> KeyPath:
        """Return the key in the file for `key`, which may be that of an item without an entry."""
        if key[:1] == ("variables",) and key[1:] and key[1] not in self._entry_names:
            item = str(key[1]).casefold()
            if item in self._item_sets:
                return "question_sets", self._item_sets[item], *key[2:]
        return key

    def _check_names(self, name: str, question_set: QuestionSet) -> Iterator[KeyedError]:
        key = ("question_sets", name)
        if name in self._entries and name not in question_set.columns:
            yield key, "is also the name of a variable. Rename one."
        plain_entries = {
            entry.casefold(): entry
            for entry in self._entries
            if not {"from", "formula", "indicator"} & _get_block(self._entries, entry).keys()
        }
        for item in question_set.item_names:
            if (other := self._item_sets.setdefault(item.casefold(), name)) != name:
                yield (*key, "columns"), f"'{item}' is also in the set {other}. Keep it in one."
            if (entry := plain_entries.get(item.casefold(), item)) != item:
                message = f"differs only by case from '{item}' in the set {name}."
                yield ("variables", entry), f"{message} Spell them alike."

    def _merge_entry(self, name: str, question_set: QuestionSet, item: str) -> Iterator[KeyedError]:
        """Complete the entry of `item` with the set's scale, so that both are validated as one."""
        if not (entry := _get_block(self._entries, item)):
            return
        is_tick_box = question_set.has_tick_boxes
        for key in ("indicator", *("formula", *SCALE_KEYS) * is_tick_box):
            if entry.pop(key, None):
                message = f"does not apply to an item of the set {name}."
                yield ("variables", item, key), f"{message} Remove it, or the item from the set."
        inherited = {key: value for key, value in self._sets[name].items() if key in SCALE_KEYS}
        if any(entry.get(key) for key in CODING_KEYS):
            inherited |= dict.fromkeys([*CODING_KEYS, "labels"])
        self._entries[item] = inherited | entry

    def _move_wave_columns(
        self, wave_name: str, name: str, items: tuple[str, ...]
    ) -> Iterator[KeyedError]:
        wave_columns = _get_block(self._waves[wave_name], "columns")
        if name not in wave_columns:
            return
        value = wave_columns.pop(name)
        columns = value if isinstance(value, list) else [value]
        key = ("survey", "waves", wave_name, "columns", name)
        if not columns or not all(isinstance(column, str) for column in columns):
            yield key, "must be a column or a list of columns, such as [a, b]."
        elif not items:
            self._sets[name].setdefault("wave_columns", {})[wave_name] = columns
            if name in self._entries:
                wave_columns[name] = columns[0]
        elif len(columns) == len(items):
            wave_columns |= dict(zip(items, columns, strict=True)) | wave_columns
        else:
            message = f"lists {len(columns)} column(s) for the set's {len(items)} items."
            yield key, f"{message} List one for each in order, or map each item to its column."


def _share_wave_settings(wave: dict[str, Any], name: str, items: tuple[str, ...]) -> None:
    """Apply the `not_asked`, `missing` and `recode` of the set `name` to its `items`.

    An item's own setting replaces the set's.
    """
    not_asked = wave.get("not_asked")
    if name in (not_asked := not_asked if isinstance(not_asked, list) else [not_asked]):
        wave["not_asked"] = [*not_asked, *items]
    for key in ("missing", "recode"):
        if name in (settings := _get_block(wave, key)):
            wave[key] = dict.fromkeys(items, settings[name]) | settings


def _get_block(data: object, key: str) -> dict[str, Any]:
    """Return the mapping under `key`, or an empty one if the file has anything else there."""
    block = data.get(key) if isinstance(data, dict) else None
    return block if isinstance(block, dict) else {}
