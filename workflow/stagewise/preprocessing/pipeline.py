"""In-process preprocessing of all waves, for `stagewise check`.

The workflow calls the same ingest and harmonize functions, with one job per wave.
"""

from dataclasses import replace

from stagewise.config.schema import Study
from stagewise.config.subset import restrict_to_tables
from stagewise.errors import ErrorCollector
from stagewise.preprocessing.harmonize import HarmonizedWave, harmonize_wave
from stagewise.preprocessing.ingest import ingest_survey
from stagewise.preprocessing.inputs import IngestedIndicators


def harmonize_valid_waves(
    study: Study, indicators: IngestedIndicators, errors: ErrorCollector
) -> dict[str, HarmonizedWave]:
    """Return the waves that can be harmonized, and add the messages of the others to `errors`."""
    # If the crosswalks failed to load, every join would report a spurious error.
    can_join = indicators.crosswalks or not study.geography.crosswalks
    study = restrict_to_tables(study, indicators.tables if can_join else ())
    tables = {name: table for name, table in indicators.tables.items() if name in study.indicators}
    indicators = replace(indicators, tables=tables)
    results: dict[str, HarmonizedWave] = {}
    for name in sorted(study.survey.waves, key=lambda name: name != study.baseline):
        references = [results[r].wave for r in study.list_reference_waves(name) if r in results]
        with errors:
            survey = ingest_survey(study.survey.waves[name], study.list_used_columns(name))
            results[name] = harmonize_wave(study, name, survey, indicators, references)
    return {name: results[name] for name in study.survey.waves if name in results}
