"""A list of names in one cell of a result table."""

import csv
from collections.abc import Iterable


def join_names(names: Iterable[str]) -> str:
    """Separate `names` by `; `. A name that contains a separator is quoted as in CSV."""
    return "; ".join(map(_quote_name, names))


def split_names(cell: str) -> list[str]:
    """Invert `join_names`."""
    return next(csv.reader([cell], delimiter=";", skipinitialspace=True))


def _quote_name(name: str) -> str:
    needs_quotes = name.startswith((" ", '"')) or any(mark in name for mark in ";\r\n")
    return '"{}"'.format(name.replace('"', '""')) if needs_quotes else name
