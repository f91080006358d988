# Snakemake reads this profile by default. `runtime/launcher.py` passes the same values to its API.

# The workflow takes a lock of its own, which cannot outlive a killed run.
nolock: true
rerun-incomplete: true
# Jobs never leave half an output. This keeps Snakemake's record of why a failed job was due.
keep-incomplete: true
# A file that was saved again with the same bytes reruns nothing, however large.
max-checksum-file-size: 2GiB
# The default solver starts a process for every decision.
scheduler: greedy
# Read every wave first, so that an input error is raised before the long jobs start.
prioritize: [harmonize_wave]
