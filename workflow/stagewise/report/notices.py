"""The notices about the data as plain sentences, worded from the structured fields of `notices`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from stagewise.i18n import N_, _, ngettext
from stagewise.name_lists import split_names
from stagewise.report.data import ReportData
from stagewise.report.formatting import (
    format_country_name,
    format_labelled,
    format_number,
    format_percent,
    get_sort_key,
    join_words,
    quote,
)
from stagewise.report.tables import to_records
from stagewise.schemas.table import Row
from stagewise.schemas.values import NoticeTopic

_SENTENCES = {
    # Translators: In each of these notes, {variables} is a list of one or more quoted labels.
    NoticeTopic.NOT_ASKED: N_("The survey did not cover {variables}."),
    NoticeTopic.REVERSED_SCALE: N_(
        "The scale of {variables} looks reversed, so changes between waves may not be real."
    ),
    NoticeTopic.UNMATCHED_FORMULA: N_(
        "The figures for {variables} may be wrong: the answers that they depend on were not found."
    ),
    NoticeTopic.CIRCULAR_FORMULA: N_(
        "Of {variables}, one is computed from another, so their link is not a finding."
    ),
    # Translators: {affected} is a number of people with their share, such as "120 (3.5%)".
    NoticeTopic.MISSING_REGION: N_("The region is missing for {affected} of the respondents."),
    NoticeTopic.UNKNOWN_REGION: N_(
        "The region was not recognised for {affected} of the respondents."
    ),
    NoticeTopic.AMBIGUOUS_REGION: N_(
        "Some places are named by ambiguous abbreviations, so they may have been misread."
    ),
    NoticeTopic.COARSENED_REGIONS: N_(
        "The regions of {countries} differ between waves, so the larger ones are compared."
    ),
    NoticeTopic.MISSING_INDICATOR: N_(
        "There are no data on {variables} for {affected} of the respondents."
    ),
    NoticeTopic.UNLINKED_INDICATOR: N_(
        "Some regions have no data of their own on {variables}, so they get a larger region's "
        "value, or none."
    ),
    NoticeTopic.UNSCALED_COUNTRIES: N_(
        "The countries are not scaled to their populations, so a small country may count as much "
        "as a large one."
    ),
    NoticeTopic.INCONSISTENT_REPLICATES: N_(
        "The likely ranges may be too wide or too narrow: the survey's weights do not fit their "
        "description."
    ),
}


def list_notices(data: ReportData) -> list[str]:
    """Return a sentence for each notice that bears on the figures, the prominent ones first."""
    table = data.tables.frames["notices"]
    return _describe_notices(data, table.sort_values("prominent", ascending=False, kind="stable"))


def list_prominent_notices(data: ReportData) -> list[str]:
    """Return the sentences of the notices that are shown before any estimate."""
    return _describe_notices(data, data.tables.get_rows("notices", prominent=True))


def _describe_notices(data: ReportData, table: pd.DataFrame) -> list[str]:
    """State each distinct sentence once, after its waves unless it holds for all of them."""
    sentence_waves = defaultdict(list)
    for wave, sentence in _iterate_sentences(data, table[table["topic"] != ""]):
        sentence_waves[sentence].append(wave)
    all_waves = set(data.overview.study.survey.waves)
    return [
        sentence if set(waves) == all_waves else format_labelled(_name_waves(waves), sentence)
        for sentence, waves in sentence_waves.items()
    ]


def _iterate_sentences(data: ReportData, table: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield (wave, sentence). Notices that differ only in the names they list share a sentence."""
    groups: dict[tuple[str, str, int], list[Row]] = defaultdict(list)
    for row in to_records(table):
        groups[row["wave"], row["topic"], row["respondents"]].append(row)
    for (wave, topic, count), rows in groups.items():
        labels = [_get_label(data, name) for name in _collect_names(rows, "variables")]
        countries = map(format_country_name, _collect_names(rows, "countries"))
        affected = f"{format_number(count)} ({format_percent(rows[0]['share'])})"
        sentence = _(
            _SENTENCES[NoticeTopic(topic)],
            variables=join_words(map(quote, labels)),
            countries=join_words(sorted(countries, key=get_sort_key)),
            affected=affected,
        )
        yield wave, sentence


def _get_label(data: ReportData, name: str) -> str:
    """Return the label of the variable or question set `name`."""
    question_set = data.overview.study.question_sets.get(name)
    return (question_set and question_set.label) or data.overview.get_label(name)


def _collect_names(rows: Iterable[Row], column: str) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in split_names(row[column])))


def _name_waves(waves: list[str]) -> str:
    return ngettext("Wave {waves}", "Waves {waves}", len(waves), waves=join_words(waves))
