# The files that a study names by URL, Eurostat tables and GISCO boundaries.

from stagewise.readers.downloads.catalog import (
    list_boundary_downloads,
    list_table_downloads,
    list_wave_downloads,
)

WAVE_DOWNLOADS = {
    name: [get_download_path(download)] for name, download in list_wave_downloads(STUDY).items()
}
INDICATOR_DOWNLOADS = {
    name: get_download_path(download) for name, download in list_table_downloads(STUDY).items()
}
BOUNDARY_DOWNLOADS = list(map(get_download_path, list_boundary_downloads(STUDY)))


rule download_file:
    """Copy a file from the download cache, fetching it first if it is absent."""
    output:
        file="<results>/work/downloads/{download}",
    log:
        "<results>/logs/download_file/{download}.log",
    # A cluster's compute nodes often have no network.
    localrule: True
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=60,
    params:
        # The output's path has a digest of the request, so no setting needs to be tracked.
        **job_params(
            "download_file",
            untracked_settings=["downloads", "geography", "indicators", "survey"],
        ),
    script:
        "../workflow/scripts/download_file.py"
