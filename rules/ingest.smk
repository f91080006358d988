# The raw files: the columns that each wave uses, and all indicators.

# `url` is masked in the params, so a job also tracks the path of its download.
FILE_KEYS = ["file", "url", "sha256", "sheet", "encoding", "separator", "decimal"]
INDICATORS = (
    ["<results>/work/indicators.pickle"] if STUDY.indicators or STUDY.geography.crosswalks else []
)


rule ingest_survey:
    """Read the columns that the study uses from one wave's file."""
    input:
        file=lambda wildcards: list_raw_inputs(
            filter(None, [STUDY.survey.waves[wildcards.wave].file])
        ),
        download=lambda wildcards: WAVE_DOWNLOADS.get(wildcards.wave, []),
    output:
        survey="<results>/work/waves/{wave}/survey.pickle",
    log:
        "<results>/logs/ingest_survey/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **job_params(
            "ingest_survey",
            settings=[
                f"survey.waves.{{wave}}.{key}"
                for key in [*FILE_KEYS, "region", "replicate_weights"]
            ],
            download_path=lambda wildcards: WAVE_DOWNLOADS.get(wildcards.wave),
            column_names=lambda wildcards: STUDY.list_used_columns(wildcards.wave),
        ),
    script:
        "../workflow/scripts/ingest_survey.py"


rule ingest_indicators:
    """Read every indicator table and crosswalk."""
    input:
        files=list_raw_inputs(STUDY.indicator_files.values()),
        downloads=list(INDICATOR_DOWNLOADS.values()),
    output:
        indicators="<results>/work/indicators.pickle",
    log:
        "<results>/logs/ingest_indicators.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **job_params(
            "ingest_indicators",
            settings=[
                "geography.crosswalks",
                "indicators",
                *(
                    f"!indicators.*.{key}"
                    for key in ["formula", "kind", "max_age", "source", "unit"]
                ),
            ],
            download_paths=INDICATOR_DOWNLOADS,
        ),
    script:
        "../workflow/scripts/ingest_indicators.py"
