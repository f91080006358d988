"""The candidate NUTS codes for one text. `matching` selects among them for a whole column."""

import re
from functools import cache
from typing import NamedTuple

from stagewise.geography.codes import get_canonical_code
from stagewise.geography.countries import (
    find_country_code,
    find_translated_country_code,
    is_country,
    to_eurostat_code,
)
from stagewise.geography.registry import EDITIONS, is_extra_regio, load_registry
from stagewise.readers.spelling import casefold_label, normalize_identifier

# Eurobarometer's split samples, and the JRC's second code for Northern Ireland.
_ALIASES = {"DE-E": "DE", "DE-W": "DE", "GB-GBN": "UK", "GB-NIR": "UKN", "UKN1": "UKN0"}
# The retired NUTS1 codes that end in a letter.
_RETIRED_NUTS1_CODES = {"FRA", "ITD", "ITE"}
_AGGREGATE = re.compile(
    r"(?i)(eu|ea|eea|efta|nms|oecd)([\d_ -].*)?|euro(pe| ?area|zone).*|extra.regio.*|"
    r"(grand )?total.*|.*average.*|mean|sum|all|units?|not regionalised.*"
)
_ADMINISTRATIVE_PREFIX = re.compile(
    r"^(Prov\.|Arr\.|Comunidad de|Principado de|Región de|(Provinc[a-z]+|[CK]anton)( d[eiu]| of)?) "
)
_QUALIFIER = re.compile(r" ?(\(.*\)|\[.*\]|[*.]+$)")
_NAME_WITH_EDITION = re.compile(r"(.+) \((?:NUTS|statistical region) (\d{4})\)")
# ISO lists these as countries.
_OVERSEAS_REGIONS = {
    **{"GP": "FRY1", "MQ": "FRY2", "GF": "FRY3", "RE": "FRY4", "YT": "FRY5"},
    **{"AX": "FI2", "SJ": "NO0B"},
}
# The UK's ITL codes are NUTS codes with TL for UK. The Scottish TLM0 to TLM3, new in 2025, are not.
_ITL = re.compile(r"^TL(?!M[0-3])(?=[C-N](\d\w?)?$)")
_LEADING_CODE = re.compile(r"([A-Z]{2}[0-9A-Z]{0,3})\b[\s:|\u2013-]+(.+)")
# Any country may have regions of these names, whether NUTS lists them or not.
_COMPASS_NAME = re.compile(
    r"((north|south|east|west)(ern)?|mid(land)?|border|cent(ral|re|ro|ru)|nord|norte|sud|sur|este?"
    r"|o?u?v?est)+"
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


class RegionCandidates(NamedTuple):
    """`codes` are all the matches of a text, and `preferred` the closest ones."""

    codes: list[str]
    preferred: list[str]
    is_code: bool = False


def parse_region_code(text: str) -> str | None:
    """Return `text` as a Eurostat code if it has the form of a country or NUTS code, else None."""
    code = casefold_label(text).upper()
    code = _ITL.sub("UK", _ALIASES.get(code, code))
    code = to_eurostat_code(code[:2]) + code[2:]
    # NA is Namibia, but far more often R's missing value.
    if not re.fullmatch(r"[A-Z]{2}[0-9A-Z]{0,3}", code) or code == "NA" or is_extra_regio(code):
        return None
    if code[:2] not in get_nuts_countries():
        return code if text.isupper() and is_country(code) else None
    if len(code) == 2:
        return code
    if text.istitle() and text.isalpha():
        return None
    return code if code[2].isdigit() or code[:3] in _get_lettered_nuts1_codes() else None


def is_aggregate(text: str) -> bool:
    """Return whether `text` is a known aggregate or residual category, such as EU28 or ATZZ."""
    return bool(_AGGREGATE.fullmatch(text)) or is_extra_regio(text)


@cache
def is_region_text(text: str) -> bool:
    return any(find_candidates(text, edition).codes for edition in EDITIONS)


def is_compass_name(text: str) -> bool:
    return bool(_COMPASS_NAME.fullmatch(normalize_identifier(text)))


def get_inline_name(text: str) -> str:
    """Return the name in a text such as `FR24 - Centre`, or an empty string."""
    match = _LEADING_CODE.fullmatch(text)
    return match[2] if match and parse_region_code(match[1]) else ""


def find_candidates(text: str, edition: int) -> RegionCandidates:
    """Look up a code, a name in `edition`, or a code followed by a name."""
    if not re.search(r"[^\W\d_]{2}", text) or is_aggregate(text):
        return RegionCandidates([], [])
    if code := parse_region_code(text) or _parse_leading_code(text):
        return RegionCandidates([code], [code], is_code=True)
    if match := _NAME_WITH_EDITION.fullmatch(text):
        text, edition = match[1], int(match[2])
        if edition not in EDITIONS:
            return RegionCandidates([], [])
    full_index, short_index = _build_name_indexes(edition)
    for name in (text, _strip_qualifiers(text)):
        key = normalize_identifier(name)
        exact, partial = full_index.get(key, set()), short_index.get(key, set())
        country = find_country_code(name) or (None if exact else find_translated_country_code(name))
        countries = {_OVERSEAS_REGIONS.get(country, country)} if country else set()
        codes = _drop_equivalent_codes(countries | exact | partial)
        if _ADMINISTRATIVE_PREFIX.match(text):
            codes = [code for code in codes if len(get_canonical_code(code)) > 2]
        if codes:
            suffix = re.search(r"[(\[](.+)[)\]]$", text) if name != text else None
            if suffix and (country := parse_region_code(suffix[1]) or find_country_code(suffix[1])):
                # `West [RO]` is not Irish, but `Bern (BE)` is Swiss.
                domestic = [code for code in codes if code[:2] == country]
                codes = domestic if domestic or is_compass_name(name) else codes
            best = set(map(get_canonical_code, countries or exact or partial))
            preferred = [code for code in codes if get_canonical_code(code) in best]
            return RegionCandidates(codes, preferred or codes)
    return RegionCandidates([], [])


def _parse_leading_code(text: str) -> str | None:
    """Return the code in `FR24 - Centre`. A country code must agree with the name after it."""
    match = _LEADING_CODE.fullmatch(text)
    if match and (code := parse_region_code(match[1])):
        return code if len(code) > 2 or code == find_country_code(match[2]) else None
    return None


def _drop_equivalent_codes(codes: set[str]) -> list[str]:
    """Keep the shortest code for each area, so that Berlin (DE3, DE30, DE300) is unambiguous."""
    return sorted({get_canonical_code(code): code for code in sorted(codes, reverse=True)}.values())


def _strip_qualifiers(name: str) -> str:
    return _QUALIFIER.sub("", _ADMINISTRATIVE_PREFIX.sub("", name))


@cache
def _build_name_indexes(edition: int) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Index the codes by full name, and by short name, such as half of a bilingual name."""
    full_index: dict[str, set[str]] = {}
    short_index: dict[str, set[str]] = {}
    for code in load_registry().codes[edition]:
        for name in load_registry().names[code]:
            forms = [_ADMINISTRATIVE_PREFIX.sub("", name), *_strip_qualifiers(name).split("/")]
            for index, form in [(full_index, name), *((short_index, form) for form in forms)]:
                for spelling in {form.lower(), form.lower().translate(_UMLAUTS)}:
                    index.setdefault(normalize_identifier(spelling), set()).add(code)
    return full_index, short_index


@cache
def get_nuts_countries() -> set[str]:
    return {code[:2] for code in load_registry().names}


@cache
def _get_lettered_nuts1_codes() -> set[str]:
    return _RETIRED_NUTS1_CODES | {code[:3] for code in load_registry().names if code[2].isalpha()}
