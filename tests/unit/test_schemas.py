import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stagewise.schemas import ALL_TABLES
from stagewise.schemas.reference import render_reference
from stagewise.schemas.table import Flag, Integer, Proportion, TableSchema, Text
from stagewise.schemas.values import Verdict

SCHEMA = TableSchema(
    "example",
    "An example",
    Text("name", "A name"),
    Text("verdict", "A verdict", values=Verdict),
    Proportion("share", "A share"),
    Integer("base", "A sample size", analyst_only=True),
    disclosure_columns=[Flag("pooled", "A flag")],
)
ROW = {"base": 20.0, "share": 1, "verdict": Verdict.SUPPORTED, "name": "age", "extra": 0}


@pytest.mark.parametrize("rows", [[ROW], pd.DataFrame([ROW], [7]), [("age", "supported", 1, 20)]])
def test_conform_selects_orders_and_casts_the_columns(rows):
    expected = pd.DataFrame({"name": ["age"], "verdict": "supported", "share": 1.0, "base": 20})
    pd.testing.assert_frame_equal(SCHEMA.conform(rows), expected)


def test_conform_fills_omitted_text_and_floats():
    row = SCHEMA.conform([{"verdict": "supported", "base": 1}]).iloc[0]
    assert row["name"] == ""
    assert np.isnan(row["share"])


def test_conform_rejects_a_frame_that_lacks_a_column():
    with pytest.raises(KeyError, match="share"):
        SCHEMA.conform(pd.DataFrame([ROW]).drop(columns="share"))


@pytest.mark.parametrize("rows", [[], pd.DataFrame()])
def test_empty_tables_are_valid_after_a_parquet_round_trip(rows, tmp_path):
    for schema in ALL_TABLES.values():
        schema.conform(rows, "2018", "y").to_parquet(tmp_path / "table.parquet")
        schema.validate(pd.read_parquet(tmp_path / "table.parquet"))


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda table: table.drop(columns="wave"), "has columns"),
        (lambda table: table.assign(extra=1), "has columns"),
        (lambda table: table.iloc[:, ::-1], "has columns"),
        (lambda table: table.assign(base=1.5), "'base' .* dtype float64, expected int64"),
        (lambda table: table.assign(verdict="maybe"), r"'verdict' .* values \['maybe'\]"),
    ],
)
def test_validate_rejects_a_table_that_differs_from_its_schema(corrupt, message):
    table = SCHEMA.conform([ROW], "2018")
    SCHEMA.validate(table)
    with pytest.raises(ValueError, match=message):
        SCHEMA.validate(corrupt(table))


def test_shareable_columns_exclude_analyst_columns_and_include_disclosure_columns():
    assert SCHEMA.shareable_column_names == ["wave", "name", "verdict", "share", "pooled"]


def test_importing_the_schemas_does_not_import_pandas():
    code = "import sys, stagewise.schemas; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_the_column_reference_is_current():
    reference = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(encoding="utf-8")
    assert reference == render_reference(), "run: python -m stagewise.schemas.reference docs"
