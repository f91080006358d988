# From a survey and regional indicators to a report.
#
# snakemake --cores all [--config study=STUDY.yaml out=DIR]

from snakemake.utils import min_version

from stagewise.runtime.snakemake_internals import is_main_snakefile, list_required_outputs
from stagewise.runtime.startup import protect_user_files, start_run

min_version("9.27")

CONTEXT = start_run(workflow, config)


pathvars:
    results=str(CONTEXT.output_directory.root),


include: "rules/common.smk"
include: "rules/download.smk"
include: "rules/ingest.smk"
include: "rules/harmonize.smk"
include: "rules/model.smk"
include: "rules/analyze.smk"
include: "rules/tables.smk"
include: "rules/disclose.smk"
include: "rules/report.smk"
include: "rules/groups.smk"
include: "rules/publish.smk"
include: "rules/simulation.smk"


protect_user_files(CONTEXT, workflow)


rule all:
    default_target: is_main_snakefile(workflow)
    input:
        list_required_outputs(workflow, rules.publish_results.output),
        list_group_reports,
    localrule: True
