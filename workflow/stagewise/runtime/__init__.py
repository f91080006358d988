"""The layer between Snakemake and the package: jobs, rerun triggers and the output directory."""
