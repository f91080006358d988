"""Abbreviations of cantons, provinces and states, some of which are also country codes."""

import re
from collections.abc import Mapping

from stagewise.geography.countries import get_country_name, load_subdivisions
from stagewise.geography.names import (
    RegionCandidates,
    find_candidates,
    get_nuts_countries,
    is_aggregate,
)
from stagewise.messages import format_list

_ABBREVIATION = re.compile(r"(?!NA$|XX|ZZ)([A-Z]{2,3}|[a-z]{2})")
# With this share of unknown abbreviations, a column does not hold country codes.
_MAX_UNKNOWN_SHARE = 0.25
# A country's subdivisions must match this many of the abbreviations, and this share.
_MIN_SUBDIVISION_COUNT, _MIN_SUBDIVISION_SHARE = 3, 0.8


def resolve_abbreviations(
    candidates: Mapping[str, RegionCandidates], edition: int, country: str | None
) -> tuple[dict[str, RegionCandidates], str]:
    """Return new candidates and a note, if the abbreviations in a column are not country codes.

    They are then resolved as ISO 3166-2 codes of `country`, or of the only country that has them.
    """
    texts = [
        text
        for text, candidate in candidates.items()
        if _ABBREVIATION.fullmatch(text)
        and not is_aggregate(text)
        and all(len(c) == 2 for c in candidate.codes)
    ]
    countries = {text: candidates[text].codes[0] for text in texts if candidates[text].codes}
    if country:
        texts = [text for text in texts if countries.get(text) != country]
        return {text: _resolve_subdivision(text, country, edition) for text in texts}, ""
    unknown_count = len(texts) - len(countries)
    non_nuts_count = sum(code not in get_nuts_countries() for code in countries.values())
    if not unknown_count and non_nuts_count * 2 <= len(countries):
        return {}, ""
    subdivisions = load_subdivisions()
    counts = {code: sum(t.upper() in subdivisions[code] for t in texts) for code in subdivisions}
    max_count = max(counts.values())
    # BE, FR, AG, GE and SG are all countries, but a European survey would mean cantons.
    prefers_subdivisions = (
        max_count > max(len(countries), 1) or max_count == len(texts) > _MIN_SUBDIVISION_COUNT
    )
    if not prefers_subdivisions and unknown_count < max(2, _MAX_UNKNOWN_SHARE * len(texts)):
        return {}, ""
    note = f"{format_list(sorted(texts), 40)} do not look like country codes"
    best = [code for code in counts if counts[code] == max_count and code in get_nuts_countries()]
    required_count = max(_MIN_SUBDIVISION_COUNT, _MIN_SUBDIVISION_SHARE * len(texts))
    if len(best) != 1 or max_count < required_count:
        unresolved = dict.fromkeys(texts, RegionCandidates([], []))
        return unresolved, f"{note}, so none was read as a country." if countries else ""
    regions = {text: _resolve_subdivision(text, best[0], edition) for text in sorted(texts)}
    pairs = (f"{text} as {' or '.join(regions[text].codes) or 'unknown'}" for text in regions)
    note += f". They were read as regions of {get_country_name(best[0])}: {format_list(pairs, 40)}."
    return regions, note


def _resolve_subdivision(text: str, country: str, edition: int) -> RegionCandidates:
    name = load_subdivisions().get(country, {}).get(text.upper(), "")
    codes = [code for code in find_candidates(name, edition).codes if code[:2] == country]
    return RegionCandidates(codes, codes)
