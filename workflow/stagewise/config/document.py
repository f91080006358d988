"""YAML parsing that keeps every scalar as text and records the line number of every key."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from stagewise.errors import InputError
from stagewise.limits import MAX_STUDY_VALUES

_MAX_DEPTH = 20

# The keys and list indices from the root to a value, and an error message about such a value.
type KeyPath = tuple[str | int, ...]
type KeyedError = tuple[KeyPath, str]


@dataclass
class StudyDocument:
    """A parsed study file. Scalars stay strings, so that `01` and `1.10` keep their spelling."""

    path: Path
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    errors: list[KeyedError] = field(default_factory=list)

    def format_error(self, key: KeyPath, message: str) -> str:
        """Prefix `message` with the file, the line of `key` or its closest ancestor, and `key`."""
        prefixes = (key[:length] for length in range(len(key), 0, -1))
        line = next((f", line {self.lines[part]}" for part in prefixes if part in self.lines), "")
        dotted_key = ".".join(part for part in key if isinstance(part, str))
        return f"{self.path}{line}: {dotted_key + ': ' if dotted_key else ''}{message}"

    def convert_node(self, node: Node, key: KeyPath) -> Any:
        """Convert `node`, located at `key`, to dicts, lists, strings and None."""
        self.lines.setdefault(key, node.start_mark.line + 1)
        if len(self.lines) > MAX_STUDY_VALUES or len(key) > _MAX_DEPTH:
            raise InputError(
                f"{self.path} holds more than the limit of {MAX_STUDY_VALUES:,} values, or an "
                "anchor that refers to itself. Check its anchors."
            )
        if isinstance(node, ScalarNode):
            is_null = node.tag == "tag:yaml.org,2002:null" and key and isinstance(key[-1], str)
            return None if is_null else node.value
        if isinstance(node, MappingNode):
            return self._convert_mapping(node, key)
        return [self.convert_node(item, (*key, index)) for index, item in enumerate(node.value)]

    def _convert_mapping(self, node: MappingNode, key: KeyPath) -> dict[str, Any]:
        """Convert a mapping. Its explicit keys override those of a `<<` merge key."""
        merged: dict[str, Any] = {}
        explicit: dict[str, Any] = {}
        for name_node, value in node.value:
            name = name_node.value
            if not isinstance(name, str):
                self.errors.append((key, "a key must be one value, not a list. Split it."))
                continue
            self.lines[(*key, name)] = name_node.start_mark.line + 1
            converted = self.convert_node(value, (*key, name))
            blocks = converted if isinstance(converted, list) else [converted]
            if name == "<<" and all(isinstance(block, dict) for block in blocks):
                for block in reversed(blocks):
                    merged |= block
            elif name in explicit:
                self.errors.append(((*key, name), "is given twice. Remove or rename one."))
            else:
                explicit[name] = converted
        return merged | explicit


def read_document(path: Path) -> StudyDocument:
    if not path.is_file():
        raise InputError(f"There is no study file {path}. Check the path.")
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
        root = YAML(typ="safe", pure=True).compose(text)
    except UnicodeError:
        raise InputError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    except (YAMLError, RecursionError) as error:
        raise InputError(_format_syntax_error(path, text, error)) from None
    if not isinstance(root, MappingNode):
        raise InputError(
            f"{path} is not a study file: it needs the keys outcome, survey and variables. "
            "`stagewise init` drafts one."
        )
    document = StudyDocument(path)
    document.data = document.convert_node(root, ())
    return document


def _format_syntax_error(path: Path, text: str, error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"{path} is not YAML text. Save it as plain text."
    lines = text.splitlines()
    line = lines[min(mark.line, len(lines) - 1)]
    hint = (
        "Indent with spaces, not tabs."
        if re.match(r" *\t", line)
        else "Check the indentation and brackets up to here, and quote text that has a colon."
    )
    reason = getattr(error, "problem", "not valid YAML")
    return f"{path}, line {mark.line + 1}: {reason}, in `{line.strip()[:80]}`. {hint}"
