"""Harmonization of one wave: encode its variables, join its regions and record every exclusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IndexArray
from stagewise.config.schema import Study
from stagewise.errors import ErrorCollector
from stagewise.preprocessing import provenance
from stagewise.preprocessing.answer_column import AnswerColumn
from stagewise.preprocessing.design_columns import check_effective_base, read_design
from stagewise.preprocessing.filters import apply_filters
from stagewise.preprocessing.inputs import IngestedIndicators, IngestedSurvey
from stagewise.preprocessing.notices import (
    Notice,
    build_notices_table,
    build_region_notices,
    build_variable_notices,
)
from stagewise.preprocessing.questions import read_questions
from stagewise.preprocessing.raking import rake_wave
from stagewise.preprocessing.recoding import CodedVariable, QuestionEncoder, discretize
from stagewise.preprocessing.region_join import RegionJoin, join_regions
from stagewise.preprocessing.reversal import build_reversal_notices
from stagewise.preprocessing.sample_steps import build_sample_table, require_modelled_rows
from stagewise.preprocessing.variable_attributes import build_variable
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.preprocessing.weight_summary import build_weighting_notices, summarize_weights
from stagewise.readers.table import TextTable
from stagewise.schemas import ALL_TABLES


@dataclass(frozen=True)
class HarmonizedWave:
    """A wave and its record tables, by name."""

    wave: Wave
    tables: dict[str, pd.DataFrame]


def harmonize_wave(
    study: Study,
    wave_name: str,
    survey: IngestedSurvey,
    indicators: IngestedIndicators,
    references: Sequence[Wave],
) -> HarmonizedWave:
    """Encode and join one wave, or raise all errors in its columns together.

    `references` are the waves that `study.list_reference_waves` names, the baseline first. A
    variable takes its levels and cut points from the first of them that has it.
    """
    filtered = apply_filters(survey.table, wave_name, study.survey.waves[wave_name])
    survey = replace(survey, table=filtered.table)
    errors = ErrorCollector()
    reference_variables = {
        name: v for wave in reversed(references) for name, v in wave.variables.items()
    }
    questions = read_questions(study, wave_name, survey.table, references, errors)
    design, outcome_weights, coded = _encode_survey(
        study, wave_name, survey.table, questions.answers, reference_variables, errors
    )
    counts = design["count"].to_numpy()
    weights = design["weight"].to_numpy() * counts
    join = None
    if study.survey.waves[wave_name].has_regions:
        with errors:
            join = join_regions(study, wave_name, survey, indicators, references, weights, errors)
    errors.raise_if_any()
    if join:
        for name in join.values:
            numbers, reference = join.get_row_values(name), reference_variables.get(name)
            coded[name] = discretize(study.variables[name], numbers, outcome_weights, reference)

    rows = _sort_rows(np.flatnonzero(weights > 0), design, coded, questions.mentions, join)
    wave = _build_wave(study, wave_name, design, coded, questions.mentions, rows)
    wave = replace(wave, row_numbers=pd.Series(survey.table.row_numbers[rows]))
    if join:
        wave = join.attach(wave, rows)
    incomplete_reasons = _explain_incomplete_rows(wave, study.model.missing == "drop")
    wave.design["modelled"] = incomplete_reasons.isna()
    wave = rake_wave(wave, study.survey.waves[wave_name])
    has_answers = {name: coded[name].codes >= 0 for name in study.outcomes if name in coded}
    sample = build_sample_table(
        wave, filtered.removed_counts, counts, has_answers, incomplete_reasons
    )
    require_modelled_rows(sample, survey.table.path)

    outcome_counts = (counts * (outcome_weights > 0))[rows]
    region_counts = join.regions.count_respondents(rows, outcome_counts) if join else pd.DataFrame()
    region_values = join.values if join else {}
    notices = [Notice("reading", note) for note in survey.table.notes]
    notices += filtered.notices + questions.notices
    notices += join.notices if join else []
    notices += build_reversal_notices(wave, coded, rows, references)
    if join:
        notices += build_region_notices(wave, region_counts, join.baseline_codes)
    # The notices on indicator files hold for all waves, so only the baseline reports them.
    if not references:
        notices += indicators.notices
    notices += build_variable_notices(study, wave, outcome_counts)
    notices += build_weighting_notices(study, wave)
    regions = provenance.build_regions_table(wave, region_counts, region_values)
    weight_summary = summarize_weights(wave, study.survey.waves[wave_name])
    tables = {
        "sample": sample,
        "weights": ALL_TABLES["weights"].conform([weight_summary], wave_name),
        "regions": regions,
        "routes": provenance.build_routes_table(wave, regions),
        "variables": provenance.build_variables_table(study, wave, coded),
        "inputs": provenance.build_inputs_table(study, wave, survey, indicators, region_values),
        "notices": build_notices_table(notices, wave_name),
    }
    return HarmonizedWave(wave, tables)


def _encode_survey(
    study: Study,
    wave_name: str,
    table: TextTable,
    answers: Mapping[str, AnswerColumn],
    reference_variables: Mapping[str, Variable],
    errors: ErrorCollector,
) -> tuple[pd.DataFrame, FloatArray, dict[str, CodedVariable]]:
    """Read the design columns and encode the questions, for every row of `table`.

    Return the design, each row's weight times its count (0 without any outcome), and the encoded
    questions. A question that adds to `errors` is omitted.
    """
    spec = study.survey.waves[wave_name]
    masks = [answers[name].get_answered_mask() for name in study.outcomes if name in answers]
    has_outcome = np.any(masks or [np.ones(len(table.row_numbers), bool)], axis=0)
    design = read_design(table, wave_name, spec, has_outcome, errors)
    counts = design["count"].to_numpy()
    weights = design["weight"].to_numpy() * counts * has_outcome
    if spec.weight and not errors:
        with errors:
            check_effective_base(table, spec.weight, design[weights > 0], study.report.minimum_base)
    coded = {}
    for name, column in answers.items():
        with errors:
            encoder = QuestionEncoder(column)
            coded[name] = encoder.encode(weights, counts, reference_variables.get(name))
    return design, weights, coded


def _sort_rows(
    rows: IndexArray,
    design: pd.DataFrame,
    coded: Mapping[str, CodedVariable],
    mentions: Mapping[str, pd.DataFrame],
    join: RegionJoin | None,
) -> IndexArray:
    """Sort the indices `rows` by row content, so that no result depends on the file's row order."""
    keys = [design[column].to_numpy()[rows] for column in design.columns]
    keys += [coded[name].codes[rows] for name in sorted(coded)]
    keys += [c.point_codes[rows] for _, c in sorted(coded.items()) if c.point_codes is not None]
    if join:
        for column in ("code", "country"):
            ranks = pd.factorize(join.regions.table[column], sort=True)[0]
            keys.append(ranks[join.regions.row_indices[rows]])
    # The last key is the primary one, so the mentions only break ties, and move no model's rows.
    tie_breakers = [key for _, f in sorted(mentions.items()) for key in f.to_numpy()[rows].T]
    return rows[np.lexsort([*tie_breakers, *keys])]


def _build_wave(
    study: Study,
    wave_name: str,
    design: pd.DataFrame,
    coded: Mapping[str, CodedVariable],
    mentions: Mapping[str, pd.DataFrame],
    rows: IndexArray,
) -> Wave:
    """Return the wave of the survey file's `rows`, without regions."""
    coded = {name: coded[name] for name in study.list_asked_variables(wave_name)}
    design = design.iloc[rows].reset_index(drop=True)
    for unit in {"cluster", "stratum"} & set(design.columns):
        design[unit] = pd.factorize(design[unit], sort=True)[0]
    answers = {
        name: pd.Categorical.from_codes(variable.codes[rows], pd.Index(variable.levels))
        for name, variable in coded.items()
    }
    return Wave(
        wave_name,
        study.survey.waves[wave_name].year,
        next(name for name in study.outcomes if name in coded),
        variables={name: build_variable(study, name, coded[name]) for name in coded},
        answers=pd.DataFrame(answers),
        values=pd.DataFrame(index=design.index),
        design=design,
        label_levels={name: v.label_levels for name, v in coded.items() if v.label_levels},
        scale_to_population=study.survey.scale_to_population,
        point_codes=pd.DataFrame(
            {name: c.point_codes[rows] for name, c in coded.items() if c.point_codes is not None}
        ),
        mentions={
            name: frame.iloc[rows].reset_index(drop=True).astype(float).replace(-1, np.nan)
            for name, frame in mentions.items()
        },
    )


def _explain_incomplete_rows(wave: Wave, drop_incomplete: bool) -> pd.Series[str]:
    """Return for each row why the model excludes it, by the first predictor it lacks, or NaN."""
    predictors = [v for v in wave.variables.values() if v.predictor and drop_incomplete]
    reasons = pd.Index([f"{v.missing_level.lower()}: {v.name}" for v in predictors])
    codes = np.full(len(wave.answers), -1)
    for index, variable in reversed(list(enumerate(predictors))):
        codes[wave.get_level_codes(variable.name) < 0] = index
    return pd.Series(pd.Categorical.from_codes(codes, reasons))
