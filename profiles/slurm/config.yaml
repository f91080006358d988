# Used by `stagewise run --slurm`, or by `snakemake --profile profiles/slurm`.
# Each rule declares its own threads, memory and run time.
executor: slurm
jobs: 100
# Seconds to wait for a job's files to show on a network file system.
latency-wait: 60
# Most jobs take seconds, and the plugin would first look after 40.
slurm-init-seconds-before-status-checks: 5
