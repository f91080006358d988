"""Label rows and footers are excluded from a survey, and unusual respondents are kept."""

import random

import pandas as pd
import pytest

from stagewise.config.files import TableFile
from stagewise.readers.survey import ALL_COLUMNS, read_survey

QUESTIONS = ["How satisfied are you?", "Your ticket"]
IMPORT_IDS = [f'{{"ImportId":"{key}"}}' for key in ("startDate", "QID1", "QID2")]
HEADERS = {
    "Qualtrics": [["StartDate", "Q1", "Q2"], ["Start Date", *QUESTIONS], IMPORT_IDS],
    "Qualtrics with two rows": [["StartDate", "Q1", "Q2"], ["Start Date", *QUESTIONS]],
    "Qualtrics legacy": [["V1", "Q1", "Q2"], ["ResponseID", *QUESTIONS]],
    "Qualtrics questions only": [["Q0", "Q1", "Q2"], ["Day of travel", *QUESTIONS]],
    "SurveyMonkey": [["Start Date", "Q1", "Q2"], ["", "Response", "Response"]],
}


@pytest.fixture(params=["csv", "xlsx"])
def read_rows(request, tmp_path):
    def read(rows, names=()):
        path = tmp_path / f"survey.{request.param}"
        write = pd.DataFrame.to_csv if request.param == "csv" else pd.DataFrame.to_excel
        write(pd.DataFrame(rows), path, header=False, index=False)
        return read_survey(path, TableFile(), names, ALL_COLUMNS)

    return read


def build_answers(row_count):
    generator = random.Random(row_count)
    return [
        [f"2024-05-{generator.randint(10, 30)}", generator.randint(1, 5), generator.choice("AB")]
        for _ in range(row_count)
    ]


def get_rows(table):
    return [list(row) for row in zip(*(column.cells for column in table.columns), strict=True)]


def format_rows(rows):
    return [list(map(str, row)) for row in rows]


@pytest.mark.parametrize("row_count", [3, 600])
@pytest.mark.parametrize("platform", HEADERS)
def test_platform_header_rows_become_labels(read_rows, platform, row_count):
    answers = build_answers(row_count)
    table = read_rows(
        [["Export", "", ""], *HEADERS[platform], *answers, *HEADERS[platform], *answers], ["Q1"]
    )
    assert get_rows(table) == format_rows(answers * 2)
    assert table.get_column("Q1").label == ("" if platform == "SurveyMonkey" else QUESTIONS[0])


def test_unit_row_is_excluded(read_rows):
    answers = build_answers(50)
    table = read_rows([["day", "time", "ticket"], ["date", "minutes", ""], *answers], ["time"])
    assert get_rows(table) == format_rows(answers)


@pytest.mark.parametrize("names", [["Modes - Tram"], ["Tram"], ["Rank - 2", "ID"], ["Modes"], []])
def test_matrix_question_columns_are_named_from_both_rows(read_rows, names):
    header = [
        ["ID", "Modes", "", "", "Rank", "", "Class", ""],
        ["", "Bus", "Tram", "Ferry", "1", "2", "Response", "Other (please specify)"],
    ]
    answers = [[n, "Bus" * (n % 2), "Tram" * (n % 3 > 0), "", 1, 2, "First", ""] for n in range(9)]
    table = read_rows([*header, *answers], [*names, "Class"])
    assert get_rows(table) == format_rows(answers)
    assert [table.get_column(name).name for name in names] == names
    assert table.header[3] == "Modes - Ferry"
    assert table.header[-2:] == ["Class", "Class - Other (please specify)"]


@pytest.mark.parametrize(
    "first_row",
    [
        ["2024-05-01", "Refused", "Refused"],
        ["", "NA", "NA"],
        ["", "Don't know", "A"],
        ["2024-05-01", 3, "Response"],
        ["", "", "Only once"],
    ],
)
def test_unusual_first_respondent_is_kept(read_rows, first_row):
    answers = [first_row, *build_answers(600)]
    assert get_rows(read_rows([["day", "Q1", "Q2"], *answers], ["Q1"])) == format_rows(answers)


@pytest.mark.parametrize("first_count", [1, 100])
def test_first_rows_of_a_sorted_file_are_kept(read_rows, first_count):
    answers = [["First", "Child", "No"]] * first_count + [["Second", "Adult", "Yes"]] * 600
    assert get_rows(read_rows([["class", "age", "again"], *answers], ["class"])) == answers


def test_first_respondent_with_free_text_and_an_unnamed_checkbox_is_kept(read_rows):
    answers = [[n % 5, f"Name {n}", f"Comment {n}", "x" * (n % 2)] for n in range(1, 30)]
    table = read_rows([["Q1", "name", "comment", ""], *answers], ["Q1"])
    assert get_rows(table) == format_rows(answers)


BODY = [["None", 2, "Yes"], ["Partial", 5, "No"]] * 10


@pytest.mark.parametrize(
    ("last_rows", "footer_count"),
    [
        ([["Total", 70, ""]], 1),
        ([["Total", "", 20]], 1),
        ([["Total", 3.5, "-"]], 1),
        ([["TOTAL:", "", ""], ["Source: our survey", "", ""]], 2),
        ([["Total", 2, "No"], ["Total", 72, ""]], 1),
        ([["Total", 2, "Yes"]], 0),
        ([["Total", 5, ""]], 0),
        ([["Total", 7, ""]], 0),
        ([["Total", 2, "Yes"], ["Total", 5, "No"], ["Total", "", ""]], 0),
        ([["Base fare", 2, "Yes"], ["Base fare", "", ""]], 0),
    ],
)
def test_last_row_is_dropped_only_if_it_is_a_total(read_rows, last_rows, footer_count):
    answers = [*BODY, *last_rows]
    table = read_rows([["support", "trips", "again"], *answers], ["support"])
    assert get_rows(table) == format_rows(answers[: len(answers) - footer_count])
