"""Formatting of names and values in error messages."""

import difflib
import json
import re
from collections import Counter
from collections.abc import Iterable


def find_closest_match(word: str, known: Iterable[str]) -> str | None:
    """Return the item of `known` that `word` most likely misspells, or None."""
    by_casefold = {name.casefold(): name for name in known}
    # Any two short codes are similar, such as GB and GR.
    cutoff = 0.5 if len(word) > 3 else 0.7
    matches = difflib.get_close_matches(word.casefold(), by_casefold, n=1, cutoff=cutoff)
    return by_casefold[matches[0]] if matches else None


def list_duplicates(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def format_list(values: Iterable[object], limit: int = 12) -> str:
    """Join the first `limit` of `values` with commas, and append the count of the others."""
    names = [str(value) for value in values]
    remainder = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + remainder


def format_suggestion(word: str, known: Iterable[str], noun: str) -> str:
    """Return the sentences that offer the closest match of an unknown `word`, and all `known`."""
    names = list(known)
    match = find_closest_match(word, names)
    choices = f"The {noun} are: {format_list(names)}." if names else f"There are no {noun}."
    return f"Did you mean '{match}'? {choices}" if match else choices


def format_yaml(text: str) -> str:
    """Return `text` as a YAML scalar, quoted only where a study file needs it."""
    is_plain = re.fullmatch(r"(-|\.*/)?\w([\w .+/()'-]*[\w.+)])?", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
