"""The join of respondents to their region's indicator values, and the recorded routes."""

import hashlib

import pandas as pd
import pyreadstat
import pytest

from stagewise.errors import InputError

CROSSWALK = "from,to,weight\nFR24,FRB0,2500\nHR04,HR02,1100\nHR04,HR05,800\nHR04,HR06,100\n"


def format_table(year=2018, **values):
    return "geo,year,value\n" + "".join(
        f"{code},{year},{value}\n" for code, value in values.items()
    )


@pytest.fixture
def join(build_wave):
    """A function that joins `regions` to indicator x, whose table is the text `x`."""

    def run(
        regions, x, spec="kind: per_person", other_indicators="", geography="", survey="", **files
    ):
        other_keys = (
            f"indicators: {{x: {{{spec}}}, {other_indicators}}}\ngeography: {{{geography}}}"
        )
        other_keys = other_keys if x is None else other_keys.replace("x: {", "x: {file: x.csv, ", 1)
        rows = pd.DataFrame({"geo": regions, "y": 1})
        survey = f"region: geo, {survey}"
        files = {"x_csv": x or "", "cross_csv": CROSSWALK} | files
        return build_wave(rows, "x: {indicator: x}", survey, other_keys, **files)

    return run


def get_routes(result):
    """Map each survey region to its value, or -1 if it has none, and its route."""
    regions = result.tables["regions"].set_index("region")
    return {name: (row["value"], row["route"]) for name, row in regions.fillna(-1).iterrows()}


def test_renamed_aliased_and_split_regions_are_joined(join):
    x = format_table(FRB0=5, EL30=7, HR02=10, HR05=20, HR06=40, UKN0=3, CY00=4)
    result = join(["FR24", "GR30", "HR04", "GB-NIR", "CY"], x, geography="crosswalks: cross.csv")
    assert get_routes(result) == {
        "FR24": (5, "converted"),
        "GR30": (7, "published"),
        "HR04": ((10 * 1100 + 20 * 800 + 40 * 100) / 2000, "converted"),
        "GB-NIR": (3, "published"),
        "CY": (4, "published"),
    }


@pytest.mark.parametrize(("kind", "value"), [("per_person", 100), ("total", 100 * 800 / 2000)])
def test_newer_region_gets_its_share_of_an_older_region(join, kind, value):
    result = join(
        ["HR05"], format_table(HR04=100), f"kind: {kind}", geography="crosswalks: cross.csv"
    )
    assert get_routes(result) == {"HR05": (value, "converted")}


def test_crosswalk_of_shares_weights_merged_regions_by_population(join):
    files = {
        "cross_csv": "from,to,weight\nDE41,DE40,1\nDE42,DE40,1\n",
        "p_csv": format_table(DE41=1, DE42=3),
    }
    x, geography = format_table(DE41=10, DE42=20), "crosswalks: cross.csv"
    with pytest.raises(InputError, match="needs the population of DE41, DE42"):
        join(["DE40"], x, geography=geography, **files)
    geography += ", population: p"
    result = join(["DE40"], x, other_indicators="p: {file: p.csv}", geography=geography, **files)
    assert get_routes(result) == {"DE40": ((10 * 1 + 20 * 3) / 4, "converted")}


def test_unknown_regions_are_reported_and_their_rows_kept(join):
    result = join(["AT11", "ZZ99", "ZZ99", "CYTCC", "Limburg", "EU28"], format_table(AT11=1, CY=2))
    unknown = result.tables["regions"].query("route == 'unknown region'")
    counts = dict(unknown[["region", "respondents"]].to_numpy())
    assert counts == {"ZZ99": 2, "CYTCC": 1, "Limburg": 1, "EU28": 1}
    notice = result.tables["notices"].query("kind == 'unknown_region'").iloc[0]
    assert "ZZ99 (2)" in notice["message"] and "BE22 or NL42" in notice["message"]
    assert notice["prominent"]
    assert result.wave.build_model_table()["x"].value_counts()["No data"] == 5


def test_a_country_with_no_known_region_keeps_its_population(join):
    geography = "crosswalks: cross.csv, population: x"
    result = join(["AT", "BE99"], format_table(AT=9, BE=11), "kind: total", geography=geography)
    assert result.wave.populations == {"AT": 9, "BE": 11}


def test_regions_match_by_name_or_by_survey_regions(join):
    x = format_table(AT13=1, NL42=2, DE=3)
    result = join(["Wien", "Limburg", "Germany"], x, survey="regions: {Limburg: NL42}")
    assert [value for value, _ in get_routes(result).values()] == [3, 2, 1]


@pytest.mark.parametrize(
    ("region", "x"),
    [("FR24", {"FRB0": 5}), ("FRB0", {"FR24": 5}), ("NL31", {"NL35": 5}), ("HR041", {"HR05": 5})],
)
def test_edition_mismatch_without_a_crosswalk_is_an_error(join, region, x):
    with pytest.raises(InputError, match=f"{region} are not in .*`geography.crosswalks`"):
        join([region], format_table(**x, **{region[:2]: 9}))


def test_aggregating_regions_of_another_edition_needs_a_crosswalk(join):
    with pytest.raises(InputError, match="HR are not in"):
        join(["HR", "LU"], format_table(HR03=1, HR04=2, LU00=3), "kind: total")
    result = join(
        ["HR"], format_table(HR03=1, HR04=2), "kind: total", geography="crosswalks: cross.csv"
    )
    assert get_routes(result) == {"HR": (pytest.approx(3), "aggregated")}


def test_retired_codes_need_no_crosswalk_for_a_table_that_has_them_or_a_national_one(join):
    assert get_routes(join(["FR24", "PL11"], format_table(FR24=5, FRB0=6, PL=7))) == {
        "FR24": (5, "published"),
        "PL11": (7, "parent region"),
    }


AGGREGATION_WEIGHTS = {
    "other_indicators": "p: {file: p.csv}, a: {file: a.csv}",
    "geography": "population: p, area: a",
    "p_csv": format_table(2005, AT11=5, AT12=35, AT13=60),
    "a_csv": format_table(2005, AT11=40, AT12=59, AT13=1),
}


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("total", 1 + 10 + 100),
        ("per_person", (1 * 5 + 10 * 35 + 100 * 60) / 100),
        ("per_area", (1 * 40 + 10 * 59 + 100 * 1) / 100),
    ],
)
def test_regions_are_aggregated_by_kind(join, kind, value):
    result = join(
        ["AT1"], format_table(AT11=1, AT12=10, AT13=100), f"kind: {kind}", **AGGREGATION_WEIGHTS
    )
    assert get_routes(result) == {"AT1": (pytest.approx(value), "aggregated")}


def test_aggregation_requires_minimum_coverage(join):
    covered = join(["AT1"], format_table(AT12=10, AT13=29, AT=50), **AGGREGATION_WEIGHTS)
    assert get_routes(covered) == {"AT1": ((10 * 35 + 29 * 60) / 95, "aggregated")}
    assert "cover 95%" in covered.tables["regions"]["detail"][0]
    assert get_routes(
        join(["AT1"], format_table(AT11=1, AT13=29, AT=50), **AGGREGATION_WEIGHTS)
    ) == {"AT1": (50, "parent region")}
    total = join(
        ["AT1", "AT12"], format_table(AT12=10, AT13=29), "kind: total", **AGGREGATION_WEIGHTS
    )
    assert get_routes(total)["AT1"] == (-1, "missing")


@pytest.mark.parametrize(
    ("spec", "message"), [("", "Add `kind: total`"), ("kind: per_area", "`geography.area`")]
)
def test_aggregation_without_kind_or_weights_is_an_error(join, spec, message):
    with pytest.raises(InputError, match=message):
        join(["AT1"], format_table(AT11=1, AT12=10, AT13=100), spec)


def test_earlier_year_precedes_the_parent_and_later_years_are_unused(join):
    x = "geo,2014,2015,2018,2019\nAT11,1,2,,3\nAT12,4,,,5\nAT1,,,6,\nBE21,,,,7\n"
    result = join(["AT11", "AT111", "AT12", "BE21"], x)
    assert get_routes(result) == {
        "AT11": (2, "published"),
        "AT111": (2, "parent region"),
        "AT12": (6, "parent region"),
        "BE21": (-1, "missing"),
    }
    assert list(result.tables["regions"]["year"].fillna(0)) == [2015, 2015, 2018, 0]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("km / p", (200 / 100, "parent region")),
        ("km", (-1, "missing")),
        ("km * price", (-1, "missing")),
        ("wage / price", (30 / 5, "formula")),
        ("wage / (price - 5)", (-1, "missing")),
    ],
)
def test_total_falls_back_to_the_parent_only_in_a_ratio(join, formula, expected):
    other_indicators = (
        "km: {file: km.csv, kind: total}, p: {file: p.csv, kind: total}, "
        "wage: {file: wage.csv, kind: per_person}, price: {file: price.csv, kind: per_person}"
    )
    files = {
        "km_csv": format_table(AT=200, LU=8),
        "p_csv": format_table(AT11=10, AT=100, LU=1),
        "wage_csv": format_table(AT11=30, LU=50),
        "price_csv": format_table(AT=5, LU=10),
    }
    assert (
        get_routes(join(["AT11", "LU"], None, f"formula: {formula}", other_indicators, **files))[
            "AT11"
        ]
        == expected
    )


def test_indicator_without_coverage_is_an_error_that_lists_its_years(join):
    with pytest.raises(InputError, match=r"no region of wave w \(2018\).*max_age 3.* 2010"):
        join(["AT11"], format_table(2010, AT11=1))


def test_inputs_are_recorded_with_checksum_years_and_flags(join):
    x = "unit,geo\\time\t2017\t2018\nPC,AT11\t1 b\t2 p\nPC,AT12\t3 ep\t: c\nPC,AT13\t4 u\t5 u\n"
    row = join(["AT11", "AT12"], x).tables["inputs"].set_index("input").loc["x"]
    assert row["sha256"] == hashlib.sha256(x.encode()).hexdigest()
    assert list(row[["file", "source", "series", "years", "flags"]]) == [
        *("x.csv", "Eurostat", "unit=PC", "2017-2018"),
        "estimated (1), provisional (2)",
    ]


@pytest.mark.parametrize("value", ["", "NA", "99", "-9", "99999", "DK", "Refused", "0"])
def test_missing_code_in_the_region_column_is_no_region(join, value):
    result = join(
        ["AT11", "AT12", value], format_table(AT11=1, AT12=2, DK=3), survey="regions: {0: null}"
    )
    assert get_routes(result)[value] == (-1, "unknown region")
    message = result.tables["notices"]["message"][0]
    assert "1 respondent(s) have no region" in message and "CODE" not in message


def test_country_column_is_a_fallback_and_disambiguates_names(build_wave):
    rows = pd.DataFrame(
        [
            *[("AT11", "Austria"), ("99", "Austria"), ("", "DE"), ("ZZ99", "1"), ("", "")],
            *[("Limburg", "NL"), ("Limburg", "BE"), ("Luxembourg", "BE"), ("Luxembourg", "LU")],
            *[("BE", "CH"), ("West", "RO")],
        ],
        columns=["geo", "nation"],
    )
    result = build_wave(
        rows.assign(y=1, w=range(1, len(rows) + 1)),
        "x: {indicator: x}",
        "weight: w, region: geo, country: nation, countries: {1: DE}",
        "indicators: {x: {file: x.csv, kind: per_person}}",
        x_csv=format_table(AT11=1, AT=2, DE=3, NL42=4, BE22=5, BE34=6, LU=7, CH02=8, RO=9),
    )
    joined = result.wave.values["x"].set_axis(result.wave.design["weight"]).sort_index()
    assert list(joined.fillna(-1)) == [1, 2, 3, 3, -1, 4, 5, 6, 7, 8, 9]
    assert "2 are joined at their country's level" in result.tables["notices"]["message"][0]


def test_country_column_joins_without_a_region_column(build_wave):
    other_keys = "indicators: {x: {file: x.csv}}"
    rows = pd.DataFrame({"nation": ["Austria", "DE"], "y": 1})
    result = build_wave(
        rows, "x: {indicator: x}", "country: nation", other_keys, x_csv=format_table(AT=1, DE=2)
    )
    assert get_routes(result) == {"Austria": (1, "published"), "DE": (2, "published")}
    assert not (result.tables["notices"]["kind"] == "unknown_region").any()


@pytest.mark.parametrize("crosswalk", ["", "BG31,BG31,1\n"])
def test_table_in_a_newer_edition_needs_a_crosswalk_that_links_it(join, crosswalk):
    x, geography = format_table(BG=9, BG51=5), "crosswalks: cross.csv"
    with pytest.raises(InputError, match=r"BG31 are not in .* which has BG51"):
        join(["BG31"], x, geography=geography, cross_csv=CROSSWALK + crosswalk)
    result = join(["BG31"], x, geography=geography, cross_csv=CROSSWALK + "BG31,BG51,1\n")
    assert get_routes(result) == {"BG31": (5, "converted")}


def test_survey_in_nuts_2027_joins_only_codes_of_that_edition(join):
    options = {"geography": "crosswalks: cross.csv", "survey": "nuts: 2027"}
    assert get_routes(join(["BG51", "Wien"], format_table(BG51=5, AT13=1), **options)) == {
        "BG51": (5, "published"),
        "Wien": (1, "published"),
    }
    with pytest.raises(InputError, match="BG51 are not in"):
        join(["BG51"], format_table(BG=9, BG31=5), **options)


@pytest.mark.parametrize(
    ("region", "x"),
    [
        ("BG31", "geo,2010,2018\nBG,9,9\nBG31,1,\nBG51,,5\n"),
        ("ITG2D", format_table(ITG2=9, ITG2I=5)),
    ],
)
def test_parent_fallback_with_unknown_codes_gives_a_prominent_notice(join, region, x):
    result = join([region], x)
    assert get_routes(result) == {region: (9, "parent region")}
    (message,) = result.tables["notices"].query("prominent")["message"]
    assert f"no value for {region}" in message and "unknown codes" in message


@pytest.mark.parametrize(
    ("columns", "x", "expected"),
    [
        ({"region_name": ["Centre", "Wien"]}, format_table(FR24=1), "Centre"),
        ({"geo": ["FR24 - Centre", "AT13"]}, format_table(FR24=1), "Centre"),
        ({}, "geo,Name,2018\nFR24,Centre (NUTS 2013),1\nAT13,Wien,2\n", "Centre"),
        ({}, format_table(FR24=1), "Centre — Val de Loire"),
        ({"country_name": ["France", "Austria"]}, format_table(FR24=1), "Centre — Val de Loire"),
        ({"name": ["Respondent A", "Respondent B"]}, format_table(FR24=1), "Centre — Val de Loire"),
    ],
)
def test_retired_code_gets_a_name_from_the_study_files(build_wave, columns, x, expected):
    rows = pd.DataFrame({"geo": ["FR24", "AT13"], "y": 1} | columns)
    other_keys = "indicators: {x: {file: x.csv}}\ngeography: {crosswalks: cross.csv}"
    result = build_wave(rows, "", "region: geo", other_keys, x_csv=x, cross_csv=CROSSWALK)
    assert result.wave.region_names == {"FR24": expected, "AT13": "Wien"}


def test_retired_code_gets_its_value_label(build_study, tmp_path):
    rows, labels = pd.DataFrame({"geo": ["IE011"], "y": 1}), {"geo": {"IE011": "Border"}}
    pyreadstat.write_sav(rows, str(tmp_path / "s.sav"), variable_value_labels=labels)
    study = "outcome: y\nvariables: {y: {}}\n"
    study += "survey: {region: geo, waves: {w: {file: s.sav, year: 2018}}}"
    assert build_study(study)["w"].wave.region_names == {"IE011": "Border"}
