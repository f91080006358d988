"""Random tables in each layout and number format round-trip, or raise an actionable error."""

import itertools
import json
import random
from functools import partial

import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import ingest_file

from stagewise.config.files import TableFile
from stagewise.errors import InputError
from stagewise.readers.survey import read_survey

# The thousands separator and the decimal mark.
NUMBER_STYLES = [
    ("", "."),
    ("", ","),
    (",", "."),
    (".", ","),
    (" ", ","),
    ("\u00a0", ","),
    ("'", "."),
]
FILE_FORMATS = [",", ";", "\t", "|", "xlsx"]
PERIOD_STYLES = [
    *["{year}", "{year}p", "{year} 1)", "{year}\u00b9", "{year} [r]", "{year} (provisional)"],
    *["{year}-12-31", "31.12.{year}", "12/31/{year}", "1 January {year}", "{year}1231"],
    *["FY{year}", "{previous}/{short}", "{previous}-{short}", "FY {previous}/{year}"],
    *["Apr {previous} to Mar {year}", "Year ending March {year}", "Mid-{year}"],
]
NO_VALUE_MARKS = ["", ":", "NA", "[x]", "/", "..."]
REGION_NAMES = {"AT13": "Wien", "DE2": "Bayern", "EL": "Greece", "UKL": "Wales", "PT": "Portugal"}
EXAMPLE_COUNT = 12


def draw_numbers(generator, count):
    """Draw numbers whose formatted text is often ambiguous, such as `1.250` or `1,250`."""
    decimal_count, maximum = generator.choice([0, 0, 1, 3]), generator.choice([9, 2e4, 3e6])
    minimum = generator.choice([0, 1, -maximum])
    return [round(generator.uniform(minimum, maximum), decimal_count) + 0.0 for _ in range(count)]


def format_number(number, style):
    return f"{number:,.15g}".translate(str.maketrans(dict(zip(",.", style, strict=True))))


def write_rows(path, rows, file_format):
    if file_format == "xlsx":
        pd.DataFrame(rows).to_excel(path := path.with_suffix(".xlsx"), header=False, index=False)
    else:
        pd.DataFrame(rows).to_csv(path, sep=file_format, header=False, index=False)
    return path


def assert_round_trip(read, expected, file_format, style):
    """Assert that `read` returns `expected`, if necessary with the `decimal` that it suggests."""
    if (file_format, style) == (",", (".", ",")):
        # In a comma-separated file, `1.250` is read as a decimal unless `decimal` is set.
        assert read(decimal=",") == expected
        return
    try:
        actual = read()
    except InputError as error:
        assert f'`decimal: "{style[1]}"`' in str(error)
        actual = read(decimal=style[1])
    assert actual == expected


def read_indicator(path, **options):
    indicators = ingest_file(path, **options)
    assert not indicators.notices
    return indicators.tables["x"].dropna().set_index(["code", "year"])["value"].to_dict()


def draw_values(generator):
    """Return the codes, the years, and a number for all of their pairs but one."""
    codes = generator.sample(list(REGION_NAMES), generator.randint(2, 5))
    years = generator.sample(range(2005, 2026), generator.randint(2, 4))
    keys = generator.sample(list(itertools.product(codes, years)), len(codes) * len(years) - 1)
    return codes, years, dict(zip(keys, draw_numbers(generator, len(keys)), strict=True))


def build_layout(layout, regions, periods, cells, period_name):
    """Arrange `cells`, which has a row per region and a column per period, in `layout`."""
    if layout == "years across":
        return [
            ["Area", *periods],
            *([name, *row] for name, row in zip(regions, cells, strict=True)),
        ]
    if layout == "regions across":
        return [[period_name, *regions], *map(list, zip(periods, *cells, strict=True))]
    pairs = zip(itertools.product(regions, periods), itertools.chain(*cells), strict=True)
    return [["Area", period_name, "Traffic"], *([*key, cell] for key, cell in pairs)]


@pytest.mark.parametrize("style", NUMBER_STYLES, ids=repr)
@pytest.mark.parametrize("layout", ["long", "years across", "regions across"])
def test_plain_indicator_table_round_trips(tmp_path, layout, style):
    generator = random.Random(f"{layout}{style}")
    for _ in range(EXAMPLE_COUNT):
        codes, years, expected = draw_values(generator)
        period_style, mark = generator.choice(PERIOD_STYLES), generator.choice(NO_VALUE_MARKS)
        periods = [period_style.format(year=y, previous=y - 1, short=str(y)[2:]) for y in years]
        texts = {key: format_number(number, style) for key, number in expected.items()}
        cells = [[texts.get((code, year), mark) for year in years] for code in codes]
        regions = generator.choice([codes, [REGION_NAMES[code] for code in codes]])
        rows = build_layout(layout, regions, periods, cells, generator.choice(["Year", "As at"]))
        title = generator.choice([[], [["Rail traffic", *[""] * (len(rows[0]) - 1)]]])
        file_format = generator.choice(FILE_FORMATS)
        path = write_rows(tmp_path / "table.txt", [*title, *rows], file_format)
        assert_round_trip(partial(read_indicator, path), expected, file_format, style)


def format_eurostat(layout, codes, years, values, flag):
    keys = list(itertools.product(codes, years))
    if layout == "JSON-stat":
        indices = {"geo": codes, "time": list(map(str, years))}
        dimensions = {name: {"category": {"index": index}} for name, index in indices.items()}
        dataset = {"id": list(indices), "size": [len(codes), len(years)], "dimension": dimensions}
        return json.dumps(dataset | {"value": list(map(values.get, keys)), "status": flag})
    texts = {key: format_number(number, ("", ".")) for key, number in values.items()}
    if layout == "TSV":
        rows = [["unit,geo\\TIME_PERIOD", *map(str, years)]]
        rows += [[f"NR,{c}", *(f"{texts.get((c, y), ':')} {flag}" for y in years)] for c in codes]
        return "\n".join(map("\t".join, rows))
    label = ": Label" * (layout == "labelled SDMX-CSV")
    header = f"STRUCTURE,geo{label},TIME_PERIOD{label},OBS_VALUE{label},OBS_FLAG{label}\n"
    flag = flag and flag + label
    return header + "".join(f"x,{c}{label},{y},{texts.get((c, y), '')},{flag}\n" for c, y in keys)


@pytest.mark.parametrize("layout", ["TSV", "SDMX-CSV", "labelled SDMX-CSV", "JSON-stat"])
def test_eurostat_table_round_trips(tmp_path, layout):
    generator = random.Random(layout)
    for _ in range(EXAMPLE_COUNT):
        codes, years, expected = draw_values(generator)
        flag = generator.choice(["", "p", "bu", "i"])
        (tmp_path / "table").write_text(format_eurostat(layout, codes, years, expected, flag))
        assert read_indicator(tmp_path / "table") == expected


def read_amounts(path, **options):
    table = read_survey(path, TableFile(**options), ["Q1", "Q2"])
    numbers = table.parse_numbers("Q2", table.get_column("Q2").cells)
    return list(zip(table.get_column("Q1").cells, numbers, strict=True))


def draw_answers(generator):
    numbers = draw_numbers(generator, generator.choice([3, 40]))
    # A last row called Total that holds the sum would be dropped as a footer.
    if abs(sum(numbers[:-1]) - numbers[-1]) <= 0.5:
        return draw_answers(generator)
    return [(generator.choice(["Total", "Partial", "None", "Ja; oft"]), n) for n in numbers]


@pytest.mark.parametrize("style", NUMBER_STYLES, ids=repr)
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_survey_of_text_cells_round_trips(tmp_path, file_format, style):
    generator = random.Random(f"{file_format}{style}")
    for _ in range(EXAMPLE_COUNT):
        expected = draw_answers(generator)
        labels = generator.choice([[], [["Response", "Open-Ended Response"]], [["Why?", "Cost?"]]])
        rows = [["Q1", "Q2"], *labels, *([text, format_number(n, style)] for text, n in expected)]
        path = write_rows(tmp_path / "survey.txt", rows, file_format)
        assert_round_trip(partial(read_amounts, path), expected, file_format, style)


@pytest.mark.parametrize("kind", ["sav", "por", "dta", "xport", "sas7bdat", "parquet", "xlsx"])
def test_survey_of_typed_numbers_round_trips(tmp_path, kind):
    generator, path = random.Random(kind), tmp_path / f"survey.{kind}"
    write = {"parquet": pd.DataFrame.to_parquet, "xlsx": pd.DataFrame.to_excel}.get(kind)
    for _ in range(EXAMPLE_COUNT):
        expected = draw_answers(generator)
        (write or getattr(pyreadstat, f"write_{kind}"))(
            pd.DataFrame(expected, columns=["Q1", "Q2"]), str(path)
        )
        assert read_amounts(path) == expected
