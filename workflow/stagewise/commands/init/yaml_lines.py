"""Formatting of a draft's YAML: flow collections, comments and questions."""

import math
import re
import textwrap
from collections.abc import Iterable

from stagewise.messages import format_yaml
from stagewise.readers.spelling import normalize_whitespace

LINE_WIDTH = 100
_MAX_UNWRAPPED_LENGTH = 150
QUESTION_MARKER = "CHECK:"


def format_sequence(values: Iterable[object]) -> str:
    return f"[{', '.join(format_yaml(str(value)) for value in values)}]"


def format_comment(text: str) -> list[str]:
    return textwrap.wrap(
        normalize_whitespace(text),
        LINE_WIDTH - 4,
        initial_indent="# ",
        subsequent_indent="# ",
        break_on_hyphens=False,
    )


def annotate_line(line: str, note: str = "", question: str = "") -> str:
    """Append `question` to `line` as a marked comment, or else `note` as a plain one."""
    comment = f"{QUESTION_MARKER} {question}" if question else note
    return f"{line}  # {normalize_whitespace(comment)}" if comment else line


def format_collection(
    key: str, entries: Iterable[str], brackets: str = "{}", width: float = LINE_WIDTH
) -> list[str]:
    """Return the lines of `key` and its formatted `entries` in flow style, wrapped at `width`."""
    lines, entries = [f"{key}: {brackets[0]}"], list(entries)
    # A slightly long line is easier to edit than two.
    if len(", ".join(entries)) <= _MAX_UNWRAPPED_LENGTH:
        width = math.inf
    for index, entry in enumerate(entries):
        if index and len(lines[-1]) + len(entry) > width - 6:
            lines[-1:] = [lines[-1].rstrip(), "  "]
        lines[-1] += f"{entry}, "
    return [*lines[:-1], lines[-1].removesuffix(", ") + brackets[1]]


def indent_lines(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def list_questions(draft: str) -> list[tuple[int, str]]:
    """Return the line number and the text of each question in `draft`."""
    matches = (re.search(f"# {QUESTION_MARKER} (.+)", line) for line in draft.split("\n"))
    return [(number, match[1]) for number, match in enumerate(matches, start=1) if match]
