"""Conversion between NUTS editions, on synthetic matrices for a fictional country QQ.

Every expected value is derived by hand from the overlaps below.
"""

import pandas as pd
import pytest

from stagewise.config.indicators import Geography, IndicatorSpec
from stagewise.errors import InputError
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.geography.lookup import IndicatorLookup
from stagewise.geography.series import IndicatorSeries
from stagewise.readers.crosswalks import read_crosswalks

JRC_HEADER = "code_v{},code_v{},areaKm,pop11,pop21"
# Each row is an old code, a new code, and the overlap's area and populations in 2011 and 2021.
MERGE = ["QQ11,QQ13,10,300,100", "QQ12,QQ13,40,100,100"]
SPLIT = ["QQ21,QQ22,20,750,900", "QQ21,QQ23,80,250,100"]
SHIFT = ["QQ31,QQ33,30,400,400", "QQ31,QQ34,20,100,100", "QQ32,QQ34,60,300,300"]
RECODE = ["QQ41,QQ42,5,70,70"]
MATRIX = [JRC_HEADER.format(2010, 2013), *MERGE, *SPLIT, *SHIFT, *RECODE]
OLD_VALUES = {"QQ11": 10, "QQ12": 30, "QQ21": 200, "QQ31": 50, "QQ32": 90, "QQ41": 7}
NEW_VALUES = {"QQ13": 80, "QQ22": 10, "QQ23": 50, "QQ33": 20, "QQ34": 120, "QQ42": 7}
# QQ11 and QQ12 merge into QQ13 in 2013, which splits into QQ14 and QQ15 in 2016.
CHAIN = [
    [JRC_HEADER.format(2010, 2013), *MERGE],
    [JRC_HEADER.format(2013, 2016), "QQ13,QQ14,5,200,50", "QQ13,QQ15,45,200,150"],
    [
        JRC_HEADER.format(2010, 2016),
        *["QQ11,QQ14,5,200,50", "QQ11,QQ15,5,100,50", "QQ12,QQ15,40,100,100"],
    ],
]


@pytest.fixture
def build_crosswalk(tmp_path):
    def build(*matrices, year=2013, edition=None):
        for index, lines in enumerate(matrices):
            (tmp_path / f"{index}.csv").write_text("\n".join(lines))
        return NutsCrosswalk(read_crosswalks(tmp_path), year, edition)

    return build


def build_table(values):
    return pd.DataFrame({"code": list(values), "year": 2013, "value": values.values(), "flags": ""})


def convert_value(values, kind, crosswalk, code):
    basis = "area" if kind == "per_area" else "population"
    return IndicatorSeries("x", build_table(values), kind, crosswalk, basis).get_value(code)


def build_lookup(values, kind, crosswalk, population=None):
    specs = {"x": IndicatorSpec(eurostat="x", kind=kind), "p": IndicatorSpec(eurostat="p")}
    tables = {"x": build_table(values)} | ({"p": build_table(population)} if population else {})
    geography = Geography(population="p" if population else None)
    return IndicatorLookup(specs, tables, geography, crosswalk, 2013)


@pytest.mark.parametrize(
    ("code", "total", "per_person", "per_area", "is_exact"),
    [
        pytest.param(
            "QQ13", 10 + 30, (10 * 300 + 30 * 100) / 400, (10 * 10 + 30 * 40) / 50, True, id="merge"
        ),
        pytest.param("QQ22", 200 * 750 / 1000, 200, 200, False, id="split, larger part"),
        pytest.param("QQ23", 200 * 250 / 1000, 200, 200, False, id="split, smaller part"),
        pytest.param("QQ33", 50 * 400 / 500, 50, 50, False, id="shift, donor"),
        pytest.param(
            "QQ34",
            50 * 100 / 500 + 90,
            (50 * 100 + 90 * 300) / 400,
            (50 * 20 + 90 * 60) / 80,
            False,
            id="shift, recipient",
        ),
        pytest.param("QQ42", 7, 7, 7, True, id="recode"),
    ],
)
def test_old_edition_converts_to_new(build_crosswalk, code, total, per_person, per_area, is_exact):
    crosswalk = build_crosswalk(MATRIX)
    for kind, expected in {"total": total, "per_person": per_person, "per_area": per_area}.items():
        value = convert_value(OLD_VALUES, kind, crosswalk, code)
        assert value.number == pytest.approx(expected), kind
        assert (value.route, value.is_exact) == ("converted", is_exact), kind


@pytest.mark.parametrize(
    ("code", "total", "per_person", "per_area"),
    [
        ("QQ11", 80 * 300 / 400, 80, 80),
        ("QQ12", 80 * 100 / 400, 80, 80),
        ("QQ21", 10 + 50, (10 * 750 + 50 * 250) / 1000, (10 * 20 + 50 * 80) / 100),
        ("QQ31", 20 + 120 * 100 / 400, (20 * 400 + 120 * 100) / 500, (20 * 30 + 120 * 20) / 50),
        ("QQ32", 120 * 300 / 400, 120, 120),
    ],
)
def test_new_edition_converts_to_old(build_crosswalk, code, total, per_person, per_area):
    crosswalk = build_crosswalk(MATRIX)
    for kind, expected in {"total": total, "per_person": per_person, "per_area": per_area}.items():
        assert convert_value(NEW_VALUES, kind, crosswalk, code).number == pytest.approx(expected)


def test_conversion_and_aggregation_preserve_the_national_total(build_crosswalk):
    crosswalk = build_crosswalk(MATRIX)
    totals = [convert_value(OLD_VALUES, "total", crosswalk, code).number for code in NEW_VALUES]
    national = convert_value(OLD_VALUES, "total", crosswalk, "QQ")
    assert [sum(totals), national.number] == pytest.approx([sum(OLD_VALUES.values())] * 2)
    assert (national.route, national.is_exact) == ("aggregated", True)


@pytest.mark.parametrize(
    ("year", "expected"), [(2015, (10 * 300 + 30 * 100) / 400), (2016, (10 * 100 + 30 * 100) / 200)]
)
def test_weights_come_from_the_nearer_census(build_crosswalk, year, expected):
    crosswalk = build_crosswalk(MATRIX, year=year)
    assert convert_value(OLD_VALUES, "per_person", crosswalk, "QQ13").number == expected


def test_population_indicator_overrides_the_matrix_weights(build_crosswalk):
    lookup = build_lookup(OLD_VALUES, "per_person", build_crosswalk(MATRIX), {"QQ11": 1, "QQ12": 4})
    assert lookup.get_value("x", "QQ13").number == (10 * 1 + 30 * 4) / 5


def test_sliver_overlap_is_ignored(build_crosswalk):
    crosswalk = build_crosswalk([*MATRIX, "QQ21,QQ42,0.01,0.1,0.1"])
    value = convert_value(OLD_VALUES, "total", crosswalk, "QQ42")
    assert (value.number, value.detail, value.is_exact) == (7, "from QQ41", True)


@pytest.mark.parametrize(
    ("values", "code", "total", "per_person"),
    [
        ({"QQ11": 30, "QQ12": 50}, "QQ13", 30 + 50, (30 * 300 + 50 * 100) / 400),
        ({"QQ11": 30, "QQ12": 50}, "QQ14", 30 * 200 / 300, 30),
        ({"QQ11": 30, "QQ12": 50}, "QQ15", 30 * 100 / 300 + 50, (30 * 100 + 50 * 100) / 200),
        ({"QQ13": 80}, "QQ15", 80 * 200 / 400, 80),
        ({"QQ14": 20, "QQ15": 60}, "QQ11", 20 + 60 * 100 / 200, (20 * 200 + 60 * 100) / 300),
    ],
)
def test_chain_of_editions_uses_the_direct_matrix(build_crosswalk, values, code, total, per_person):
    crosswalk = build_crosswalk(*CHAIN)
    assert convert_value(values, "total", crosswalk, code).number == pytest.approx(total)
    assert convert_value(values, "per_person", crosswalk, code).number == pytest.approx(per_person)


def test_chain_without_a_direct_matrix_is_not_composed(build_crosswalk):
    crosswalk, values = build_crosswalk(*CHAIN[:2]), {"QQ11": 30, "QQ12": 50}
    assert build_lookup(values, "total", crosswalk).get_value("x", "QQ14") is None
    rate = build_lookup(values, "per_person", crosswalk).get_value("x", "QQ14")
    assert (rate.number, rate.route) == ((30 * 300 + 50 * 100) / 400, "parent region")


@pytest.mark.parametrize(
    ("missing_population", "kind", "expected_detail"),
    [
        (5, "per_person", "from QQ11, which cover 95%"),
        (15, "per_person", None),
        (5, "total", None),
        (0.5, "total", "from QQ11"),
    ],
)
def test_rate_needs_90_percent_coverage_and_total_99(
    build_crosswalk, missing_population, kind, expected_detail
):
    rows = [f"QQ11,QQ13,1,{100 - missing_population},1", f"QQ12,QQ13,1,{missing_population},1"]
    value = convert_value({"QQ11": 10}, kind, build_crosswalk([MATRIX[0], *rows]), "QQ13")
    assert (value and (value.number, value.detail)) == (expected_detail and (10, expected_detail))


def test_only_a_recode_converts_without_a_kind(build_crosswalk):
    crosswalk = build_crosswalk(MATRIX)
    assert convert_value(OLD_VALUES, None, crosswalk, "QQ42").number == 7
    with pytest.raises(InputError, match=r"QQ13 needs .* `kind: total`"):
        convert_value(OLD_VALUES, None, crosswalk, "QQ13")


def test_custom_crosswalk_of_sizes_weights_a_merge(build_crosswalk):
    crosswalk = build_crosswalk(["from,to,weight", "QQ11,QQ13,300", "QQ12,QQ13,100"])
    value = convert_value(OLD_VALUES, "per_person", crosswalk, "QQ13")
    assert value.number == (10 * 300 + 30 * 100) / 400


def test_custom_crosswalk_of_shares_needs_populations_to_merge_rates(build_crosswalk):
    rows = ["QQ11,QQ13,1", "QQ12,QQ13,1", "QQ21,QQ22,0.75", "QQ21,QQ23,0.25"]
    crosswalk = build_crosswalk(["from,to,weight", *rows])
    assert convert_value(OLD_VALUES, "total", crosswalk, "QQ13").number == 10 + 30
    assert convert_value(OLD_VALUES, "total", crosswalk, "QQ22").number == 200 * 0.75
    with pytest.raises(InputError, match="needs the population of QQ11, QQ12"):
        convert_value(OLD_VALUES, "per_person", crosswalk, "QQ13")


def test_table_in_an_unlinked_edition_is_an_error(build_crosswalk):
    lookup = build_lookup({"QQ51": 1}, "total", build_crosswalk(MATRIX))
    with pytest.raises(InputError, match=r"regions QQ13 are not in .* which has QQ51"):
        lookup.check_editions("x", ["QQ13"])
