"""Ingestion of indicator tables in every supported layout, as values by NUTS code and year."""

import json

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from support.preprocessing import ingest_file, read_values

from stagewise.errors import InputError


@pytest.fixture
def write_table(tmp_path):
    def write(text):
        (tmp_path / "table.txt").write_text(text, encoding="utf-8")
        return tmp_path / "table.txt"

    return write


SDMX = "DATAFLOW,LAST UPDATE,freq,sex,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG\n" + "".join(
    f"ESTAT:TGS1(1.0),19/04/23 11:00:00,A:Annual,{sex},{geo},2018,{value},\n"
    for sex, geo, value in [("T:Total", "AT:Austria", 3), ("F:Females", "AT:Austria", 2)]
)
EXPECTED_VALUES = {("AT", 2017): 1.5, ("AT", 2018): 1200.5, ("EL", 2017): 0, ("EL", 2018): 4}
LAYOUTS = {
    "old TSV": "unit,geo\\time\t2018 \t2017 \nNR,AT\t1200.5 \t1.5 p\n"
    "NR,EL\t4 \t0 \nNR,EU28\t9 \t9\n",
    "new TSV": "freq,unit,geo\\TIME_PERIOD\t2017 \t2018 \n"
    "A,NR,AT\t1.5 \t1200.5 \nA,NR,EL\t0 n\t4\n",
    "TSV from a spreadsheet": "freq,unit,geo\\time;2017;2018\n"
    "A,NR,AT;1,5\u00a0p;1200,5\nA,NR,EL;0 n;4\n",
    "TSV by time": "unit,time\\geo\tAT \tEL \nNR,2017\t1.5 \t0 \nNR,2018\t1200.5 \t4\n",
    "long from R": '"","geo","time","values"\n"1","AT",2017-01-01,1.5\n"2","AT",2018-01-01,1200.5\n'
    '"3","EL",2017-01-01,0\n"4","EL",2018-01-01,4\n"5","ATZZ",2018-01-01,NA\n',
    "long in German": "Land;Jahr;Fahrgäste\nÖsterreich;2017;1,5\nÖsterreich;2018;1.200,5\n"
    "Griechenland;2017;0\nGriechenland;2018;4\n",
    "long with notes": "Member,When,Traffic,Note\nAUT,2017,1.5,old method\nAUT,2018,1200.5,\n"
    "GRC,2017,0,\nGRC,2018,4,see text\n",
    "wide with title and units": "Passenger traffic\nin 2017 and 2018\n\n"
    ",2017,2018*\nUnit,pkm,pkm\n"
    'Austria,1.5,"1,200.5"\nGreece (1),0,4\nNorway,n/a,-\nAverage,0.8,602\n* provisional\n',
    "countries across": "Year,AT,GR\n2017,1.5,0\n2018,1200.5,4\n",
    "TSV with its columns reversed": "2018 \t2017 \tunit,geo\\time\n"
    "1200.5 \t1.5 p\tNR,AT\n4\t0\tNR,EL\n",
    "SDMX-CSV 2.0 with codes and labels": "STRUCTURE,STRUCTURE_ID,ACTION,unit: Unit,geo: Entity,"
    "TIME_PERIOD: Time,OBS_VALUE: Observation value,OBS_FLAG: Flag,CONF_STATUS: Status\n"
    + "".join(
        f"dataflow,ESTAT:T1(1.0): Table,I,NR: Number,{geo}: Name,{year},{value},p: provisional,\n"
        for (geo, year), value in EXPECTED_VALUES.items()
    ),
    "fiscal years across": "Country,2016/17,2017/18\nAT,1.5,1200.5\nEL,0,4\n",
    "dates under any header": "Land;Stand;Wert\nAT;31.12.2017;1,5\nAT;31.12.2018;1200,5\n"
    "EL;31.12.2017;0\nEL;31.12.2018;4\n",
    "a series called Total in the last rows": "sex,geo,2017,2018\n"
    "Total,AT,1.5,1200.5\nTotal,EL,0,4\n",
    "JSON-stat": json.dumps(
        {
            "id": ["geo", "time"],
            "size": [3, 2],
            "value": [1.5, 1200.5, 0, 4, None, None],
            "dimension": {
                "geo": {"category": {"index": ["AT", "EL", "NO"]}},
                "time": {"category": {"index": {"2018": 1, "2017": 0}}},
            },
        }
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_values(write_table, layout):
    assert read_values(path := write_table(LAYOUTS[layout])).to_dict() == EXPECTED_VALUES
    assert not ingest_file(path).notices


def test_cells_parse_to_values_and_flags(write_table):
    cells = ["12.3 p", ": c", ":", "0 n", "7 bu", ": @C", "0 z"]
    years = "\t".join(map(str, range(2011, 2018)))
    table = ingest_file(write_table(f"unit,geo\\time\t{years}\nNR,AT\t" + "\t".join(cells))).tables[
        "x"
    ]
    np.testing.assert_equal(list(table["value"]), [12.3, np.nan, np.nan, 0, 7, np.nan, np.nan])
    assert list(table["flags"]) == ["p", "c", "", "n", "bu", "c", "z"]


@pytest.mark.parametrize("status", "CNP")
@pytest.mark.parametrize(
    "text",
    [
        "unit,geo\\time\t2017\t2018\nNR,AT\t1 \t: @{}\n",
        "DATAFLOW,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG,CONF_STATUS\nx,AT,2017,1,,F\nx,AT,2018,,,{}\n",
    ],
)
def test_every_confidentiality_status_gives_flag_c(write_table, text, status):
    assert list(ingest_file(write_table(text.format(status))).tables["x"]["flags"]) == ["", "c"]


@pytest.mark.parametrize(
    ("cell", "value", "flags"),
    [
        *[(mark, np.nan, "") for mark in ("[x]", "[w]", "/", ".", "...", "\u2013", "x", "()", "*")],
        *[("[c]", np.nan, "c"), ("[z]", np.nan, "z"), ("[low]", 0, "n"), ("7 [note 2]", 7, "")],
        *[("7.5 [p]", 7.5, "p"), ("(7.5)", 7.5, "u"), ("7 bu", 7, "bu"), ("0 n", 0, "n")],
    ],
)
def test_markers_of_statistical_offices_parse_to_values_and_flags(write_table, cell, value, flags):
    table = ingest_file(write_table(f"geo,2018\nAT,{cell}\nBE,1\n")).tables["x"]
    np.testing.assert_equal(list(table.loc[0, ["value", "flags"]]), [value, flags])


@pytest.mark.parametrize(
    "text",
    [
        "unit,geo\\time\t2017-Q1\t2017-Q2\t2017-Q3\t2017-Q4\t2018-Q1\nNR,AT\t1\t2\t3\t4 p\t9\n",
        "geo,year,quarter,value\nAT,2017,4,4\nAT,2017,1,1\nAT,2017,2,2\nAT,2017,3,3\nAT,2018,1,9\n",
        "geo,Ref,value\n" + "".join(f"AT,Q{q} 2017,{q}\n" for q in (4, 3, 2, 1)) + "AT,Q1 2018,9\n",
    ],
)
def test_quarters_combine_and_an_incomplete_year_has_no_sum(write_table, text):
    assert read_values(write_table(text), annual="sum").to_dict() == {("AT", 2017): 10}
    assert read_values(write_table(text), annual="mean").to_dict() == {("AT", 2017): 2.5}
    assert read_values(write_table(text), annual="last").to_dict() == {
        ("AT", 2017): 4,
        ("AT", 2018): 9,
    }


@pytest.mark.parametrize("where", [{"sex": "F"}, {"Sex": "females"}])
def test_where_selects_by_code_or_label(write_table, where):
    indicators = ingest_file(write_table(SDMX), where=where)
    assert list(indicators.tables["x"]["value"]) == [2]
    assert indicators.origins["x"].series == "freq=A, sex=F"
    assert indicators.origins["x"].source == "Eurostat, tgs1, doi:10.2908/TGS1"


@pytest.mark.parametrize("where", [{}, {"sex": "M"}])
def test_where_without_a_unique_series_lists_the_dimension_values(write_table, where):
    with pytest.raises(InputError, match=r"indicators.x.where.* sex .*F \(Females\), T \(Total\)"):
        ingest_file(write_table(SDMX), where=where)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("geo,year,value\nAT,2018,1\nAT,2018,2\n", "different values for AT in 2018, in rows 2, 3"),
        ("geo,year,unit,value\nAT,2018,EUR,1\nSE,2018,SEK,9\n", "unit is one of EUR, SEK"),
        ("geo,year,value\nAT,2018,about 5\nBE,2018,4\n", "row 2: 'about 5' for AT"),
        ("geo,time,value\nAT,2018-Q1,5\n", "part of a year.* 2018-Q1.*`annual: mean`"),
        ("geo,Day,value\nAT,31/12/18,5\n", "'31/12/18' is not a year or a date"),
        ("country,year,km,fare\nAT,2018,1,2\n", "several columns of numbers: km, fare"),
        ("country,km 2018,fare 2017\nAT,1,2\n", "several measures by year: km, fare"),
        (",km,fare\ncountry,2018,2018\nAT,1,2\n", "several columns for one year"),
        ("line,year,value\nS1,2018,1\n", "no column of NUTS codes"),
        ('country,2018\nAT,"1,234"\nBE,12\n', "could mean 1234 or 1.234"),
        ("geo,2018\nAT,950 m\nBE,1.2 bn\n", "'950 m' for AT is not a number"),
        ("geo,2018\nAT,1.2 bn\n", "'1.2 bn' for AT is not a number"),
        ("geo,2018\nAT,7 eur\n", "'7 eur' for AT is not a number"),
        ("geo,2018\nAT,1.250\nBE,880\n", "could mean 1.25 or 1250"),
        ("geo,2017,2018 new basis\nAT,1,2\n", "'2018 new basis' continue the series"),
        ("geo,Mar-18\nAT,1\n", "'Mar-18' is not a year or a date"),
        ("geo,year,quarter,value\nAT,2018,Early,5\nAT,2018,Late,6\n", "quarter: VALUE"),
        ("geo,2018-01,2018-02\nAT,1,2\n", "2 values a year"),
        ("geo,year,quarter,value\nAT,2018,1,5\nAT,2018,2,6\n", "2 values a year"),
        ("Year,BE,FR,XY,QQ\n2018,1,2,3,4\n", "do not look like country codes"),
        ('{"value": [1', "not a whole JSON-stat"),
    ],
)
def test_an_ambiguous_table_is_an_error_that_names_the_cause(write_table, text, message):
    with pytest.raises(InputError, match=message):
        ingest_file(write_table(text))


@pytest.mark.parametrize(
    ("text", "spec", "year"),
    [
        ("Country,Rail km 2018,Fare 2017\nAT,1990,2\n", {"column": "Rail km"}, 2018),
        ("geo,NUTS 2021 name,Fare at 2015 prices\nAT,Austria,1990\n", {"year": 2016}, 2016),
        ("geo,Last update,value\nAT,2024-01-01,1990\n", {"year": 2016}, 2016),
        ("geo,2017,31.12.2018\nAT,,1990\n", {}, 2018),
        ("Country,Fare,km\nAT,1990,2\n", {"column": "Fare", "year": 2016}, 2016),
        ("Country,class,year,value\nAT,1,2018,1990\nAT,2,2018,2\n", {"where": {"class": 1}}, 2018),
    ],
)
def test_one_of_several_measures_is_selected(write_table, text, spec, year):
    assert read_values(write_table(text), **spec).to_dict() == {("AT", year): 1990}


def test_unambiguous_names_are_resolved_and_others_reported(write_table):
    names = ["Wien", "Κρήτη", "Thueringen", "Limburg", "Atlantis", "KS"]
    indicators = ingest_file(
        write_table(pd.DataFrame({"Name": names, 2018: range(1, 7)}).to_csv(index=False))
    )
    table = indicators.tables["x"]
    assert dict(table[["code", "value"]].to_numpy()) == {"AT13": 1, "EL43": 2, "DEG": 3, "XK": 6}
    assert "Atlantis, Limburg (BE22 or NL42)" in indicators.notices[0].message


def test_workbook_with_merged_cells_is_read_by_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "market.xlsx") as book:
        book.add_worksheet("Contents").write("A1", "Market monitoring")
        for name, factor in [("Traffic", 1), ("Fares", 2)]:
            sheet = book.add_worksheet(name)
            sheet.write_row("B3", ["Country", "Year", name])
            sheet.merge_range("B4:B5", "UK")
            sheet.write_column("C4", [2017, 2018])
            sheet.write_column("D4", [1.125 * factor, 3 * factor])
    assert read_values(path, sheet="traffic").to_dict() == {("UK", 2017): 1.125, ("UK", 2018): 3}
    with pytest.raises(InputError, match="several sheets: Traffic, Fares"):
        ingest_file(path)


def test_data_browser_workbook_gives_values_flags_and_doi(tmp_path):
    rows = [
        ["Data extracted on 01/01/2025 from [ESTAT]"],
        ["Dataset: ", "Density [demo_r_d3dens__custom_1]"],
        ["Last updated: ", "01/01/2025"],
        [],
        ["Unit of measure [UNIT]", "", "Persons per square kilometre [PER_KM2]"],
        [],
        ["TIME", "TIME", "2017", "", "2018", ""],
        ["GEO (Codes)", "GEO (Labels)"],
        ["AT13", "Wien", 4700.125, "e", ":", "c"],
    ]
    with xlsxwriter.Workbook(path := tmp_path / "export.xlsx") as book:
        sheet = book.add_worksheet("Sheet 1")
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    indicators = ingest_file(path, where={"unit": "PER_KM2"})
    assert indicators.tables["x"].fillna(-1).to_numpy().tolist() == [
        ["AT13", 2017, 4700.125, "e"],
        ["AT13", 2018, -1, "c"],
    ]
    assert "10.2908/DEMO_R_D3DENS" in indicators.origins["x"].source
