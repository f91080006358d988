"""Restriction of a study to its valid entries, so that their data can still be checked."""

import contextlib
from collections.abc import Collection

from stagewise.config.formula import Formula
from stagewise.config.schema import Study


def drop_invalid_entries(study: Study) -> Study:
    """Return `study` without the inconsistent entries that would prevent reading its data."""
    questions = [name for name, spec in study.variables.items() if not spec.indicator]
    # To check the columns, any question can replace invalid outcomes.
    outcomes = tuple(name for name in study.outcomes if name in questions) or tuple(questions[:1])
    waves = {
        name: wave
        for name, wave in study.survey.waves.items()
        if wave.file and wave.file.is_file() and not set(outcomes) <= set(wave.not_asked)
    }
    baseline = study.baseline if study.baseline in waves else None
    geography = study.geography
    tables = [name for name, file in study.indicator_files.items() if file.is_file()]
    variables = study.variables
    lacks_crosswalks = geography.crosswalks and not geography.crosswalks.exists()
    if lacks_crosswalks or not all(wave.has_regions for wave in waves.values()):
        variables = {name: variables[name] for name in questions}
    boundaries = [] if geography.boundaries == "gisco" else geography.boundaries
    geography_changes = {
        "crosswalks": None if lacks_crosswalks else geography.crosswalks,
        "boundaries": boundaries if all(file.is_file() for file in boundaries) else (),
    }
    changes = {
        "outcomes": outcomes or study.outcomes,
        "variables": variables,
        "survey": study.survey.model_copy(update={"waves": waves, "baseline": baseline}),
        "geography": geography.model_copy(update=geography_changes),
    }
    return restrict_to_tables(study.model_copy(update=changes), tables)


def restrict_to_tables(study: Study, tables: Collection[str]) -> Study:
    """Return `study` with only the indicators, and their variables, computable from `tables`."""
    operands = {}
    for name, spec in study.indicators.items():
        if spec.formula:
            with contextlib.suppress(ValueError):
                operands[name] = set(Formula(spec.formula).names)
    usable: set[str | None] = {None, *tables}
    for _ in operands:
        usable |= {name for name, names in operands.items() if names <= usable}
    unset = [key for key in ("population", "area") if getattr(study.geography, key) not in usable]
    changes = {
        "indicators": {name: spec for name, spec in study.indicators.items() if name in usable},
        "variables": {name: v for name, v in study.variables.items() if v.indicator in usable},
        "geography": study.geography.model_copy(update=dict.fromkeys(unset)),
    }
    return study.model_copy(update=changes)
