"""Sentences that describe the weighting scheme, which all estimates in a report share."""

from stagewise.config.schema import Study
from stagewise.i18n import _, ngettext
from stagewise.name_lists import split_names
from stagewise.report.data import ReportData
from stagewise.report.formatting import (
    format_country_name,
    get_sort_key,
    join_sentences,
    join_words,
)
from stagewise.schemas.values import WeightingKind

_MAX_NAMED_COUNTRIES = 6


def describe_weights(data: ReportData) -> str:
    """Describe the latest wave's weights, and any scaling of them to population."""
    row, has_weights = data.tables.headline, data.study.survey.waves[data.study.latest].is_weighted
    if data.study.survey.waves[data.study.latest].raking:
        return _("All figures are weighted to match the population's make-up.")
    if row["average"] == WeightingKind.POPULATION:
        unscaled, boosted = map(
            format_countries, (row["unscaled_countries"], row["boosted_countries"])
        )
        return join_sentences(
            _(
                "All figures are rescaled so that the {number} countries count by their "
                "populations.",
                number=row["countries"],
            ),
            unscaled and _("That was not possible for {countries}.", countries=unscaled),
            boosted and _("The regions within {countries} count by theirs too.", countries=boosted),
            "" if has_weights else _("The figures are otherwise unweighted."),
        )
    if not has_weights:
        return _("All figures are unweighted: every respondent counts the same.")
    if row["average"] == WeightingKind.WEIGHTS:
        return _(
            "All figures use the survey's weights, which follow the {number} countries' "
            "populations.",
            number=row["countries"],
        )
    caveat = _(
        "Whether these follow the populations of the {number} countries could not be checked.",
        number=row["countries"],
    )
    return join_sentences(
        _("All figures use the survey's weights."),
        caveat if row["average"] == WeightingKind.SAMPLE else "",
    )


def is_weighted(data: ReportData) -> bool:
    is_scaled = data.tables.headline["average"] == WeightingKind.POPULATION
    return is_scaled or data.study.latest not in list_unweighted_waves(data.study)


def list_unweighted_waves(study: Study) -> list[str]:
    return [name for name, spec in study.survey.waves.items() if not spec.is_weighted]


def describe_unweighted_waves(study: Study, waves: list[str]) -> str:
    """Return a warning if only some of the compared `waves` have survey weights."""
    names = [name for name in list_unweighted_waves(study) if name in waves]
    if len(names) in (0, len(waves)):
        return ""
    return ngettext(
        "Wave {waves} is unweighted, which may account for part of a change.",
        "Waves {waves} are unweighted, which may account for part of a change.",
        len(names),
        waves=join_words(names),
    )


def format_countries(codes: str) -> str:
    """Name the countries in `codes`, a table's list of names."""
    names = sorted(map(format_country_name, split_names(codes)), key=get_sort_key)
    return join_words(names, limit=_MAX_NAMED_COUNTRIES)
