"""Splitting of cells that list several choices, such as `Bus;Train` or `1,3`."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from stagewise.arrays import IndexArray
from stagewise.errors import InputError
from stagewise.readers.spelling import casefold_label
from stagewise.readers.table import TextColumn

_SEPARATORS = ";|,\n"
# These also occur within choices, so they are suspected only if they join other cells' texts.
_RARE_SEPARATORS = " /+-."
# Two pieces that always occur together in this many rows are likely one choice.
_MIN_JOINT_COUNT = 5
_CODE = re.compile(r"-?\d+(\.0+)?")


def split_column(
    column: TextColumn, separator: str | None, known: Collection[str]
) -> tuple[TextColumn, IndexArray]:
    """Return a column with a row per mention, and the row of `column` that each comes from.

    A text among `known` is not split, even if it contains `separator`.
    """
    pieces = _split_texts(column.values.tolist(), separator, known)
    mentions = TextColumn.from_texts(column.name, list(itertools.chain.from_iterable(pieces)))
    lengths = np.array(list(map(len, pieces)))
    row_lengths = lengths[column.codes]
    rows = np.repeat(np.arange(len(row_lengths)), row_lengths)
    # The mentions of each value, and of each row, are consecutive.
    shifts = lengths.cumsum()[column.codes] - row_lengths.cumsum()
    codes = mentions.codes[np.arange(len(rows)) + shifts[rows]]
    return replace(column, values=mentions.values, codes=codes, literal_marks=","), rows


def detect_separator(
    column: TextColumn, known: Collection[str], location: str, block: str
) -> str | None:
    """Return the separator in `column`, or None if no cell lists several choices.

    If it is ambiguous, raise an `InputError` that starts with `location` and names the key `block`.
    """
    known_keys = set(map(casefold_label, known))
    texts = [text for text in column.values if text and casefold_label(text) not in known_keys]
    candidates = [mark for mark in _SEPARATORS if any(mark in text for text in texts)]
    if len(candidates) > 1:
        candidates = [m for m in candidates if _is_sufficient(m, texts, known_keys)] or candidates
    is_certain = len(candidates) == 1
    if not candidates:
        cells = known_keys | set(map(casefold_label, texts))
        candidates = [mark for mark in _RARE_SEPARATORS if _has_joined_cells(mark, texts, cells)]
        is_certain = candidates == [" "] and all(map(_CODE.fullmatch, " ".join(texts).split()))
    if not candidates:
        return None
    if not is_certain:
        example = max(texts, key=lambda text: sum(mark in text for mark in candidates))
        raise InputError(
            f"{location}: it is unclear whether {' or '.join(map(repr, candidates))} separates the "
            f"choices, as in {example[:80]!r}. Under {block}, add a line such as "
            f'`separator: "{repr(candidates[0])[1:-1]}"`, or list the `choices`.'
        )
    if candidates == [","] and (choice := _find_split_choice(column, known)):
        raise InputError(
            f"{location}: {choice[:80]!r} may be one choice or two. Under {block}, list the "
            '`choices`, or add `separator: ","` to split at every comma.'
        )
    return candidates[0]


def _split_texts(
    texts: Sequence[str], separator: str | None, known: Collection[str]
) -> list[list[str]]:
    if separator is None:
        return [[text] for text in texts]
    separator = separator.strip() or separator
    compounds = {casefold_label(text) for text in known if separator in text}
    max_length = 1 + max((text.count(separator) for text in compounds), default=0)

    def split_text(text: str) -> list[str]:
        pieces, choices = text.split(separator), []
        while pieces:
            lengths = range(min(max_length, len(pieces)), 1, -1)
            matches = (
                n for n in lengths if casefold_label(separator.join(pieces[:n])) in compounds
            )
            length = next(matches, 1)
            choices.append(separator.join(pieces[:length]))
            del pieces[:length]
        return choices

    return [split_text(text) if compounds else text.split(separator) for text in texts]


def _is_sufficient(separator: str, texts: Sequence[str], known_keys: set[str]) -> bool:
    """Return whether `separator` ends all `texts`, or no other one is left in unknown pieces."""
    if all(text.endswith(separator) for text in texts):
        return True
    pieces = set(itertools.chain.from_iterable(_split_texts(texts, separator, known_keys)))
    unknown = "".join(piece for piece in pieces if casefold_label(piece) not in known_keys)
    return not any(mark in unknown for mark in _SEPARATORS)


def _has_joined_cells(mark: str, texts: Sequence[str], cells: set[str]) -> bool:
    """Return whether one of `texts` consists of several `cells`, or integers, joined by `mark`."""
    return any(
        all(casefold_label(piece) in cells or piece.isdecimal() for piece in text.split(mark))
        for text in texts
        if mark in text and not _CODE.fullmatch(text)
    )


def _find_split_choice(column: TextColumn, known: Collection[str]) -> str | None:
    """Return two adjacent pieces of text that are likely one choice with a comma in it.

    Either other commas have no space after them, or the second piece occurs only after the first.
    """
    known_keys = set(map(casefold_label, known))
    predecessors = defaultdict[str, set[str]](set)
    row_counts = defaultdict[str, int](int)
    has_bare_comma = False
    texts = column.values.tolist()
    for pieces, row_count in zip(_split_texts(texts, ",", known), column.counts, strict=True):
        has_bare_comma |= any(piece[:1].strip() for piece in pieces[1:])
        for previous, piece in itertools.pairwise(["", *pieces]):
            predecessors[piece].add(previous.strip())
            row_counts[piece] += row_count
    for piece, previous_pieces in sorted(predecessors.items()):
        text = piece.strip()
        if piece[:1] != " " or _CODE.fullmatch(text) or casefold_label(text) in known_keys:
            continue
        is_bound = len(previous_pieces) == 1 and row_counts[piece] >= _MIN_JOINT_COUNT
        if text and text not in predecessors and (has_bare_comma or is_bound):
            return f"{min(previous_pieces)},{piece}"
    return None
