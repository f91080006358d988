"""Loading of a study file, with all of its errors reported together."""

import contextlib
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import ErrorDetails

from stagewise.config.document import KeyedError, KeyPath, read_document
from stagewise.config.fields import ConfigSection
from stagewise.config.schema import Study
from stagewise.config.set_references import SetResolver
from stagewise.config.validation import find_inconsistencies
from stagewise.errors import InputError
from stagewise.messages import find_closest_match, format_suggestion

_TYPE_ERROR_HINTS = {
    "dict_type": "must be a block of `key: value` lines",
    "model_type": "must be a block of `key: value` lines",
    "tuple_type": "must be a list, such as [a, b]",
    "too_long": "has too many entries",
    "string_type": "must be one value. Put quotes around it if it has brackets or a colon",
    "path_type": "must be a path",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, with a point for decimals",
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
}
_NAMED_BLOCKS = (
    *[("variables",), ("question_sets",), ("indicators",), ("scenarios",)],
    ("survey", "waves"),
)


def load_study(path: Path | str) -> Study:
    """Return the validated study with absolute paths, or raise all its errors as an InputError."""
    study, errors = read_study(Path(path))
    if study is None or errors:
        raise InputError(*errors)
    return study


def read_study(path: Path) -> tuple[Study | None, list[str]]:
    """Return the valid part of the study, or None if there is none, and all error messages.

    Entries that fail the schema are removed, so that the others and their files can be checked.
    """
    document = read_document(path)
    errors = [*document.errors, *_correct_unknown_keys(document.data, Study, ())]
    resolver = SetResolver(document.data)
    errors += resolver.resolve_references()
    context = {"directory": path.absolute().parent}
    study, removed_keys = None, set()
    try:
        study = Study.model_validate(document.data, context=context)
    except ValidationError as exception:
        schema_errors = _convert_validation_errors(exception, document.data)
        errors += schema_errors.items()
        removed_keys = {
            removed for key in schema_errors for removed in _remove_entry(document.data, key)
        }
        with contextlib.suppress(ValidationError):
            study = Study.model_validate(document.data, context=context)
    if study is not None:
        errors += find_inconsistencies(study, removed_keys)
    errors = [(resolver.relocate_key(key), message) for key, message in errors]
    return study, [document.format_error(*error) for error in dict.fromkeys(errors)]


def _correct_unknown_keys(
    data: Any, section: type[ConfigSection], key: KeyPath
) -> Iterator[KeyedError]:
    """Yield an error per unknown key, and rename it in `data` to its closest match or drop it."""
    if not isinstance(data, dict):
        return
    known = [
        field.alias or name
        for name, field in section.model_fields.items()
        if not any(type(item) is SkipJsonSchema for item in field.metadata)
    ]
    for name in [name for name in data if name not in known]:
        yield (*key, name), f"is not a known key. {format_suggestion(name, known, 'keys')}"
        value = data.pop(name)
        if match := find_closest_match(name, known):
            data.setdefault(match, value)
    for name, field in section.model_fields.items():
        annotation: Any = field.annotation
        block = data.get(name)
        for inner in typing.get_args(annotation) or [annotation]:
            if not (isinstance(inner, type) and issubclass(inner, ConfigSection)):
                continue
            if typing.get_origin(annotation) is dict and isinstance(block, dict):
                for entry, value in block.items():
                    yield from _correct_unknown_keys(value, inner, (*key, name, entry))
            else:
                yield from _correct_unknown_keys(block, inner, (*key, name))


def _convert_validation_errors(exception: ValidationError, data: Any) -> dict[KeyPath, str]:
    """Map the key in `data` of each error in `exception` to its message."""
    messages = {}
    for error in exception.errors():
        # A union appends the names of its members to `loc`, so only keys of `data` are followed.
        key: KeyPath = ()
        node = data
        for part in error["loc"]:
            if not isinstance(node, dict) or (part not in node and error["type"] != "missing"):
                break
            key, node = (*key, part), node.get(part)
        # An invalid column setting that a wave inherits is reported once, under `survey`.
        is_inherited = error["loc"][:2] == ("survey", "waves") and len(key) == 3 < len(error["loc"])
        # A list is also too short if its only entry is invalid, which is the error to report.
        if not is_inherited and not (error["type"] == "too_short" and key in messages):
            messages[key] = _format_validation_error(error)
    return messages


def _format_validation_error(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "is missing. Add it." if isinstance(error["loc"][-1], str) else "is too short."
    if error["type"] == "value_error":
        return str(error["ctx"]["error"]).removesuffix(".") + "."
    if error["type"] == "too_short":
        return "is empty. Add at least one entry."
    hint = _TYPE_ERROR_HINTS.get(error["type"]) or error["msg"].replace("Input should", "must")
    value = "an empty value" if error["input"] is None else repr(error["input"])[:80]
    return f"{value} does not fit: it {hint.replace('String should', 'must')}."


def _remove_entry(data: Any, key: KeyPath) -> list[KeyPath]:
    """Remove the named entry or the setting around `key`. Return its key and its items'."""
    block = next((block for block in _NAMED_BLOCKS if key[: len(block)] == block), None)
    entry = key[: len(block) + 1] if block else key[:2]
    for part in entry[:-1]:
        data = data.get(part, {})
    removed = data.pop(entry[-1], None) if entry else None
    items = (removed.get("columns") or ()) if isinstance(removed, dict) else ()
    items = items if block == ("question_sets",) else ()
    items = [items] if isinstance(items, str) else items
    return [entry, *(("variables", str(name)) for name in items)]
