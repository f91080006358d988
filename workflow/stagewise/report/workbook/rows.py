"""Select and annotate the rows of a shareable table for its sheet."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from stagewise.disclosure.tables import SUPPRESSED_NOTE
from stagewise.i18n import _
from stagewise.name_lists import join_names, split_names
from stagewise.report.areas import find_subdivided_countries
from stagewise.report.data import StudyData
from stagewise.report.findings import RuleCondition
from stagewise.report.formatting import (
    capitalize_first,
    format_country_name,
    format_labelled,
    get_sort_key,
    join_words,
    translate_country_name,
)
from stagewise.report.graphs.aldag import EDGE_STYLES
from stagewise.report.labels import name_measure
from stagewise.report.learners import REFERENCE_NAMES
from stagewise.report.levels import translate_level
from stagewise.report.provenance import describe_step
from stagewise.report.sections.scenarios import translate_note
from stagewise.report.tables import to_records
from stagewise.report.workbook.cells import map_unique
from stagewise.report.workbook.headings import NOT_A_FINDING
from stagewise.report.workbook.ordering import rank_answers, sort_rows
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind, Measure

_LATEST_WAVE_TABLES = ("explorer", "dissimilarity")


def select_rows(overview: StudyData, name: str) -> pd.DataFrame:
    """Return the rows of table `name`, with the latest wave and the headline answer first."""
    table = overview.tables.frames[name]
    if name in _LATEST_WAVE_TABLES:
        table = pd.concat(data.tables.get_latest(name) for data in overview.outcomes)
    table = table.reset_index(drop=True)
    if name in _PREPARERS and len(table):
        table = _PREPARERS[name](overview, table)
    return sort_rows(overview, table)


def name_measures(overview: StudyData, table: pd.DataFrame) -> list[str]:
    """Name the `measure` of each row. In a table about an outcome, it is the outcome's."""
    measures = overview.tables.frames["measures"][["variable", "measure", "level", "answers"]]
    by_measure = {(row["variable"], row["measure"]): row for row in to_records(measures)}

    def name_row(key: tuple[str, str, str]) -> str:
        variable, measure, level = key
        if not measure:
            return ""
        row: Row = {"variable": variable, "measure": measure, "level": level, "answers": level}
        if measure != Measure.LEVEL:
            row = by_measure[variable, measure]
        return capitalize_first(name_measure(overview.study, row))

    variables = table["outcome" if "outcome" in table else "variable"]
    levels = table["outcome_level" if "outcome_level" in table else "level"]
    return map_unique(name_row, zip(variables, table["measure"], levels, strict=True))


def translate_contexts(contexts: pd.Series[str]) -> list[str]:
    """Translate the levels in the column `context` of `dissimilarity`."""
    return map_unique(lambda text: ", ".join(map(translate_level, text.split(", "))), contexts)


def _name_regions(table: pd.DataFrame) -> pd.Series[str]:
    """Return the column `name`, translated where a region's `code` is that of a country."""
    codes = table["code"].unique()
    subdivided = find_subdivided_countries(codes)
    names = {code: format_country_name(code) for code in codes if len(code) == 2}
    for code in subdivided.intersection(names):
        names[code] = _("{country}, region not known", country=names[code])
    return table["code"].replace(names).where(table["code"].isin(names), table["name"])


def _prepare_mentions(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    study, sets = overview.study, overview.study.question_sets
    choices = [
        study.get_label(choice) if choice in sets[name].columns else choice
        for name, choice in zip(table["question_set"], table["choice"], strict=True)
    ]
    labels = [sets[name].label or study.get_label(name) for name in table["question_set"]]
    table = table.assign(question_set=labels, choice=choices)
    return table.sort_values(["question_set", "estimate"], ascending=[True, False])


def _prepare_drivers(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["outcome_level", "rank"], kind="stable")


def _prepare_ratings(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Keep one row per item, since its figures are the same at every level of the outcome."""
    table = table.iloc[np.flatnonzero(rank_answers(overview, table) == 0)]
    return table.sort_values("importance", ascending=False, kind="stable")


def _prepare_segments(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    keys = ["wave", "outcome", "segment", "rule"]
    rules: dict[tuple[object, ...], dict[str, list[str]]] = {}
    for row in to_records(overview.tables.frames["segment_rules"]):
        rule = rules.setdefault(tuple(row[key] for key in keys), {})
        rule.setdefault(row["variable"], []).append(row["level"])

    def describe_rule(key: tuple[object, ...]) -> str:
        return "; ".join(
            str(RuleCondition(overview.get_label(variable), join_words(levels, "or")))
            for variable, levels in rules.get(key, {}).items()
        )

    conditions = map_unique(describe_rule, table[keys].itertuples(index=False, name=None))
    return table.assign(conditions=conditions, rule=table["rule"].mask(table["rule"] == 0))


def _prepare_places(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    names = _name_regions(table).where(table["kind"] == AreaKind.REGION, "")
    table = table.assign(country=map_unique(format_country_name, table["country"]), name=names)
    return table.sort_values(["kind", "country", "name"], key=lambda x: x.map(get_sort_key))


def _prepare_scenarios(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """State each of the model's figures once, and mark the suppressed rows."""
    notes = pd.Series(map_unique(translate_note, table["note"]), table.index)
    is_outcome = table["variable"] == table["outcome"]
    is_headline = pd.Series(rank_answers(overview, table) == 0, table.index)
    is_unexplained = is_outcome & table["estimate"].isna() & notes.eq("")
    return table.assign(
        hidden=table["note"].eq(SUPPRESSED_NOTE) | is_unexplained,
        note=notes.mask(notes.eq("") & table["unsupported"].ne(""), _(NOT_A_FINDING)),
        measure=table["measure"].where(is_headline, ""),
        **table.filter(like="measure_change").where(is_headline, axis=0),
        **table[["probability", "model_change"]].mask(table["source"] == "model", axis=0),
    )


def _prepare_explorer(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(level_1=table["level_1"].mask(table["variable_1"] == "", _("All")))


def _prepare_groups(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Name the countries of `report.split_by`, the one breakdown that may not be a variable."""
    is_country = ~table["breakdown"].isin(["", *overview.study.variables])
    countries = table[is_country].filter(["group", "higher_than"])
    names = countries.map(lambda codes: join_names(map(format_country_name, split_names(codes))))
    table = table.copy()
    table.update(names.assign(breakdown=_("Country")))
    return table


def _prepare_change_sources(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Translate the countries, which have no `breakdown` and are given by their English names."""
    is_place = table["breakdown"] == ""
    groups = table["group"].mask(is_place, table["group"].map(translate_country_name))
    return _prepare_groups(overview, table.assign(group=groups))


def _prepare_decomposition(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Drop a level's rows if the outcome's first measure is that level's share."""
    keys = table[["wave", "outcome", "part"]].assign(measure=name_measures(overview, table))
    return table[~keys.duplicated()]


def _prepare_edges(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    labels = {key: format_labelled(style.name, style.meaning) for key, style in EDGE_STYLES.items()}
    return table.assign(label=table["label"].map(labels))


def _prepare_sample(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(step=[describe_step(overview.outcomes[0], step) for step in table["step"]])


def _prepare_regions(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    variables = {spec.indicator: name for name, spec in overview.study.variables.items()}
    return table.assign(
        indicator=table["indicator"].map(variables).fillna(table["indicator"]),
        name=_name_regions(table).mask(lambda names: names == "", table["region"]),
    )


def _prepare_variables(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    ranges = table["values"].map(translate_level)
    return table.assign(values=ranges.where(table["coding"] != "levels", table["values"]))


def _prepare_sources(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["file"] != ""].drop_duplicates(["wave", "source", "file", "years"])


def _prepare_dissimilarity(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Keep each pair of contexts once, and name the second of them too."""
    keys = ["outcome", "variable"]
    table = table.assign(context=translate_contexts(table["context"]))
    others = table.loc[table["row"] == table["column"], [*keys, "column", "context", "stage"]]
    others = others.rename(columns={"context": "other_context", "stage": "other_stage"})
    return table[table["row"] < table["column"]].merge(others, on=[*keys, "column"])


def _prepare_validation(overview: StudyData, table: pd.DataFrame) -> pd.DataFrame:
    """Append the scores of the reference predictors."""
    references = overview.tables.frames["references"]
    names = [_(REFERENCE_NAMES[name]) for name in references["reference"]]
    return pd.concat([table, references.assign(learner=names)], ignore_index=True)


_PREPARERS: dict[str, Callable[[StudyData, pd.DataFrame], pd.DataFrame]] = {
    "mentions": _prepare_mentions,
    "drivers": _prepare_drivers,
    "ratings": _prepare_ratings,
    "segments": _prepare_segments,
    "places": _prepare_places,
    "crosstabs": _prepare_groups,
    "group_priorities": _prepare_groups,
    "scenarios": _prepare_scenarios,
    "explorer": _prepare_explorer,
    "change_sources": _prepare_change_sources,
    "decomposition": _prepare_decomposition,
    "edges": _prepare_edges,
    "sample": _prepare_sample,
    "regions": _prepare_regions,
    "variables": _prepare_variables,
    "sources": _prepare_sources,
    "dissimilarity": _prepare_dissimilarity,
    "validation": _prepare_validation,
}
