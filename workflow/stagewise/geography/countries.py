"""Countries by their Eurostat codes, and lookup by name."""

import gettext
from functools import cache
from typing import Any

import pycountry

from stagewise.readers.spelling import normalize_identifier

# ISO and other codes that differ from Eurostat's.
_EUROSTAT_CODES = {"GR": "EL", "GB": "UK", "KS": "XK"}
_LANGUAGES = ("de", "fr", "es", "it", "nl", "pl", "pt", "sv")
_ALTERNATIVE_NAMES = {
    "BA": ("Bosnia", "Bosnia-Herzegovina", "Bosnia & Herzegovina"),
    "CY": ("Cyprus (Republic)",),
    "DE": ("Germany (until 1990 former territory of the FRG)", "East Germany", "West Germany"),
    "MK": ("Macedonia", "FYROM", "Former Yugoslav Republic of Macedonia, the"),
    "NL": ("The Netherlands", "Holland"),
    "RU": ("Russia",),
    "TR": ("Turkey",),
    "UK": ("Great Britain", "Britain"),
    "XK": ("Kosovo (under United Nations Security Council Resolution 1244/99)", "XKX"),
}


def to_eurostat_code(iso_code: str) -> str:
    return _EUROSTAT_CODES.get(iso_code, iso_code)


def to_iso_code(eurostat_code: str) -> str:
    return {"EL": "GR", "UK": "GB"}.get(eurostat_code, eurostat_code)


def get_country_name(code: str) -> str:
    """Return the English name of country `code`, or `code` itself if it is not a country."""
    return _load_country_names().get(code, code)


def is_country(code: str) -> bool:
    return code in _load_country_names()


def find_country_code(name: str) -> str | None:
    """Return the code for a country's English `name` or upper-case ISO alpha-3 code."""
    key = normalize_identifier(name)
    return _index_english_names().get(key) if len(key) > 3 or name.isupper() else None


def find_translated_country_code(name: str) -> str | None:
    """Return the code for a country's `name` in another major European language."""
    return _index_translated_names().get(normalize_identifier(name))


@cache
def load_subdivisions() -> dict[str, dict[str, str]]:
    """Map each country to the ISO 3166-2 abbreviations of its subdivisions, and their names."""
    subdivisions: dict[str, dict[str, str]] = {}
    for subdivision in pycountry.subdivisions:
        country, _, abbreviation = subdivision.code.partition("-")
        subdivisions.setdefault(to_eurostat_code(country), {})[abbreviation] = subdivision.name
    return subdivisions


def _load_countries() -> dict[str, Any]:
    return {to_eurostat_code(country.alpha_2): country for country in pycountry.countries}


@cache
def _load_country_names() -> dict[str, str]:
    names = {code: getattr(c, "common_name", c.name) for code, c in _load_countries().items()}
    return names | {"XK": "Kosovo"}


@cache
def _index_english_names() -> dict[str, str]:
    pairs = list(_load_country_names().items())
    pairs += [(code, name) for code, names in _ALTERNATIVE_NAMES.items() for name in names]
    for code, country in _load_countries().items():
        names = (country.alpha_3, country.name, getattr(country, "official_name", ""))
        pairs += [(code, name) for name in names if name]
    return {normalize_identifier(name): code for code, name in pairs}


@cache
def _index_translated_names() -> dict[str, str]:
    catalogs = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [n]) for n in _LANGUAGES]
    return {
        normalize_identifier(catalog.gettext(country.name)): code
        for catalog in catalogs
        for code, country in _load_countries().items()
    }
