"""Tables are validated between jobs."""

from types import SimpleNamespace

import pandas as pd
import pytest

from stagewise.runtime.job import Job
from stagewise.runtime.table_files import read_tables, write_tables

PRECEDENCE = pd.DataFrame({"first": ["a"], "second": ["b"], "share": [0.5]})


@pytest.fixture
def job(tmp_path):
    return Job(
        SimpleNamespace(outcome="y"),
        {},
        {},
        {"tables": [tmp_path / "precedence.parquet"]},
        {"wave": "2020"},
        1,
    )


def test_written_table_starts_with_the_wave_and_the_outcome(job):
    write_tables(job, {"precedence": PRECEDENCE})
    table = read_tables(job.outputs["tables"])["precedence"]
    assert table.to_numpy().tolist() == [["2020", "y", "a", "b", 0.5]]


@pytest.mark.parametrize(
    "table",
    [PRECEDENCE.drop(columns="share"), PRECEDENCE.assign(extra=1), PRECEDENCE.assign(share="half")],
)
def test_table_that_violates_its_schema_is_not_written(job, table):
    with pytest.raises(ValueError, match="precedence"):
        write_tables(job, {"precedence": table})
    assert not job.get_output("tables").exists()
