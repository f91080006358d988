"""A rule's params: the settings that its job may read, which are also its rerun triggers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from stagewise.bundle import SCRIPTS
from stagewise.config.schema import Study
from stagewise.result_files import map_outcome_prefixes
from stagewise.runtime.context import RunContext
from stagewise.runtime.fingerprints import compute_code_digest, compute_path_digest

type KeyPath = tuple[str, ...]


def build_job_params(
    context: RunContext,
    rule: str,
    settings: Sequence[str] = (),
    untracked_settings: Sequence[str] = (),
    **values: object,
) -> dict[str, Callable[[Any], object]]:
    """Return the params of `rule`, as functions of its wildcards.

    `settings` are dotted keys of the study file. `*` matches any key, `{wave}` the job's wave, and
    a leading `!` excludes. The job may also read `untracked_settings`, which must affect no
    output, since a change to them reruns nothing. `values` are constants or functions of the
    wildcards, and become `Job.params`. A job with the wildcard `outcome` sees the study of that
    outcome alone, and may always read its name.

    Snakemake compares `triggers` between runs. It ignores `context`, which is an object.
    """

    def select_study(keys: Sequence[str], wildcards: Any) -> Study:
        study, names = context.study, dict(wildcards.items())
        if "outcome" in names:
            study = study.select_outcome(map_outcome_prefixes(study.outcomes)[names["outcome"]])
            keys = [*keys, "outcomes"]
        return select_settings(study, keys, names)

    def build_triggers(wildcards: Any) -> dict[str, Any]:
        resolved = {name: v(wildcards) if callable(v) else v for name, v in values.items()}
        study = select_study(settings, wildcards)
        file_digests: dict[str, str] = {}
        return {
            "values": _convert_to_json(resolved, file_digests),
            "study": _convert_to_json(study, file_digests),
            "files": file_digests,
            "code": compute_code_digest(SCRIPTS / f"{rule}.py"),
        }

    def build_context(wildcards: Any) -> RunContext:
        return replace(context, study=select_study([*settings, *untracked_settings], wildcards))

    return {"triggers": build_triggers, "context": build_context}


def select_settings[Model: BaseModel](
    study: Model, keys: Sequence[str], wildcards: Mapping[str, str]
) -> Model:
    """Return a copy of `study` in which reading anything but `keys` raises `AttributeError`.

    A mapping, such as that of the waves, keeps the names of all its entries.
    """
    included: list[KeyPath] = []
    excluded: list[KeyPath] = []
    for key in keys:
        path = tuple(part.format_map(wildcards) for part in key.removeprefix("!").split("."))
        (excluded if key.startswith("!") else included).append(path)
    selection: Model = _select_paths(study, included, excluded)
    return selection


def _select_paths(value: Any, included: list[KeyPath], excluded: list[KeyPath]) -> Any:
    if () in included and not excluded:
        return value
    is_mapping = isinstance(value, dict)
    children = {}
    for key, child in (value if is_mapping else vars(value)).items():
        child_included, child_excluded = (
            [path[1:] for path in paths if path[:1] in [(), (key,), ("*",)]]
            for paths in (included, excluded)
        )
        if is_mapping or (child_included and () not in child_excluded):
            children[key] = _select_paths(child, child_included, child_excluded)
    if is_mapping:
        return children
    section = value.model_copy()
    section.__dict__ = children
    return section


def _convert_to_json(value: object, file_digests: dict[str, str]) -> Any:
    """Return `value` in JSON's types, and add the digest of each path in it to `file_digests`."""
    match value:
        case BaseModel():
            return _convert_to_json(vars(value), file_digests)
        case Mapping():
            return {
                str(key): _convert_to_json(item, file_digests)
                for key, item in value.items()
                # A section without selected settings, such as another wave, triggers nothing.
                if not isinstance(item, BaseModel) or vars(item)
            }
        case list() | tuple():
            return [_convert_to_json(item, file_digests) for item in value]
        case Path() if value.exists():
            file_digests[str(value)] = compute_path_digest(value)
    return to_jsonable_python(value)
