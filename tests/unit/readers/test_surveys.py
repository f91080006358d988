"""Survey files in every supported format and dialect."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from stagewise import limits
from stagewise.config.files import TableFile
from stagewise.errors import InputError
from stagewise.preprocessing.column_values import ColumnValues
from stagewise.readers.numbers import normalize_codes
from stagewise.readers.survey import read_survey

NAMES = ["town", "rating", "weight"]
CLEAN = "town,rating,weight\nZürich,1,0.5\nÎle-de-France,2,1.25\nNone,,2\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "town": ["Zürich", "Île-de-France", "None"],
    "rating": ["1", "2", ""],
    "weight": ["0.5", "1.25", "2"],
}
FRAME = pd.DataFrame({"town": EXPECTED["town"], "rating": [1, 2, None], "weight": [0.5, 1.25, 2]})


def read_table(path, names=NAMES, **options):
    return read_survey(path, TableFile(**options), names)


def get_codes(table, names=NAMES):
    return {name: list(normalize_codes(table.get_column(name).cells)) for name in names}


def build_zip(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return buffer.getvalue()


@pytest.fixture
def write_file(tmp_path):
    def write(data):
        path = tmp_path / "survey.dat"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    return write


DIALECTS = {
    "clean": CLEAN,
    "semicolons with decimal commas": SEMICOLONS,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 without a byte order mark": SEMICOLONS.encode("utf-16-le"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": "Rail survey, spring 2024\n\n" + SEMICOLONS,
    "title that names a column": "rating\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "header in another case": CLEAN.replace("town,rating", "Town,*RATING"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header repeated": CLEAN.replace("None", "town,rating,weight\nNone"),
    "total and footnote": CLEAN + "Total,3,3.75\nSource: our survey\n",
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "Qualtrics": CLEAN.replace("weight\n", 'weight\nA?,B?,C?\n"{""ImportId"":""A""}",b,c\n'),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zip with a codebook": build_zip(survey_csv=CLEAN, codebook_pdf="%PDF", readme_txt="Hello"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_dialect_gives_the_same_table(write_file, dialect):
    assert get_codes(read_table(write_file(DIALECTS[dialect]))) == EXPECTED


WRITERS = {
    "sav": lambda path: pyreadstat.write_sav(FRAME, str(path)),
    "zsav": lambda path: pyreadstat.write_sav(FRAME, str(path), compress=True),
    "dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "old dta": lambda path: FRAME.to_stata(path, write_index=False, version=114),
    "sas7bdat": lambda path: pyreadstat.write_sas7bdat(FRAME, str(path)),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, str(path)),
    "parquet": lambda path: FRAME.astype({"town": "category"}).to_parquet(path),
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
}


@pytest.mark.parametrize("file_format", WRITERS)
def test_each_format_gives_the_same_values_for_the_selected_columns(tmp_path, file_format):
    WRITERS[file_format](path := tmp_path / f"survey.{file_format.split()[-1]}")
    options = {"encoding": "cp1252"} if file_format == "old dta" else {}
    assert get_codes(read_table(path, **options)) == EXPECTED
    assert [column.name for column in read_table(path, ["rating"], **options).columns] == ["rating"]


@pytest.mark.parametrize("file_format", ["sav", "dta", "sas7bdat", "parquet", "xlsx"])
def test_truncated_file_is_an_error(tmp_path, file_format):
    WRITERS[file_format](path := tmp_path / f"survey.{file_format}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"survey\..* cannot be"):
        read_table(path)


def test_truncated_sas_transport_file_is_an_error(tmp_path):
    pyreadstat.write_xport(pd.concat([FRAME] * 9), str(path := tmp_path / "survey.xpt"))
    path.write_bytes(path.read_bytes()[:-130])
    with pytest.raises(InputError, match="truncated"):
        read_table(path)


def test_spss_labels_and_missing_ranges_are_read(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q": [1, 2, 97, 99]}),
        str(path := tmp_path / "survey.sav"),
        column_labels={"q": "Question"},
        variable_value_labels={"q": {1: "Yes", 99: "DK"}},
        missing_ranges={"q": [{"lo": 90, "hi": 99}]},
    )
    column = read_table(path, ["q"]).get_column("q")
    assert (column.label, column.value_labels) == ("Question", {"1": "Yes", "99": "DK"})
    assert set(column.declared_missing) == {"97", "99"}


def test_stata_labels_and_tagged_missing_values_are_read(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"q": [1, 2, "a"]}, dtype=object),
        str(path := tmp_path / "survey.dta"),
        variable_value_labels={"q": {1: "Yes", 2: "No", "a": "Refusal"}},
        missing_user_values={"q": ["a"]},
    )
    column = read_table(path, ["q"]).get_column("q")
    assert list(normalize_codes(column.cells)) == ["1", "2", "a"]
    assert column.value_labels == {"1": "Yes", "2": "No", "a": "Refusal"}
    assert column.declared_missing == ("a",)


def test_spss_string_missing_code_keeps_its_spelling(tmp_path):
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(pd.DataFrame({"q": ["01", "02"]}), str(path), missing_ranges={"q": ["01"]})
    assert list(ColumnValues.from_column(read_table(path, ["q"]).get_column("q")).is_missing) == [
        True,
        False,
    ]


@pytest.mark.parametrize("has_tagged_missing", [False, True])
def test_single_precision_numbers_get_their_shortest_text(tmp_path, has_tagged_missing):
    path = tmp_path / "survey.dta"
    pd.DataFrame({"q": np.float32([0.7, 1.1, np.nan])}).to_stata(path, write_index=False)
    if has_tagged_missing:
        # Stata's float32 bit patterns for `.` and `.a`.
        path.write_bytes(path.read_bytes().replace(b"\0\0\0\x7f", b"\0\x08\0\x7f"))
    assert list(read_table(path, ["q"]).get_column("q").cells) == [
        "0.7",
        "1.1",
        "a" * has_tagged_missing,
    ]


def test_date_column_tolerates_out_of_range_dates_and_missing_codes(tmp_path):
    # 2020-01-02 in seconds since 1582-10-14 (SPSS), and days since 1960 (Stata) and 1970 (Parquet).
    options = {"variable_format": {"d": "DATE11"}, "missing_ranges": {"d": [99]}}
    pyreadstat.write_sav(
        pd.DataFrame({"d": [13797302400, 1e15, 99]}), str(tmp_path / "sav"), **options
    )
    options = {"variable_format": {"d": "%td"}, "missing_user_values": {"d": ["a"]}}
    pyreadstat.write_dta(
        pd.DataFrame({"d": [21916, 99999999, "a"]}), str(tmp_path / "dta"), **options
    )
    pq.write_table(pa.table({"d": pa.array([18263, 99999999, None], pa.date32())}), tmp_path / "pq")
    for name in ("sav", "dta", "pq"):
        column = read_table(tmp_path / name, ["d"]).get_column("d")
        assert column.cells[0] == "2020-01-02"
        assert list(ColumnValues.from_column(column).is_missing[column.codes]) == [
            False,
            False,
            True,
        ]


@pytest.mark.parametrize("start", [b"RDX3\nX\n", b"X\n\0\0\0\3"])
def test_r_data_file_is_reported_as_unsupported(write_file, start):
    with pytest.raises(InputError, match="R data file"):
        read_table(write_file(gzip.compress(start + bytes(20))))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Łódź", "cp1250"), ("София", "cp1251"), ("Zürich", "cp1252"), ("Κρήτη", "cp1253")],
)
@pytest.mark.parametrize("file_format", ["csv", "old dta"])
def test_code_page_must_be_specified(write_file, text, encoding, file_format):
    path = write_file(f"town\n{text}\n".encode(encoding))
    if file_format == "old dta":
        pd.DataFrame({"town": [text.encode(encoding).decode("latin-1")]}).to_stata(
            path, version=114
        )
    with pytest.raises(InputError, match=f"`encoding: {encoding}`"):
        read_table(path, ["town"])
    assert list(read_table(path, ["town"], encoding=encoding).get_column("town").cells) == [text]


@pytest.mark.parametrize("text", ["1.250", "1,250"])
def test_numeric_cells_imply_no_decimal_mark_for_text_cells(tmp_path, text):
    with xlsxwriter.Workbook(path := tmp_path / "survey.xlsx") as workbook:
        workbook.add_worksheet().write_column("A1", ["km", 880.5, text])
    table = read_table(path, ["km"])
    with pytest.raises(InputError, match="could mean"):
        table.parse_numbers("km", table.get_column("km").cells)
    table = read_table(path, ["km"], decimal="," if "." in text else ".")
    assert list(table.parse_numbers("km", table.get_column("km").cells)) == [880.5, 1250]


def test_sheet_is_selected_by_its_columns_and_a_tie_is_an_error(tmp_path):
    path = tmp_path / "survey.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"About": ["our survey"]}).to_excel(workbook, sheet_name="Notes")
        FRAME.to_excel(workbook, sheet_name="2023")
        FRAME[["town"]][:1].to_excel(workbook, sheet_name="2024")
    assert get_codes(read_table(path)) == EXPECTED
    with pytest.raises(InputError, match="several sheets: 2023, 2024"):
        read_table(path, ["town"])
    assert len(read_table(path, ["town"], sheet="2024").row_numbers) == 1


def test_workbook_with_only_a_chart_sheet_is_an_error(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "survey.xlsx") as workbook:
        chart = workbook.add_chart({"type": "bar"})
        chart.add_series({"values": "={1,2}"})
        workbook.add_chartsheet().set_chart(chart)
    with pytest.raises(InputError, match="no worksheet"):
        read_table(path)


def test_opendocument_workbook_is_read(write_file):
    cell = '<table:table-row><table:table-cell office:value-type="{}/></table:table-row>'
    rows = cell.format('string" office:string-value="q"') + cell.format('float" office:value="2"')
    with zipfile.ZipFile(path := write_file(""), "w") as workbook:
        workbook.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        workbook.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        workbook.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert list(read_table(path, ["q"]).get_column("q").cells) == ["2"]


def test_numeric_cell_never_has_a_thousands_separator(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "survey.xlsx") as workbook:
        workbook.add_worksheet().write_column("A1", ["weight", 1.234, "0,5"])
    table = read_table(path, ["weight"])
    assert list(table.parse_numbers("weight", table.get_column("weight").cells)) == [1.234, 0.5]


def test_column_name_match_ignores_punctuation_but_not_digit_groups(write_file):
    table = read_table(write_file("Q1.2,Q11\n1,2\n"), ["q1_2", "q1_1"])
    assert table.get_column("q1_2").name == "Q1.2"
    with pytest.raises(InputError, match="no column 'q1_1'"):
        table.get_column("q1_1")


def test_answer_equal_to_its_column_name_is_kept(write_file):
    assert list(read_table(write_file("y\ny\nn\n"), ["y"]).get_column("y").cells) == ["y", "n"]


def test_duplicate_column_name_is_an_error_only_if_used(write_file):
    table = read_table(write_file("q1,q1,q2\n1,2,3\n"), ["q1", "q2"])
    assert list(table.get_column("q2").cells) == ["3"]
    with pytest.raises(InputError, match="2 columns named 'q1'"):
        table.get_column("q1")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN + "Paris, France,1,1\n", "row 5: 4 cells under a header of 3"),
        (CLEAN.replace("1.25", '"1.25'), "line 3: a quote is not closed"),
        ("", "is empty"),
        ("town,rating,weight\n", "no rows"),
        ("<!DOCTYPE html>\n<html>Please log in</html>", "web page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "truncated"),
        (build_zip(a_csv=CLEAN, b_csv=CLEAN), "several files: a.csv, b.csv"),
    ],
)
def test_file_that_would_lose_or_shift_rows_is_an_error(write_file, data, message):
    with pytest.raises(InputError, match=message):
        read_table(write_file(data))


def test_free_text_with_unescaped_quotes_or_long_words_loses_no_row(write_file):
    texts = ['"Great" service', '5" screen', "x" * 50_000, '"two\nlines"']
    table = read_table(
        write_file("comment,rating\n" + "".join(f"{t},{n}\n" for n, t in enumerate(texts)))
    )
    assert list(table.get_column("rating").cells) == ["0", "1", "2", "3"]


def test_short_rows_are_padded_and_reported(write_file):
    table = read_table(write_file(CLEAN + "Bern,4\n"))
    assert get_codes(table)["weight"][-1] == ""
    assert "fewer cells" in table.notes[0] and table.notes[0].endswith(": 5.")


def test_explicit_encoding_and_separator_are_used(write_file):
    table = read_table(
        write_file("town:rating\nŁódź:1\n".encode("cp1250")), encoding="cp1250", separator=":"
    )
    assert list(table.get_column("town").cells) == ["Łódź"]


@pytest.mark.parametrize(
    ("limit", "size", "data"),
    [
        ("MAX_FILE_BYTES", 20, CLEAN),
        ("MAX_UNPACKED_BYTES", 20, gzip.compress(CLEAN.encode(), mtime=0)),
        ("MAX_UNPACKED_BYTES", 20, build_zip(survey_csv=CLEAN)),
        ("MAX_ROWS", 2, CLEAN),
    ],
)
def test_error_for_an_oversized_file_states_the_limit(write_file, monkeypatch, limit, size, data):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match=f"limit of {size} "):
        read_table(write_file(data))


ANSWER_TEXTS = [
    "Yes, often",
    "Très bien",
    "Ö",
    "€5",
    "don\u2019t know",
    '<5 & "x"',
    "a;b",
    "Île",
    "1,5",
    "NA",
]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    rows=st.lists(st.tuples(st.sampled_from(ANSWER_TEXTS), st.integers(0, 9).map(str)), min_size=1),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)
def test_csv_module_output_round_trips(tmp_path_factory, rows, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("q", "n"), *rows])
    table = read_table(path, ["q", "n"], encoding="cp1252" if encoding == "cp1252" else None)
    assert list(zip(table.get_column("q").cells, table.get_column("n").cells, strict=True)) == rows
