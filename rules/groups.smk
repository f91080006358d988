# A page and slides for each group of `report.split_by`. Without that key, no job is requested.

GROUP_WAVE_TABLES = ["variables", "headline", "places", "drivers", "ratings"]
GROUP_STUDY_TABLES = [*schemas.PRIORITY_TABLES, "group_priorities", "crosstabs", "trend"]


checkpoint find_groups:
    """Name a directory for each group that reaches the minimum base in the latest wave."""
    input:
        data=expand(WAVE_DATA, wave=STUDY.latest),
    output:
        groups="<results>/work/groups.json",
    log:
        "<results>/logs/find_groups.log",
    # A split that cannot be made stops the run before the models are fitted.
    priority: 1
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=5,
    params:
        **job_params("find_groups", settings=["report.split_by", "report.minimum_base"]),
    script:
        "../workflow/scripts/find_groups.py"


rule write_group_report:
    """Write one group's page and slides, from the shareable tables."""
    input:
        **{
            f"outcome_{index}": expand(
                [
                    *list_outcome_tables(GROUP_WAVE_TABLES, "shareable/"),
                    *expand(
                        "<results>/work/{{outcome}}shareable/{name}.parquet",
                        name=GROUP_STUDY_TABLES,
                    ),
                ],
                outcome=prefix,
                wave=study.latest,
            )
            for index, (prefix, study) in enumerate(OUTCOME_STUDIES.items())
        },
        tables=rules.disclose_answers.output.intermediate_tables,
        models=list(LATEST_MODELS.values()),
        groups=rules.find_groups.output.groups,
    output:
        report=directory("<results>/work/groups/{group}"),
    log:
        "<results>/logs/write_group_report/{group}.log",
    wildcard_constraints:
        group="[^/]+",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **job_params("write_group_report", settings=["*"], templates=TEMPLATES),
    script:
        "../workflow/scripts/write_group_report.py"
