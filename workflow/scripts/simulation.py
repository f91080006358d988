"""Write the simulation's page and tables."""

from stagewise.runtime.job import open_job
from stagewise.runtime.table_files import read_tables
from stagewise.schemas.csv_format import write_csv
from stagewise.simulation.page import render_simulation_page

with open_job(globals()) as job:
    tables = read_tables(job.inputs["tables"])
    for name, table in tables.items():
        write_csv(table, job.get_output(name))
    job.get_output("page").write_text(render_simulation_page(**tables), encoding="utf-8")
