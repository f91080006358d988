"""Copy a file from the download cache, fetching it first if it is absent."""

import shutil

from stagewise.runtime.job import logger, open_job
from stagewise.readers.downloads.cache import fetch_download
from stagewise.readers.downloads.catalog import list_downloads

with open_job(globals()) as job:
    download = list_downloads(job.study)[job.wildcards["download"]]
    # The cached file is not the rule's output, as Snakemake would delete it before a retry.
    shutil.copyfile(fetch_download(download, logger.info), job.get_output("file"))
