"""Concatenate the waves' and the outcomes' parts of each table."""

from stagewise.runtime.job import open_job
from stagewise.runtime.table_files import read_tables, write_tables
from stagewise.schemas.csv_format import write_csv

with open_job(globals()) as job:
    tables = read_tables(job.inputs["parts"])
    write_tables(job, tables)
    for name, table in tables.items():
        if not job.study.outcomes[1:]:
            table = table.drop(columns="outcome", errors="ignore")
        write_csv(table, job.get_output(name))
