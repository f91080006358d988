"""Validation of the study file's level names against levels that depend on the data."""

from stagewise.config.schema import Scenario, Study
from stagewise.config.validation import check_level_references
from stagewise.preprocessing.wave import Wave


def find_unknown_levels(study: Study, wave: Wave) -> list[str]:
    """Return a message per level that `study` names, or would improve to, and `wave` lacks.

    Variables that have exactly their declared levels were checked when `study` was loaded.
    """
    levels = {
        name: variable.levels
        for name, variable in wave.variables.items()
        if variable.levels != study.variables[name].declared_levels
    }
    errors = list(check_level_references(study, levels))
    for name, scenario in study.scenarios.items():
        errors += [
            (("scenarios", name, "improve"), message)
            for message in find_unordered_items(scenario, wave)
        ]
    return [f"{'.'.join(map(str, key))}: {message}" for key, message in errors]


def find_unordered_items(scenario: Scenario, wave: Wave) -> list[str]:
    """Return a message per variable that `scenario` improves, and that has no next level."""
    return [
        f"the levels of {name} have no order. List them worst first with `rating: true`, or use "
        "`set`."
        for name in scenario.improve
        if name in wave.variables and not wave.variables[name].ordered
    ]
