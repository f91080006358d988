# The analyst's result tables. `publish_results` copies them to tables/.

SHARED_TABLE_PARTS = [
    *expand(list_wave_tables([*schemas.RECORD_TABLES, "sources"]), wave=WAVES),
    *rules.track_answers.output.tables,
]


rule tables:
    """Concatenate the parts of each table. A host workflow reads the CSV files by name."""
    input:
        parts=[
            *SHARED_TABLE_PARTS,
            *(path for prefix in OUTCOME_STUDIES for path in list_outcome_table_parts(prefix)),
        ],
    output:
        **{name: f"<results>/work/tables/{name}.csv" for name in schemas.TABLES},
        tables=expand("<results>/work/tables/{name}.parquet", name=schemas.TABLES),
    log:
        "<results>/logs/tables.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **job_params("tables", settings=["outcomes"], waves=WAVES),
    script:
        "../workflow/scripts/tables.py"
