"""`stagewise check`: call the functions of the rules before modeling, and collect all errors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from stagewise.analysis.tracking.breakdowns import has_breakdown
from stagewise.analysis.tracking.split import find_split
from stagewise.commands.terminal import print_table
from stagewise.config.loader import read_study
from stagewise.config.subset import drop_invalid_entries
from stagewise.errors import ErrorCollector
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.messages import format_list
from stagewise.modeling.problem import LearningProblem
from stagewise.preprocessing.harmonize import HarmonizedWave
from stagewise.preprocessing.ingest import ingest_indicators
from stagewise.preprocessing.level_validation import find_unknown_levels
from stagewise.preprocessing.pipeline import harmonize_valid_waves
from stagewise.preprocessing.sample_steps import pivot_sample_table
from stagewise.readers.downloads.cache import fetch_study_files
from stagewise.survey.respondents import Respondents


@dataclass(frozen=True)
class CheckResult:
    """`sample` has a column per wave, and `routes` is that of the latest wave."""

    errors: ErrorCollector
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)
    routes: pd.DataFrame = field(default_factory=pd.DataFrame)
    notices: list[str] = field(default_factory=list)


def check_study(path: Path) -> CheckResult:
    """Read every input of the study file at `path`, continuing after an error where possible."""
    full_study, messages = read_study(path)
    errors = ErrorCollector(messages)
    if full_study is None:
        return CheckResult(errors)
    with errors:
        full_study = fetch_study_files(full_study)
    if (template := full_study.report.slides_template) and template.is_file():
        from stagewise.report.slides.template import open_template

        with errors:
            open_template(template)
    study = drop_invalid_entries(full_study)
    indicators = ingest_indicators(study, study.indicator_files, errors)
    results = harmonize_valid_waves(study, indicators, errors)
    if not results:
        return CheckResult(errors)
    *_, latest = results.values()
    errors += find_unknown_levels(study, latest.wave)
    notices = [text for result in results.values() for text in result.tables["notices"]["message"]]
    split_by = study.report.split_by
    if split_by and latest.wave.name == full_study.latest and has_breakdown(latest.wave, split_by):
        with errors:
            split = find_split(latest.wave, split_by, study.report.minimum_base)
            notices += split.describe_omissions()
    # The required edges were checked on loading.
    model_spec = study.model.model_copy(update={"required": ()})
    for result in results.values():
        for outcome in result.tables["sample"]["outcome"].unique():
            respondents = Respondents(
                result.wave.select_outcome(outcome), study.report.minimum_base
            )
            notices += _describe_rare_levels(respondents)
            with errors:
                LearningProblem(respondents, model_spec).check_learner_sizes()
    if (boundaries := study.geography.boundaries) and boundaries != "gisco":
        from stagewise.geography.boundaries import build_region_shapes

        with errors:
            crosswalk = NutsCrosswalk(indicators.links, latest.wave.year)
            build_region_shapes(latest.wave.regions, boundaries, crosswalk, notices.append)
    sample = _tabulate_samples(results) if study.outcomes == full_study.outcomes else pd.DataFrame()
    return CheckResult(errors, sample, latest.tables["routes"], list(dict.fromkeys(notices)))


def print_check_result(result: CheckResult) -> None:
    """Print the tables and notices, then raise `InputError` if there are errors."""
    for table in (result.sample, result.routes):
        if len(table):
            print_table(table)
    for notice in result.notices:
        print(f"Note: {notice}")
    result.errors.raise_if_any()
    print("No problems found.")


def _describe_rare_levels(respondents: Respondents) -> Iterator[str]:
    for name, hosts in respondents.pooling.host_levels.items():
        pairs = format_list(
            f"{level} with {host}" for level, host in hosts.items() if level != host
        )
        yield (
            f"In wave {respondents.wave.name}, {name} has levels under the minimum base. They get "
            f"no figure{pairs and f', and the model pools {pairs}'}."
        )


def _tabulate_samples(results: Mapping[str, HarmonizedWave]) -> pd.DataFrame:
    sample = pd.concat(result.tables["sample"] for result in results.values())
    table = pivot_sample_table(sample)
    if sample["outcome"].nunique() == 1:
        table = table.droplevel("outcome")
    return table.reset_index(allow_duplicates=True)
