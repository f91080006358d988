# The simulation study of sparse staged trees. It uses nothing of the study file.
#
# snakemake simulation --cores all [--config repeats=20]


rule simulate_trees:
    """Run the simulation for one bound on the number of parents."""
    output:
        intermediate_tables=expand(
            "<results>/work/simulation/{{max_parents}}/{name}.parquet", name=["accuracy", "timing"]
        ),
    log:
        "<results>/logs/simulate_trees/{max_parents}.log",
    wildcard_constraints:
        max_parents=r"\d+",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        **job_params("simulate_trees", repeat_count=config.get("repeats", 20)),
    script:
        "../workflow/scripts/simulate_trees.py"


rule simulation:
    """Write the simulation's page and tables."""
    input:
        tables=expand(rules.simulate_trees.output.intermediate_tables, max_parents=[2, 3, 4]),
    output:
        page="<results>/simulation/simulation.html",
        timing="<results>/simulation/timing.csv",
        accuracy="<results>/simulation/accuracy.csv",
    log:
        "<results>/logs/simulation.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **job_params("simulation", templates=TEMPLATES),
    script:
        "../workflow/scripts/simulation.py"
