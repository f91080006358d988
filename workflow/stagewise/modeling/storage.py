"""Model serialization: versioned JSON, and export to BIF for Bayesian network software.

The formats are described in docs/python.md, "Files". This module must not import Numba.
"""

import json
import re
from collections.abc import Iterable
from itertools import product
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from anyascii import anyascii

from stagewise.errors import InputError
from stagewise.trees.model.staged_tree import Model, Node

FORMAT = "stagewise-model"
FORMAT_VERSION = 1
# The attribute of `Model` for each key. NaN is stored as null.
_STATISTIC_ATTRIBUTES = {"loglik": "loglik", "size": "effective_size", "max_loglik": "max_loglik"}
_BIF_KEYWORDS = {
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "table",
    "default",
}


def save_model(model: Model, path: str | Path) -> None:
    """Write `model` to `path` as JSON in the current format version."""
    statistics = {key: getattr(model, name) for key, name in _STATISTIC_ATTRIBUTES.items()}
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **{key: None if isnan(value) else value for key, value in statistics.items()},
        "marginalizes_missing": model.marginalizes_missing,
        "variables": [
            {
                "name": name,
                "levels": model.levels[name],
                "parents": node.parents,
                "stages": node.stages.ravel().tolist(),
                "probabilities": node.probabilities.tolist(),
                "sizes": node.stage_sizes.tolist(),
                "unobserved": node.has_unobserved_stage,
                "empty_contexts": node.empty_contexts.tolist(),
            }
            for name, node in model.nodes.items()
        ],
    }
    # Levels that JSON has no type for, such as intervals and dates, are stored as strings.
    text = json.dumps(document, ensure_ascii=False, default=str)
    write_file(path, f"{text}\n".encode())


def write_file(path: str | Path, content: bytes) -> None:
    """Write `content` to `path`, and report a failure as `InputError`."""
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def load_model(path: str | Path) -> Model:
    """Read a model from `save_model`. Raise `InputError` for an invalid file or a newer format."""
    try:
        document = json.loads(Path(path).read_bytes())
        version = document["format_version"]
        if version <= FORMAT_VERSION:
            return _parse_document(document)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"{path} is not a whole Stagewise model ({error!r}).") from error
    raise InputError(
        f"{path} has format version {version}, and this Stagewise reads up to "
        f"{FORMAT_VERSION}. Upgrade Stagewise."
    )


def _parse_document(document: dict[str, Any]) -> Model:
    levels = {entry["name"]: tuple(entry["levels"]) for entry in document["variables"]}
    nodes = {}
    for entry in document["variables"]:
        shape = [len(levels[parent]) for parent in entry["parents"]]
        nodes[entry["name"]] = Node(
            tuple(entry["parents"]),
            np.array(entry["stages"], dtype=np.int64).reshape(shape),
            np.array(entry["probabilities"], dtype=np.float64),
            np.array(entry["sizes"], dtype=np.float64),
            entry["unobserved"],
            np.array(entry.get("empty_contexts", []), dtype=np.int64),
        )
    statistics = {
        name: document[key]
        for key, name in _STATISTIC_ATTRIBUTES.items()
        if document.get(key) is not None
    }
    marginalizes_missing = document.get("marginalizes_missing", False)
    return Model(levels, nodes, **statistics, marginalizes_missing=marginalizes_missing)


def export_bif(model: Model, path: str | Path) -> None:
    """Write the minimal DAG of `model` and its probability tables. The stages are not kept."""
    variable_identifiers = _make_identifiers(model.variables, allow_integers=False)
    names = dict(zip(model.variables, variable_identifiers, strict=True))
    levels = {name: _make_identifiers(model.levels[name], allow_integers=True) for name in names}
    lines = ["network stagewise {", "}"]
    for name, identifiers in levels.items():
        lines += [
            f"variable {names[name]} {{",
            f"  type discrete [ {len(identifiers)} ] {{ {', '.join(identifiers)} }};",
            "}",
        ]
    for name, node in model.nodes.items():
        parents = ", ".join(names[parent] for parent in node.parents)
        lines.append(f"probability ( {names[name]}{' | ' + parents if parents else ''} ) {{")
        contexts = product(*(levels[parent] for parent in node.parents))
        for context, stage in zip(contexts, node.stages.flat, strict=True):
            prefix = f"({', '.join(context)})" if parents else "table"
            numbers = (np.format_float_positional(p, trim="0") for p in node.probabilities[stage])
            lines.append(f"  {prefix} {', '.join(numbers)};")
        lines.append("}")
    write_file(path, "\n".join([*lines, ""]).encode("ascii"))


def _make_identifiers(labels: Iterable[object], allow_integers: bool) -> list[str]:
    """Transliterate `labels` to distinct BIF identifiers. Only a level may be a bare integer."""
    names: list[str] = []
    for label in labels:
        name = re.sub(r"\W", "_", anyascii(str(label)))
        if not (name[:1].isalpha() or (allow_integers and name.isdigit())) or name in _BIF_KEYWORDS:
            name = f"x{name}"
        while name in names:
            name = f"x{name}" if name.isdigit() else f"{name}_"
        names.append(name)
    return names
