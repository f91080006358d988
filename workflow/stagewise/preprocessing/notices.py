"""Non-fatal warnings about a wave's regions and variables."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from stagewise.arrays import IndexArray
from stagewise.config.schema import Study
from stagewise.geography.codes import coarsen_codes, get_canonical_code
from stagewise.geography.countries import get_country_name
from stagewise.geography.lookup import IndicatorLookup
from stagewise.messages import format_list, format_yaml
from stagewise.name_lists import join_names
from stagewise.preprocessing.wave import Wave
from stagewise.schemas import ALL_TABLES
from stagewise.schemas.values import NoticeTopic

# The notice is prominent if a larger share of respondents is absent from maps and indicators.
_MAX_UNLOCATED_SHARE = 0.02


class ReportNote(NamedTuple):
    """The fields from which the report words a notice. They hold no raw value and no level."""

    topic: NoticeTopic
    variables: Sequence[str] = ()
    countries: Sequence[str] = ()
    respondents: int = 0
    share: float = 0.0


class Notice(NamedTuple):
    """A row of the `notices` table. Only the analyst sees `message`.

    The report states `note`, if there is one, and does so at the top if it is `prominent`.
    """

    kind: str
    message: str
    variable: str = ""
    prominent: bool = False
    note: ReportNote | None = None


def build_notices_table(notices: Iterable[Notice], wave_name: str) -> pd.DataFrame:
    rows = []
    for notice in notices:
        row = notice._asdict() | {"respondents": 0, "share": 0.0}
        if note := notice.note:
            names = {"variables": note.variables, "countries": note.countries}
            row |= note._asdict() | {key: join_names(value) for key, value in names.items()}
        rows.append(row)
    return ALL_TABLES["notices"].conform(rows, wave_name)


def build_abbreviation_notice(message: str) -> Notice:
    """Report how `match_regions` read a column of ambiguous abbreviations."""
    note = ReportNote(NoticeTopic.AMBIGUOUS_REGION)
    return Notice("unknown_region", message, prominent=True, note=note)


def build_variable_notices(study: Study, wave: Wave, counts: IndexArray) -> Iterator[Notice]:
    """Report variables not asked, bins lost to ties, empty levels and missing indicator values.

    `counts` holds each row's respondents with an outcome, whom the table `routes` counts too.
    """
    not_asked = study.survey.waves[wave.name].not_asked
    absent_sets = {name: spec for name, spec in study.question_sets.items() if name in not_asked}
    covered = {*wave.variables, *(item for s in absent_sets.values() for item in s.item_names)}
    if absent := list(
        dict.fromkeys(n for n in [*study.variables, *absent_sets] if n not in covered)
    ):
        message = f"Wave {wave.name} does not have {format_list(absent, len(absent))}."
        name = "" if absent[1:] or absent_sets else absent[0]
        yield Notice("not_asked", message, name, note=ReportNote(NoticeTopic.NOT_ASKED, absent))
    for name, variable in wave.variables.items():
        requested_count, level_count = study.variables[name].bin_count, len(variable.levels)
        if requested_count and level_count < requested_count:
            message = f"Ties leave {name} with {level_count} of its {requested_count} bins: "
            yield Notice("bins", f"{message}{format_list(variable.levels)}.", name)
        level_sizes = wave.answers[name].value_counts(sort=False)
        if empty_levels := list(level_sizes.index[level_sizes == 0]):
            message = f"In wave {wave.name}, nobody has these levels of {name}: "
            yield Notice("empty_level", f"{message}{format_list(empty_levels)}.", name)
        if variable.indicator and (missing_count := counts[wave.answers[name].isna()].sum()):
            message = f"In wave {wave.name}, {name} has no data for {missing_count:,} respondents "
            share = missing_count / counts.sum()
            note = ReportNote(NoticeTopic.MISSING_INDICATOR, [name], (), int(missing_count), share)
            yield Notice("coverage", f"{message}({share:.1%}).", name, note=note)


def build_unknown_code_notices(
    lookup: IndicatorLookup, name: str, indicator: str, codes: Collection[str]
) -> Iterator[Notice]:
    """Report `codes` whose value may be in a source table under a code that no crosswalk links."""
    for source in lookup.list_source_tables(indicator):
        unknown_codes = lookup.list_unknown_codes(source)
        countries = {code[:2] for code in unknown_codes}
        candidates = sorted(code for code in codes if code[:2] in countries)
        if affected := [code for code in candidates if not lookup.has_own_value(source, code)]:
            affected_countries = {code[:2] for code in affected}
            examples = [code for code in unknown_codes if code[:2] in affected_countries]
            message = (
                f"The table for {source} has no value for {format_list(affected)}, so a larger "
                "region's value is used, or none. It has the unknown codes "
                f"{format_list(examples, 6)}, which may be of another NUTS edition. "
                "`geography.crosswalks` can link them."
            )
            note = ReportNote(NoticeTopic.UNLINKED_INDICATOR, [name])
            yield Notice("unknown_region", message, name, prominent=True, note=note)


def build_region_notices(
    wave: Wave, region_counts: pd.DataFrame, baseline_codes: Collection[str]
) -> Iterator[Notice]:
    """Report missing and unknown regions, and NUTS levels that differ from `baseline_codes`.

    `region_counts` is the result of `RespondentRegions.count_respondents`.
    """
    unmatched = region_counts[region_counts["matched_code"].isna()]
    sample_size = region_counts["respondents"].sum()
    for is_missing, rows in unmatched.groupby("is_missing"):
        yield _build_unmatched_notice(wave, rows, bool(is_missing), sample_size)
    matched = region_counts.dropna(subset="matched_code")
    to_joined = dict(zip(matched["matched_code"], matched["code"], strict=True))
    from_baseline = coarsen_codes(baseline_codes, set(matched["code"]))
    coarsenings = {
        "finer regions than the baseline, and are joined at the baseline's level": to_joined,
        "coarser regions than the baseline, and are compared at the coarser level": from_baseline,
    }
    for description, coarsening in coarsenings.items():
        if countries := {
            code[:2]
            for code, coarse_code in coarsening.items()
            if get_canonical_code(code) != get_canonical_code(coarse_code)
        }:
            names = format_list(sorted(map(get_country_name, countries)), 40)
            message = f"In wave {wave.name}, these have {description}: {names}."
            note = ReportNote(NoticeTopic.COARSENED_REGIONS, countries=sorted(countries))
            yield Notice("nuts_level", message, note=note)


def _build_unmatched_notice(
    wave: Wave, rows: pd.DataFrame, is_missing: bool, sample_size: int
) -> Notice:
    """Report `rows` of the region counts, whose region values are all missing or all unknown."""
    counts = rows.groupby(["region", "candidates"])["respondents"].sum()
    counts = counts.sort_values(ascending=False, kind="stable")
    descriptions = [
        f"{region or '(blank)'} ({count:,}{f'; {candidates}?' if candidates else ''})"
        for region, candidates, count in counts.reset_index().to_numpy()
    ]
    national_count = rows["respondents"][rows["code"].notna()].sum()
    message = (
        f"In wave {wave.name}, {counts.sum():,} respondent(s) have "
        f"{'no' if is_missing else 'an unknown'} region: {format_list(descriptions, 40)}. "
    )
    if national_count:
        message += f"Of these, {national_count:,} are joined at their country's level. "
    if national_count < counts.sum():
        subject = "The others" if national_count else "They"
        lacking = "a region or indicators" if len(wave.values.columns) else "a region"
        message += f"{subject} stay in the analysis, without {lacking}. "
    if not is_missing:
        line = f"regions: {{{format_yaml(counts.index[0][0])}: CODE}}"
        message += f"To place them, add `{line}` under `survey`, with `null` for no answer."
    is_prominent = counts.sum() - national_count * is_missing > _MAX_UNLOCATED_SHARE * sample_size
    topic = NoticeTopic.MISSING_REGION if is_missing else NoticeTopic.UNKNOWN_REGION
    note = ReportNote(topic, respondents=counts.sum(), share=counts.sum() / sample_size)
    return Notice("unknown_region", message.strip(), prominent=bool(is_prominent), note=note)
