"""The slides of report.pptx, in order."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stagewise.report import findings
from stagewise.report.data import ReportData, StudyData
from stagewise.report.formatting import format_labelled
from stagewise.report.slides import outcome_slides, study_slides
from stagewise.report.slides.deck import write_deck
from stagewise.report.slides.elements import Slide, TitleSlide

_FIRST_OUTCOME_BUILDERS = (
    outcome_slides.build_headline_slides,
    outcome_slides.build_trend_slides,
    study_slides.build_scorecard_slides,
    outcome_slides.build_priority_slides,
    outcome_slides.build_driver_slides,
    outcome_slides.build_segment_slides,
    study_slides.build_country_slides,
    study_slides.build_breakdown_slides,
    outcome_slides.build_scenario_slides,
)


def write_slides(overview: StudyData, path: Path) -> None:
    study, data = overview.study, overview.outcomes[0]
    introduction = (study.report.introduction or "").split("\n\n")
    title_slide = TitleSlide(study.title, findings.describe_survey(data), introduction)
    write_deck(path, study, data.theme.accent, title_slide, _iterate_slides(overview))


def _iterate_slides(overview: StudyData) -> Iterator[Slide]:
    first, *others = overview.outcomes
    for build_slides in _FIRST_OUTCOME_BUILDERS:
        yield from build_slides(first)
    for data in others:
        yield from _iterate_further_outcome(data)
    yield from study_slides.build_method_slides(first)


def _iterate_further_outcome(data: ReportData) -> Iterator[Slide]:
    """Yield the headline, the trend if it just moved, and the priorities or else the drivers."""
    yield from outcome_slides.build_headline_slides(data)
    if data.tables.headline_measure["significant"]:
        yield from outcome_slides.build_trend_slides(data)
    for slide in [
        *outcome_slides.build_priority_slides(data)
    ] or outcome_slides.build_driver_slides(data):
        yield replace(slide, title=format_labelled(data.labels.outcome, slide.title))
