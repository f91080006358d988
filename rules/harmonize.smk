# Each wave in the form that the analysis reads, and the shapes for its maps.

BOUNDARIES = ["<results>/work/boundaries.parquet"] if STUDY.geography.boundaries else []


rule harmonize_wave:
    """Recode one wave, join it to its regions' indicators, and discretize it."""
    input:
        survey="<results>/work/waves/{wave}/survey.pickle",
        indicators=INDICATORS,
        references=lambda wildcards: expand(
            "<results>/work/waves/{wave}/wave.pickle",
            wave=STUDY.list_reference_waves(wildcards.wave),
        ),
    output:
        data="<results>/work/waves/{wave}/wave.pickle",
        respondents="<results>/work/waves/{wave}/respondents.parquet",
        tables=list_wave_tables([*schemas.RECORD_TABLES, "inputs"]),
    log:
        "<results>/logs/harmonize_wave/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **job_params(
            "harmonize_wave",
            settings=[
                "outcomes",
                "survey.waves.{wave}",
                *(f"!survey.waves.*.{key}" for key in FILE_KEYS),
                "survey.regions",
                "survey.countries",
                "survey.scale_to_population",
                "variables",
                "!variables.*.label",
                "question_sets",
                *(f"!question_sets.*.{key}" for key in ["label", "item_labels"]),
                *(f"indicators.*.{key}" for key in ["formula", "kind", "max_age"]),
                "geography.population",
                "geography.area",
                "model.missing",
                "report.minimum_base",
            ],
        ),
    script:
        "../workflow/scripts/harmonize_wave.py"


rule cite_sources:
    """Add the study's citations. As a separate rule, a reworded citation refits nothing."""
    input:
        inputs="<results>/work/waves/{wave}/inputs.parquet",
    output:
        tables=list_wave_tables(["sources"]),
    log:
        "<results>/logs/cite_sources/{wave}.log",
    localrule: True
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **job_params("cite_sources", settings=["survey.source", "indicators.*.source"]),
    script:
        "../workflow/scripts/cite_sources.py"


rule prepare_boundaries:
    """Select and simplify the shapes of the latest wave's regions."""
    input:
        files=[] if BOUNDARY_DOWNLOADS else list_raw_inputs(STUDY.geography.boundaries),
        downloads=BOUNDARY_DOWNLOADS,
        indicators=INDICATORS,
        data=expand("<results>/work/waves/{wave}/wave.pickle", wave=STUDY.latest),
    output:
        shapes="<results>/work/boundaries.parquet",
    log:
        "<results>/logs/prepare_boundaries.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **job_params(
            "prepare_boundaries",
            settings=["geography.boundaries"],
            edition=STUDY.survey.waves[STUDY.latest].nuts,
        ),
    script:
        "../workflow/scripts/prepare_boundaries.py"
