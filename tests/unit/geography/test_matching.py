"""Ambiguous region texts are resolved by the rest of their column."""

import random
import re

import pandas as pd
import pytest

from stagewise.geography.codes import get_canonical_code
from stagewise.geography.matching import match_regions
from stagewise.geography.registry import load_registry

BELGIAN = "Antwerpen,Namur,Hainaut"
DUTCH = "Drenthe,Zeeland,Gelderland"


@pytest.mark.parametrize(
    ("text", "others", "expected"),
    [
        ("South East", "London,Wales", "UKJ"),
        ("South East", "Dublin,Border,Mid-West", "IE052"),
        ("South East", "South West", ""),
        ("West Midlands", "London,Wales", "UKG"),
        ("West", "London,Wales,Scotland", ""),
        ("West", "North,South,East", ""),
        ("West [RO]", "Dublin,Border", ""),
        ("Nord", "Bayern,Hessen", ""),
        ("Sud-Est", "Nord-Est,Nord-Ouest,Sud-Ouest,Ile-de-France", ""),
        ("EST", "NORD,SUD,OUEST", ""),
        ("EST", "DEU,ITA", "EE"),
        ("Bern (BE)", "Luzern (LU)", "CH021"),
        ("Jura", "Vaud,Ticino", "CH025"),
        ("Luxembourg", BELGIAN, "BE34"),
        ("Luxembourg", "Belgium,France", "LU"),
        ("Luxembourg", f"{BELGIAN},{DUTCH}", "BE34 LU"),
        ("Luxembourg", f"{BELGIAN},{DUTCH},Prov. Luxembourg (BE)", "LU"),
        ("Luxembourg", "Vlaams Gewest,Région wallonne", "LU"),
        ("Province de Luxembourg", "France", "BE34"),
        ("Limburg", f"{BELGIAN},{DUTCH}", "BE22 NL42"),
        ("Guadeloupe", "Bretagne,Corse", "FRY1"),
        ("Réunion", "Bretagne,Corse", "FRY4"),
        ("Åland Islands", "Helsinki-Uusimaa", "FI2"),
        ("Granada", "Sevilla", "ES614"),
        ("BE", "BY,BW,HH,NW,TH", "DE3"),
        ("BE", "FR,AG,GE,SG", "CH021"),
        ("FR", "MI,RM,TO,AT", "ITI45"),
        ("DE", "NY,TX,CA,MT", ""),
        ("FRA", "GER,NED,SUI,ITA", ""),
        ("BE", "FR,LU,GR", "BE"),
        ("BE", "FR,AT,ES,OT", "BE"),
        ("BE", "US,JP,CN,BR,XX", "BE"),
        ("DK", "AT11,AT12", ""),
        ("DK", "AT11,LU,DE2", "DK"),
        ("DK", "DK01,DK02", "DK"),
        ("TLD3", "TLC", "UKD3"),
        ("TLM0", "TLC", ""),
        ("TLS", "DEU", "TL"),
    ],
)
def test_text_is_resolved_by_the_other_texts(text, others, expected):
    assert match_regions([text, *others.split(",")]).codes[text] == expected.split()


@pytest.mark.parametrize("level", [1, 2])
def test_sampled_columns_of_bare_names_are_never_mismatched(level):
    generator = random.Random(level)
    codes = pd.Series(sorted(c for c in load_registry().codes[2024] if len(c) == level + 2))
    matched_count = total_count = 0
    for _, country_codes in codes.groupby(codes.str[:2]):
        for _ in range(5):
            sample = generator.sample(
                list(country_codes),
                generator.randint(min(4, len(country_codes)), len(country_codes)),
            )
            names = {
                re.sub(r"^Prov\. | \(.*\)$", "", load_registry().names[c][0]): c for c in sample
            }
            for name, matches in match_regions(names).codes.items():
                assert len(matches) != 1 or get_canonical_code(matches[0]) == get_canonical_code(
                    names[name]
                ), names
                matched_count += len(matches) == 1
            total_count += len(names)
    # A loose bound, which only ensures that leaving every name ambiguous does not pass.
    assert matched_count > 0.98 * total_count
