# Estimates from each wave's respondents and model, and the changes between waves.

DRAWS = (
    "<results>/work/waves/{wave}/{outcome}draws.pickle" if STUDY.model.what_if == "ensemble" else []
)


rule estimate_drivers:
    """Estimate one wave's drivers, explorer and calibration. Nothing is refitted."""
    input:
        data=WAVE_DATA,
        model="<results>/work/waves/{wave}/{outcome}model.json",
        draws=DRAWS,
        diagnostics="<results>/work/waves/{wave}/{outcome}diagnostics.json",
        selection="<results>/work/{outcome}selection.json",
        outcomes=FOLD_TABLES["outcomes"],
        priorities=list_outcome_tables(["priorities"]),
    output:
        tables=list_outcome_tables(schemas.DRIVER_TABLES),
    log:
        "<results>/logs/{outcome}estimate_drivers/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **job_params("estimate_drivers", settings=["model.seed", "report.minimum_base"]),
    script:
        "../workflow/scripts/estimate_drivers.py"


rule estimate_priorities:
    """Fit one wave's response ensemble, and estimate its priorities."""
    input:
        data=WAVE_DATA,
    output:
        response="<results>/work/waves/{wave}/{outcome}response.pickle",
        tables=list_outcome_tables(schemas.PRIORITY_TABLES),
    log:
        "<results>/logs/{outcome}estimate_priorities/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **job_params(
            "estimate_priorities",
            settings=MODEL_SETTINGS,
            untracked_settings=LEVEL_SETTINGS,
            headline_level=get_headline_level,
        ),
    script:
        "../workflow/scripts/estimate_priorities.py"


rule estimate_group_priorities:
    """Estimate one wave's priorities in each group of the breakdowns. Nothing is refitted."""
    input:
        data=WAVE_DATA,
        response=rules.estimate_priorities.output.response,
    output:
        tables=list_outcome_tables(["group_priorities"]),
    log:
        "<results>/logs/{outcome}estimate_group_priorities/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **job_params(
            "estimate_group_priorities",
            settings=["report.breakdowns", "report.split_by", "report.minimum_base"],
            headline_level=get_headline_level,
        ),
    script:
        "../workflow/scripts/estimate_group_priorities.py"


rule estimate_scenarios:
    """Estimate the study's scenarios in one wave. Nothing is refitted."""
    input:
        response=rules.estimate_priorities.output.response,
        data=WAVE_DATA,
        model="<results>/work/waves/{wave}/{outcome}model.json",
        draws=DRAWS,
        diagnostics="<results>/work/waves/{wave}/{outcome}diagnostics.json",
    output:
        tables=list_outcome_tables(["scenarios"]),
    log:
        "<results>/logs/{outcome}estimate_scenarios/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **job_params(
            "estimate_scenarios",
            settings=["scenarios", "report.level", "report.minimum_base"],
            untracked_settings=LEVEL_SETTINGS,
        ),
    script:
        "../workflow/scripts/estimate_scenarios.py"


rule describe_wave:
    """Estimate one wave's headline, regional shares, ratings and segments."""
    input:
        data=WAVE_DATA,
        model="<results>/work/waves/{wave}/{outcome}model.json",
        drivers="<results>/work/waves/{wave}/{outcome}drivers.parquet",
    output:
        tables=list_outcome_tables([*schemas.DESCRIPTION_TABLES, *schemas.SUBTREE_TABLES]),
        intermediate_tables=list_outcome_tables(["memberships"]),
    log:
        "<results>/logs/{outcome}describe_wave/{wave}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **job_params("describe_wave", settings=MODEL_SETTINGS),
    script:
        "../workflow/scripts/describe_wave.py"


rule compare_waves:
    """Compare each of one outcome's waves with the one before."""
    input:
        **{name: expand_waves(list_outcome_tables([name])) for name in ["drivers", "edges"]},
        data=expand_waves(WAVE_DATA),
        models=expand_waves(rules.fit_model.output.model),
    output:
        tables=expand("<results>/work/{{outcome}}{name}.parquet", name=schemas.COMPARISON_TABLES),
    log:
        "<results>/logs/{outcome}compare_waves.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        **job_params("compare_waves", settings=["report.minimum_base"], waves=list_outcome_waves),
    script:
        "../workflow/scripts/compare_waves.py"


rule track_answers:
    """Estimate every question's shares and measures in each wave, by group, and their changes."""
    input:
        data=expand(WAVE_DATA, wave=WAVES),
    output:
        tables=expand("<results>/work/answers/{name}.parquet", name=schemas.ANSWER_TABLES),
    log:
        "<results>/logs/track_answers.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        **job_params(
            "track_answers",
            settings=["report.breakdowns", "report.split_by", "report.minimum_base"],
            waves=WAVES,
            reported_waves=[study.latest for study in OUTCOME_STUDIES.values()],
            headline_levels={name: STUDY.get_headline_level(name) for name in STUDY.outcomes},
        ),
    script:
        "../workflow/scripts/track_answers.py"
