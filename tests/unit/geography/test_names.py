import pytest

from stagewise.geography.codes import coarsen_codes
from stagewise.geography.countries import get_country_name
from stagewise.geography.matching import match_regions


def match_codes(texts, edition=None, country=None):
    return match_regions(texts, edition, country).codes


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[("GR30", "EL30"), ("GB", "UK"), ("de-e", "DE"), ("GB-NIR", "UKN"), ("UKN1", "UKN0")],
        *[("CZ", "CZ"), ("NO", "NO"), ("KS", "XK"), (" at11 ", "AT11"), ("FRA", "FR")],
        *[("Czech Republic", "CZ"), ("Türkiye", "TR"), ("Allemagne", "DE"), ("Kosovo*", "XK")],
        *[("Berlin", "DE3"), ("Attiki", "EL3"), ("ILE DE FRANCE", "FR1"), ("Lodzkie", "PL71")],
        *[
            ("Luxembourg", "LU"),
            ("Luxembourg (BE)", "BE34"),
            ("Brussels Hoofdstedelijk Gewest", "BE1"),
        ],
        *[("FI:Finland", "FI"), ("AT11 - Burgenland", "AT11"), ("Utrecht (NUTS 2021)", "NL31")],
    ],
)
def test_spelling_variant_matches_its_code(text, code):
    assert match_codes([text]) == {text: [code]}


@pytest.mark.parametrize(
    "text",
    [
        *["EU28", "EU27_2020", "EA19", "EEA31", "EFTA", "TOTAL", "FRXX", "ATZZ", "CZZ", "HUXXX"],
        *[
            "CY-TCC",
            "CYTCC",
            "ZZ99",
            "NA",
            "NO ANSWER",
            "NONE",
            "Traun",
            "Extra-Regio NUTS 2",
            "12",
        ],
    ],
)
def test_aggregate_or_unknown_text_matches_no_code(text):
    assert match_codes([text]) == {text: []}


def test_ambiguous_name_is_resolved_only_by_peer_regions():
    assert match_codes(["Limburg"])["Limburg"] == ["BE22", "NL42"]
    assert match_codes(["Limburg", "Drenthe", "Zeeland", "Gelderland"])["Limburg"] == ["NL42"]


def test_name_matches_the_code_of_the_requested_edition():
    assert match_codes(["Utrecht"], 2016)["Utrecht"] == ["NL31"]
    assert match_codes(["Utrecht"], 2024)["Utrecht"] == ["NL35"]


def test_country_name_is_looked_up_by_eurostat_code():
    assert [get_country_name(code) for code in ("EL", "UK", "XK", "ZZ")] == [
        *("Greece", "United Kingdom", "Kosovo", "ZZ")
    ]


def test_codes_are_coarsened_to_the_local_level_of_the_reference():
    reference = {"EE", "DE", "DE1", "DE21", "DE22"}
    assert coarsen_codes(["EE001", "DE111", "DE211", "DE300", "DE", "FR10"], reference) == {
        **{"EE001": "EE", "DE111": "DE1", "DE211": "DE21", "DE300": "DE30"},
        **{"DE": "DE", "FR10": "FR10"},
    }
