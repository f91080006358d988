"""The workbook's declarations, names and cells, without a workflow run."""

import io
import random

import pytest
import xlsxwriter

from stagewise.report.workbook.layout import choose_sheet_name, count_lines
from stagewise.report.workbook.specs import SHEET_SPECS
from stagewise.schemas import TABLES

# These are labelled row by row, from more than their own value.
COMPUTED_LABELS = {"measure", "label"}


def test_every_table_is_a_sheet_unless_another_sheet_covers_it():
    assert set(TABLES) - set(SHEET_SPECS) == {
        *["headline", "segment_rules", "stages", "references", "order", "routes", "notices"],
        "choice",
    }


@pytest.mark.parametrize("name", SHEET_SPECS)
def test_sheet_shows_only_shareable_columns_and_labels_all_their_values(name):
    schema, columns = TABLES[name], SHEET_SPECS[name].columns
    derived = {"conditions", "other_context", "other_stage"}
    assert set(columns) - derived <= set(schema.shareable_column_names)
    assert len({heading.text for heading in columns.values()}) == len(columns)
    for column in (*schema.columns, *schema.disclosure_columns):
        if column.name in set(columns) - COMPUTED_LABELS:
            values = {True, False} if column.dtype == "bool" else set(column.values) - {""}
            assert set(columns[column.name].labels) == values, column.name


def test_any_translation_gives_a_valid_unique_sheet_name():
    rng = random.Random(1)
    parts = ["History", "'", " ", "[/]", "Ä" * 29, "ä" * 29, ":?*\\", "x"]
    with xlsxwriter.Workbook(io.BytesIO(), {"in_memory": True}) as workbook:
        names = []
        for _ in range(100):
            names.append(choose_sheet_name("".join(rng.choices(parts, k=rng.randrange(4))), names))
            # XlsxWriter raises an exception for a name that is invalid, too long or a duplicate.
            assert workbook.add_worksheet(names[-1]).name == names[-1] != "History"


@pytest.mark.parametrize(
    ("text", "expected"), [("short", 1), ("a\nb", 2), ("several words to wrap", 3), ("東" * 10, 2)]
)
def test_line_count_allows_for_breaks_and_wide_characters(text, expected):
    assert count_lines(text, 12) == expected
