"""A result table's text stays text in a spreadsheet, and is read back exactly."""

import numpy as np
import pandas as pd
import pytest

from stagewise.schemas import TABLES
from stagewise.schemas.csv_format import read_csv, write_csv

FORMULAS = ["=1+1", "@A1", "+SUM(A1)", " =1", "-2+3|x"]
LABELS = ["-1", "+55", "15-54", "Κρήτη"]


def test_csv_escapes_formulas_but_not_signed_labels(tmp_path):
    write_csv(pd.DataFrame({"level": [*FORMULAS, *LABELS]}), tmp_path / "table.csv")
    lines = (tmp_path / "table.csv").read_text("utf-8").splitlines()
    assert lines == ["level", *(f"'{formula}" for formula in FORMULAS), *LABELS]


@pytest.mark.parametrize("row_count", [0, 2000])
def test_text_and_floats_survive_a_round_trip(tmp_path, row_count):
    texts = [*FORMULAS, *LABELS, "NA", "None", "nan", "", " ", "'=1", "''@", "'s", 'a,"b"\n', "\rc"]
    rng = np.random.default_rng(1)
    floats = [np.nan, np.inf, 5e-324, *rng.random(1997) * 10.0 ** rng.integers(-300, 300, 1997)]
    rows = pd.DataFrame({"first": np.resize(texts, 2000), "second": "01", "share": floats})
    table = TABLES["precedence"].conform(rows[:row_count], "2018", "True")
    write_csv(table, tmp_path / "table.csv")
    actual = read_csv(tmp_path / "table.csv", TABLES["precedence"])
    pd.testing.assert_frame_equal(actual, table, check_exact=True)


@pytest.mark.parametrize(
    "text", ["wave;step;respondents\n1;read;2\n", "Title,,\nwave,step,respondents\n"]
)
def test_table_saved_in_another_layout_is_rejected(text, tmp_path):
    (path := tmp_path / "sample.csv").write_text(text)
    with pytest.raises(ValueError, match="not the comma-separated header"):
        read_csv(path, TABLES["sample"])
