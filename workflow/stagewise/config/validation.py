"""Validation of the constraints that span several keys of a study file."""

import graphlib
import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from stagewise.config.document import KeyedError, KeyPath
from stagewise.config.formula import Formula
from stagewise.config.operands import find_operand_variables, list_column_operands
from stagewise.config.question_sets import TICK_BOX_LEVELS
from stagewise.config.schema import Scenario, Study
from stagewise.config.variables import VariableSpec
from stagewise.config.weighting import check_raking
from stagewise.errors import ErrorCollector
from stagewise.limits import MAX_VARIABLES
from stagewise.messages import find_closest_match, format_list, format_suggestion, list_duplicates
from stagewise.missing_levels import get_missing_level
from stagewise.schemas.values import AreaKind

_FILE_NAME = re.compile(r"\w([\w .+()-]{0,78}[\w+)])?")
_FILE_NAME_HINT = "Use letters, digits, spaces and - _ . +"


def find_inconsistencies(study: Study, removed_keys: Collection[KeyPath]) -> list[KeyedError]:
    """Return every error that is detectable without reading the data.

    References to `removed_keys`, the entries that failed the schema, are not reported.
    """
    declared = {
        name: levels for name, spec in study.variables.items() if (levels := spec.declared_levels)
    }
    return [
        *_check_references(study, removed_keys),
        *_check_outcomes(study),
        *_check_variables(study),
        *_check_waves(study),
        *check_raking(study, removed_keys),
        *_check_filters(study),
        *_check_formulas(study, removed_keys),
        *_check_derived_variables(study),
        *_check_model(study),
        *_check_split(study, removed_keys),
        *_check_scenarios(study),
        *check_level_references(study, declared),
        *_check_files(study),
        *_check_catalogue(study.report.language),
    ]


def check_level_references(
    study: Study, levels: Mapping[str, Sequence[str]]
) -> Iterator[KeyedError]:
    """Yield an error per level that the study file names and `levels` lacks."""
    references: list[tuple[KeyPath, str, Iterable[str]]] = []
    if study.report.level is not None:
        references.append((("report", "level"), study.outcome, [study.report.level]))
    for name, spec in study.variables.items():
        references.append((("variables", name, "favourable"), name, spec.favourable))
    for name, wave in study.survey.waves.items():
        key: KeyPath = ("survey", "waves", name, "levels")
        references += [((*key, variable), variable, used) for variable, used in wave.levels.items()]
    for name, scenario in study.scenarios.items():
        references += [
            (("scenarios", name, kind, variable), variable, [used] if type(used) is str else used)
            for kind, entries in scenario.model_dump(by_alias=True, exclude={"improve"}).items()
            for variable, used in entries.items()
        ]
    for key, variable, used in references:
        if variable not in levels:
            continue
        missing_level = get_missing_level(bool(study.variables[variable].indicator))
        is_evidence = key[0] == "scenarios" and key[2] in ("given", "likelihood")
        allows_missing = is_evidence and variable not in study.outcomes
        for level in used:
            if level not in levels[variable] and not (allows_missing and level == missing_level):
                hint = format_suggestion(level, levels[variable], "levels")
                yield key, f"'{level}' is not a level of {variable}. {hint}"


def list_intervention_errors(scenario: Scenario, outcomes: Collection[str]) -> Iterator[str]:
    """Yield what is wrong with the `improve` and `set` of `scenario`, to follow its name."""
    changed = scenario.changed_variables
    if changed and (scenario.given or scenario.shares or scenario.likelihood):
        yield (
            "both changes answers, with `improve` or `set`, and selects or reweights respondents. "
            "Ask those two questions separately."
        )
    for outcome in [name for name in changed if name in outcomes]:
        yield f"changes the outcome, {outcome}. Change a predictor."
    for variable in list_duplicates(changed):
        yield f"changes {variable} twice. Keep one."


def _check_names(
    study: Study,
    block: str,
    references: Mapping[KeyPath, Iterable[str | None]],
    removed_keys: Collection[KeyPath],
) -> Iterator[KeyedError]:
    """Yield an error for each name in `references` that the top-level `block` does not define."""
    known = getattr(study, block)
    for key, names in references.items():
        for name in names:
            if name is not None and name not in known and (block, name) not in removed_keys:
                hint = format_suggestion(name, known, block)
                yield key, f"'{name}' is not listed under `{block}`. {hint}"


def _check_references(study: Study, removed_keys: Collection[KeyPath]) -> Iterator[KeyedError]:
    variables: dict[KeyPath, Iterable[str]] = {
        ("outcome",): study.outcomes,
        ("report", "breakdowns"): study.report.breakdowns,
        ("model", "order"): study.model.order or (),
        ("model", "required"): [name for edge in study.model.required for name in edge],
        ("model", "forbidden"): [name for edge in study.model.forbidden for name in edge],
    }
    operands = {o for name in study.variables for o in list_column_operands(study.variables, name)}
    sets = {
        *study.question_sets,
        *(str(k[-1]) for k in removed_keys if k[:1] == ("question_sets",)),
    }
    other_names = {"not_asked": sets, "columns": operands}
    other_names |= dict.fromkeys(["recode", "missing"], sets | operands)
    for name, wave in study.survey.waves.items():
        for part in ("columns", "recode", "missing", "levels", "not_asked"):
            names = [n for n in getattr(wave, part) if n not in other_names.get(part, ())]
            variables["survey", "waves", name, part] = names
    for name, scenario in study.scenarios.items():
        for part, names in scenario.list_variables().items():
            variables["scenarios", name, part] = names
    yield from _check_names(study, "variables", variables, removed_keys)

    indicators: dict[KeyPath, Iterable[str | None]] = {
        ("geography", "population"): [study.geography.population],
        ("geography", "area"): [study.geography.area],
        **{("variables", name, "indicator"): [v.indicator] for name, v in study.variables.items()},
    }
    yield from _check_names(study, "indicators", indicators, removed_keys)

    waves = study.survey.waves
    if study.baseline not in waves and ("survey", "waves", study.baseline) not in removed_keys:
        hint = format_suggestion(study.baseline, waves, "waves")
        yield ("survey", "baseline"), f"'{study.baseline}' is not a wave. {hint}"


def _check_outcomes(study: Study) -> Iterator[KeyedError]:
    for name in list_duplicates(name.casefold() for name in study.outcomes):
        yield ("outcome",), f"lists '{name}' twice. Keep one."
    for name in study.outcomes:
        if name in study.variables and study.variables[name].indicator:
            yield ("outcome",), f"'{name}' is an indicator. Choose a question of the survey."
        if name != study.outcome and not _FILE_NAME.fullmatch(name):
            yield ("outcome",), f"'{name}' is also a directory's name. {_FILE_NAME_HINT}"
        if len(study.outcomes) > 1 and not study.select_outcome(name).survey.waves:
            yield ("outcome",), f"'{name}' is `not_asked` in every wave. Remove it."


def _check_variables(study: Study) -> Iterator[KeyedError]:
    if (count := len(study.predictors) + 1) > MAX_VARIABLES:
        message = f"lists {count}, and the limit is {MAX_VARIABLES}."
        yield ("variables",), f"{message} Remove some, or give them `predictor: false`."
    for name in list_duplicates(study.report.breakdowns):
        yield ("report", "breakdowns"), f"lists '{name}' twice. Keep one."
    for name, spec in study.variables.items():
        if not name.strip():
            yield ("variables",), "has a variable with an empty name. Name it."
        if spec.scale and (level := _find_misplaced_level(spec)):
            message = f"the level '{level}' is out of order on the scale {list(spec.scale)}."
            yield ("variables", name), f"{message} List the levels from the worst to the best."
        if spec.declared_levels and set(spec.declared_levels) <= set(spec.favourable):
            yield ("variables", name, "favourable"), "lists every level. Keep only the good ones."
        if spec.indicator and (spec.recode or spec.missing or spec.levels or spec.scale):
            message = "an indicator has no `levels`, `scale`, `recode` or `missing`."
            yield ("variables", name), f"{message} Use `cuts`, `quantiles` or `clusters`."
        if spec.levels != TICK_BOX_LEVELS:
            lists = [*(spec.levels or {}).items(), ("`missing`", spec.missing)]
            yield from _check_duplicate_values(("variables", name), lists)
    for name, question_set in study.question_sets.items():
        lists = [*question_set.choices.items(), ("`ticked`", question_set.ticked)]
        lists.append(("`missing`", question_set.missing))
        yield from _check_duplicate_values(("question_sets", name), lists)


def _find_misplaced_level(spec: VariableSpec) -> str | None:
    """Return the first level that holds a worse point of the scale than an earlier level does."""
    point_indices, best_index = {str(point): i for i, point in enumerate(spec.points)}, -1
    for level, raw_values in (spec.levels or {}).items():
        indices = [point_indices[raw] for raw in raw_values if raw in point_indices]
        if min(indices, default=best_index) < best_index:
            return level
        best_index = max(indices, default=best_index)
    return None


def _check_duplicate_values(
    key: KeyPath, lists: Iterable[tuple[str, Sequence[str]]]
) -> Iterator[KeyedError]:
    """Yield an error at `key` for each raw value that occurs in two of the named `lists`."""
    list_names: dict[str | float, str] = {}
    for list_name, raw_values in lists:
        for raw in raw_values:
            code = float(raw) if re.fullmatch(r"-?\d+(\.\d+)?", raw) else raw.strip()
            if list_names.setdefault(code, list_name) != list_name:
                yield key, f"'{raw}' is under both {list_names[code]} and {list_name}. Keep one."


def _check_waves(study: Study) -> Iterator[KeyedError]:
    needs_regions = any(spec.indicator for spec in study.variables.values())
    folded = [name.casefold() for name in study.survey.waves]
    for name, wave in study.survey.waves.items():
        key = ("survey", "waves", name)
        if not _FILE_NAME.fullmatch(name):
            yield key, f"a wave's name is also a file name. {_FILE_NAME_HINT}"
        if folded.count(name.casefold()) > 1:
            yield key, "differs from another wave's name only by case. Rename one."
        if needs_regions and not wave.has_regions:
            yield key, "has no regions to join indicators to. Name the column in `survey.region`."
        if set(study.outcomes) <= set(wave.not_asked):
            article = "every" if study.outcomes[1:] else "the"
            yield (*key, "not_asked"), f"holds {article} outcome. Remove the wave instead."
        for variable, levels in wave.levels.items():
            yield from _check_duplicate_values((*key, "levels", variable), levels.items())
            spec = study.variables.get(variable)
            if spec and spec.scale:
                yield (*key, "levels", variable), "the variable has a `scale`. Use `recode`."
            elif spec and spec.levels == TICK_BOX_LEVELS:
                yield (*key, "levels", variable), "the variable is a tick box. Use `recode`."
            elif spec and not spec.levels:
                yield (*key, "levels", variable), "the variable has no `levels`. Use `recode`."


def _check_filters(study: Study) -> Iterator[KeyedError]:
    for name, wave in study.survey.waves.items():
        for part in ("filter", "exclude"):
            conditions = getattr(wave, part)
            is_inherited = conditions == getattr(study.survey, part)
            key = ("survey", part) if is_inherited else ("survey", "waves", name, part)
            for column in [column for column, entries in conditions.items() if not entries]:
                yield (*key, column), 'is empty. List its values, with "" for an empty cell.'


def _check_formulas(study: Study, removed_keys: Collection[KeyPath]) -> Iterator[KeyedError]:
    operands = {}
    for name, spec in study.indicators.items():
        if spec.formula is not None:
            key = ("indicators", name, "formula")
            try:
                operands[name] = Formula(spec.formula).names
            except ValueError as error:
                yield key, str(error)
            else:
                yield from _check_names(study, "indicators", {key: operands[name]}, removed_keys)
    if cycle := _find_cycle(operands):
        yield ("indicators",), f"the formulas use each other ({cycle}). Break the cycle."
    for role in ("population", "area"):
        indicator = getattr(study.geography, role)
        weight = study.indicators.get(indicator)
        if weight and weight.kind not in ("total", None):
            yield ("geography", role), f"'{indicator}' is {weight.kind}. Name a `total`."


def _check_derived_variables(study: Study) -> Iterator[KeyedError]:
    derived = [name for name, spec in study.variables.items() if spec.formula]
    for name, spec in study.variables.items():
        key, formula = ("variables", name, "formula"), spec.parse_formula()
        for operand in formula.names if formula else ():
            if operand in study.variables and study.variables[operand].indicator:
                yield key, f"'{operand}' is an indicator. Use it in a formula under `indicators`."
            sources = find_operand_variables(study.variables, name, operand)
            if set(sources) & set(derived[derived.index(name) :]):
                yield key, f"uses '{operand}', which has a formula too. List that one first."
            for wave_name, wave in study.survey.waves.items():
                is_computed = name not in wave.not_asked and name not in wave.columns
                if is_computed and sources and set(sources) <= set(wave.not_asked):
                    message = f"holds '{sources[0]}', which the formula of {name} uses."
                    yield ("survey", "waves", wave_name, "not_asked"), f"{message} Add {name} too."


def _find_cycle(predecessors: Mapping[str, Iterable[str]]) -> str | None:
    try:
        graphlib.TopologicalSorter(predecessors).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(error.args[1])
    return None


def _check_model(study: Study) -> Iterator[KeyedError]:
    model = study.model
    order = list(model.order or ())
    if order:
        omitted = [name for name in study.predictors if name not in order]
        if omitted:
            yield ("model", "order"), f"lacks {format_list(omitted)}. List every variable."
        if len(set(order)) < len(order):
            yield ("model", "order"), "lists a variable twice. Remove one."
        for name, successor in itertools.pairwise(order):
            if name in study.outcomes and successor not in study.outcomes:
                yield ("model", "order"), f"the outcome, {name}, must come last. Move it."
    tabulated = study.variables.keys() - {*study.predictors, *study.outcomes}
    parents: dict[str, list[str]] = {}
    for parent, child in model.required:
        parents.setdefault(child, []).append(parent)
        edge = f"[{parent}, {child}]"
        if (parent, child) in model.forbidden:
            yield ("model", "required"), f"{edge} is also forbidden. Remove one."
        for name in sorted(tabulated & {parent, child}):
            message = f"{edge} names {name}, which has `predictor: false`."
            yield ("model", "required"), f"{message} Remove one."
        is_backward = {parent, child} <= set(order) and order.index(parent) > order.index(child)
        if parent in study.outcomes or is_backward:
            yield ("model", "required"), f"{edge} contradicts the order. Reverse it."
    if cycle := _find_cycle(parents):
        yield ("model", "required"), f"the edges form a cycle ({cycle}). Remove one."


def _check_split(study: Study, removed_keys: Collection[KeyPath]) -> Iterator[KeyedError]:
    key, name = ("report", "split_by"), study.report.split_by
    if name is None or not study.survey.waves or ("variables", name) in removed_keys:
        return
    latest = study.survey.waves[study.latest]
    if name in study.outcomes:
        yield key, f"'{name}' is an outcome. Name a variable that describes the respondents."
    elif name in latest.not_asked:
        yield key, f"'{name}' is `not_asked` in the latest wave, {study.latest}. Name another."
    elif name in study.variables:
        return
    elif name != AreaKind.COUNTRY:
        hint = format_suggestion(name, [AreaKind.COUNTRY, *study.variables], "choices")
        yield key, f"'{name}' is neither `country` nor listed under `variables`. {hint}"
    elif not latest.has_regions:
        message = f"wave {study.latest} has no countries."
        yield key, f"{message} Name a column in `survey.country` or `survey.region`."


def _check_scenarios(study: Study) -> Iterator[KeyedError]:
    for name, scenario in study.scenarios.items():
        variables = [*scenario.given, *scenario.shares, *scenario.likelihood]
        for message in list_intervention_errors(scenario, study.outcomes):
            yield ("scenarios", name), message
        outside_model = sorted(scenario.variables & study.variables.keys() - {*study.predictors})
        if outside_model and not any(outside_model == [outcome] for outcome in study.outcomes):
            message = f"names {format_list(outside_model)}, which no one model has."
            yield ("scenarios", name), f"{message} Use predictors, and one outcome at most."
        if not (variables or scenario.changed_variables):
            keys = "`given`, `shares`, `likelihood`, `improve` or `set`"
            yield ("scenarios", name), f"is empty. Add {keys}."
        for variable in list_duplicates(variables):
            yield ("scenarios", name), f"has two kinds of evidence on {variable}. Keep one."
        for variable, shares in scenario.shares.items():
            total = sum(shares.values())
            # The tolerance accepts thirds written as 0.33.
            if not math.isclose(total, 1, abs_tol=0.0101):
                key = ("scenarios", name, "shares", variable)
                yield key, f"the shares sum to {total:g}. Make them sum to 1."


def _check_files(study: Study) -> Iterator[KeyedError]:
    paths: list[tuple[KeyPath, Path | None]] = [
        *((("survey", "waves", name, "file"), w.file) for name, w in study.survey.waves.items()),
        *((("indicators", name, "file"), file) for name, file in study.indicator_files.items()),
        (("geography", "crosswalks"), study.geography.crosswalks),
        (("report", "logo"), study.report.logo),
        (("report", "templates"), study.report.templates),
        (("report", "slides_template"), study.report.slides_template),
    ]
    if isinstance(study.report.language, Path):
        paths.append((("report", "language"), study.report.language))
    if study.geography.boundaries != "gisco":
        paths += [(("geography", "boundaries"), path) for path in study.geography.boundaries]
    for key, path in paths:
        if path and not path.exists():
            match = find_closest_match(path.name, (entry.name for entry in path.parent.glob("*")))
            hint = f"Did you mean '{match}'?" if match else "Paths are relative to the study file."
            yield key, f"{path} does not exist. {hint}"
        elif path and path.is_dir() and key[-1] not in ("crosswalks", "templates"):
            yield key, f"{path} is a directory. Name a file."


def _check_catalogue(language: str | Path) -> Iterator[KeyedError]:
    if isinstance(language, Path) and language.is_file():
        # Imported lazily, because the rule files import this module on every run.
        from stagewise.catalogues import read_catalogue

        with (errors := ErrorCollector()):
            read_catalogue(language)
        yield from ((("report", "language"), message) for message in errors)
