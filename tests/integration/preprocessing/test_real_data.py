"""Preprocessing of the real surveys and indicator tables, checked against the raw files."""

from functools import cache

import pandas as pd
import pytest
from support.preprocessing import harmonize_study, ingest_file, read_values

from stagewise.config.loader import load_study


@pytest.fixture(scope="module")
def get_waves(shared):
    """A cached function from the name of a shared study to its harmonized waves."""
    return cache(lambda name: harmonize_study(load_study(shared / "studies" / f"{name}.yaml")))


@pytest.fixture(scope="module")
def wellbeing_survey(shared):
    """The raw survey file of the wellbeing study, with the column `has_outcome`."""
    path = shared / "data/surveys/eurobarometer_wellbeing_2014.csv.gz"
    survey = pd.read_csv(path, usecols=["geo", "life_satisfaction"])
    return survey.assign(has_outcome=survey["life_satisfaction"].notna())


def test_airport_ratings_match_pandas(get_waves, shared):
    wave = get_waves("airport")["2015"].wave.select_outcome("overall")
    raw = pd.read_csv(shared / "data/surveys/sfo_2015.csv").query("1 <= Q7ALL <= 5")
    high_weight = wave.design["weight"][wave.answers["food"] == "High"].sum()
    assert high_weight == pytest.approx(raw.query("4 <= Q7FOOD <= 5")["WEIGHT"].sum())
    assert all(variable.rating for variable in wave.variables.values())


def test_every_wellbeing_region_has_a_name(get_waves, wellbeing_survey):
    result = get_waves("wellbeing")["2014"]
    names, regions = result.wave.region_names, result.tables["regions"]
    assert set(regions["region"]) == set(wellbeing_survey.query("has_outcome")["geo"])
    assert set(names) == set(regions["code"]) - {""}
    assert len(names) == wellbeing_survey["geo"].nunique()
    assert not set(names) & set(names.values())
    # The names of these codes in NUTS 2010.
    assert (names["FR21"], names["HR041"]) == ("Champagne-Ardenne", "Grad Zagreb")


def test_wellbeing_sample_table_matches_the_raw_file(get_waves, wellbeing_survey):
    tables, expected = get_waves("wellbeing")["2014"].tables, wellbeing_survey["has_outcome"].sum()
    read_count, *exclusions, modelled_count = tables["sample"]["respondents"]
    assert read_count == len(wellbeing_survey)
    assert read_count - sum(exclusions) == modelled_count == expected
    assert set(tables["routes"].groupby("indicator")["respondents"].sum()) == {expected}


def test_wellbeing_densities_match_the_published_table(get_waves, wellbeing_survey, shared):
    regions = get_waves("wellbeing")["2014"].tables["regions"]
    actual = regions.query("indicator == 'density'").set_index("region")
    raw = pd.read_csv(shared / "data/eurostat/demo_r_d3dens.tsv.gz", sep="\t", index_col=0)
    published = pd.to_numeric(raw["2014 "].str.split().str[0], errors="coerce")
    published.index = published.index.str.removeprefix("PER_KM2,")
    nuts1_codes = [code for code in wellbeing_survey["geo"].unique() if len(code) == 3]
    assert (actual["value"][nuts1_codes] / published[nuts1_codes] - 1).abs().max(
        skipna=False
    ) < 0.025
    # Regions that were recoded without a boundary change after NUTS 2010.
    for old, new in {"FR21": "FRF2", "EL11": "EL51", "PL11": "PL71"}.items():
        expected = [published[new], "converted", f"from {new}"]
        assert list(actual.loc[old, ["value", "route", "detail"]]) == expected


def test_estonian_density_level_is_stable_when_its_nuts_level_changes(get_waves):
    for result in get_waves("climate").values():
        is_estonian = result.wave.design["country"] == "EE"
        assert set(result.wave.answers["density"][is_estonian]) == {"Low"}


def test_all_waves_take_populations_from_one_census(get_waves):
    first, *later = (result.wave.populations for result in get_waves("climate").values())
    assert later == [first, first]
    # Germany's population in the 2011 census.
    assert first["DE"] == pytest.approx(80.2e6, rel=0.01)


@pytest.mark.parametrize("name", ["airport", "climate"])
def test_study_has_no_prominent_notice(get_waves, name):
    assert not any(r.tables["notices"]["prominent"].any() for r in get_waves(name).values())


# Each file's `where`, and the code, year and value of one cell in the raw file.
RAW_CELLS = {
    "eurostat/demo_r_d3dens.tsv.gz": ({}, "AL01", 2022, 75.3),
    "eurostat/demo_r_d3dens_nuts2.csv": ({}, "AL01", 2012, 79.2),
    "eurostat/estat_tgs00096.tsv.gz": ({}, "AL01", 2016, 848059),
    "eurostat/nama_10r_2hhinc.tsv.gz": ({"unit": "EUR_HAB", "na_item": "B5N"}, "AT", 2013, 24500),
    "eurostat/tgs00010.tsv": ({"sex": "F"}, "AT11", 2006, 6.4),
    "eurostat/tgs00026_long.csv": ({}, "AT11", 2009, 18900),
    "eurostat/tgs00113.tsv": ({"unit": "KM"}, "BE10", 2008, 99),
    "eurostat/ttr00015.tsv": ({}, "AT", 2006, 8262),
    "formats/demo_r_d3dens_jsonstat_2026.json": ({}, "AT13", 2021, 4838.6),
    "formats/demo_r_pjangrp3_FI_both.csv": ({"sex": "F", "age": "Total"}, "FI", 2023, 2810493),
    "formats/estat_tec00107_filtered_en.csv": ({}, "AT", 2013, 0.2),
    "formats/nama_10_gdp_jsonstat_2019.json": ({}, "AT", 2010, 295896.6),
    "formats/nama_10r_2hhinc_defaultview_spreadsheet.xlsx": ({}, "BE", 2014, 273822.9),
    "formats/tran_r_net_1_Data.csv": ({}, "DK", 2010, 2627),
    "formats/une_rt_a_defaultview_linear_2_0.csv": ({"unit": "PC_ACT"}, "AT", 2015, 6.1),
    "rail/trains_europe.csv": ({}, "UK", 2016, 68),
}


@pytest.mark.parametrize("file", RAW_CELLS)
def test_ingested_value_matches_the_raw_cell(shared, file):
    where, code, year, value = RAW_CELLS[file]
    indicators = ingest_file(shared / "data" / file, "passenger_km", where=where)
    assert (
        indicators.tables["passenger_km"].set_index(["code", "year"])["value"][code, year] == value
    )
    unused = [notice.message.split("ambiguous: ")[1] for notice in indicators.notices]
    assert unused == ["Nord-Est (ITH or RO21). A table with NUTS codes avoids this."] * (
        "xlsx" in file
    )


def test_one_real_table_in_two_formats_gives_the_same_values(shared):
    tsv = read_values(shared / "data/eurostat/demo_r_d3dens.tsv.gz")
    sdmx = read_values(shared / "data/eurostat/demo_r_d3dens_nuts2.csv")
    pairs = pd.concat([tsv, sdmx], axis=1, join="inner").to_numpy()
    # A lower bound, so that the comparison is not vacuous.
    assert len(pairs) > 8000
    assert (pairs[:, 0] == pairs[:, 1]).all()


def test_workbook_regions_sum_to_their_countries(shared):
    """The workbook has only region names, many duplicated, so this checks their matching."""
    path = shared / "data/formats/nama_10r_2hhinc_defaultview_spreadsheet.xlsx"
    income = read_values(path).xs(2019, level="year")
    for country in ("DE", "ES", "IT", "PL", "AT", "EL"):
        regions = [code for code in income.index if code[:2] == country and len(code) > 2]
        finest = [c for c in regions if not any(o != c and o.startswith(c) for o in regions)]
        assert income[finest].sum() == pytest.approx(income[country], rel=0.002), country
    flags = ingest_file(path).tables["x"].set_index(["code", "year"])["flags"]
    # As in the flag columns of the workbook.
    assert (flags["BE", 2019], flags["BE", 2020]) == ("p", "b")
