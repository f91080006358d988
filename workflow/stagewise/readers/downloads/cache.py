"""The download cache. Each file is fetched once, and one request is sent at a time."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path

import requests
from filelock import FileLock

from stagewise.config.files import TableSource
from stagewise.config.schema import Study
from stagewise.errors import ErrorCollector
from stagewise.readers.checksum import compute_checksum
from stagewise.readers.downloads.catalog import (
    Download,
    list_boundary_downloads,
    list_downloads,
    list_table_downloads,
    list_wave_downloads,
)
from stagewise.readers.downloads.client import DownloadClient
from stagewise.readers.downloads.services import (
    download_data_file,
    download_eurostat_table,
    download_gisco_boundaries,
)
from stagewise.readers.downloads.validation import has_expected_checksum

_DOWNLOADERS = {
    "eurostat": download_eurostat_table,
    "gisco": download_gisco_boundaries,
    "url": download_data_file,
}


def fetch_download(download: Download, log: Callable[[str], None], refresh: bool = False) -> Path:
    """Return the cached file, downloading it if it is absent or altered, or `refresh` is set.

    `log` receives a message for each request, retry or missing `sha256`. A failure leaves the cache
    unchanged.
    """
    try:
        if refresh or not _is_cached(download):
            _update_cache(download, log, refresh)
    except requests.RequestException as error:
        # The cause's text has the URL's query, which a traceback would write to the job's log.
        raise download.build_error(
            f"no complete response was received ({type(error).__name__}). Check the connection "
            f"and `downloads.timeout`"
        ) from None
    except OSError as error:
        raise download.build_error(
            f"{download.cache_path.parent}: {error.strerror}",
            "Name another directory as `downloads.cache`.",
        ) from error
    if download.service == "url" and not download.sha256:
        log(
            f"{download.key} has no `sha256`, so another download may give other results. To pin "
            f"this file, add `sha256: {compute_checksum(download.cache_path)}` beside `url`."
        )
    return download.cache_path


def fetch_study_files(study: Study, refresh: bool = False) -> Study:
    """Return `study` with each download replaced by its cached file. Raise all errors together."""
    errors = ErrorCollector()
    for download in list_downloads(study).values():
        with errors:
            fetch_download(download, functools.partial(print, file=sys.stderr), refresh)
    errors.raise_if_any()
    waves = _assign_cached_files(study.survey.waves, list_wave_downloads(study))
    geography = study.geography
    if paths := tuple(download.cache_path for download in list_boundary_downloads(study)):
        geography = geography.model_copy(update={"boundaries": paths})
    changes = {
        "survey": study.survey.model_copy(update={"waves": waves}),
        "indicators": _assign_cached_files(study.indicators, list_table_downloads(study)),
        "geography": geography,
    }
    return study.model_copy(update=changes)


def _is_cached(download: Download) -> bool:
    return download.cache_path.exists() and has_expected_checksum(download, download.cache_path)


def _update_cache(download: Download, log: Callable[[str], None], refresh: bool) -> None:
    cache_path = download.cache_path
    partial_path = cache_path.with_name(f"{cache_path.name}.partial")
    cache_path.parent.mkdir(parents=True, exist_ok=True)
    # Eurostat asks for one request at a time, so parallel jobs share a lock.
    with FileLock(download.cache_directory / "download.lock"):
        try:
            if refresh or not _is_cached(download):
                log(f"Requesting {download.redacted_url}")
                _DOWNLOADERS[download.service](DownloadClient(download, partial_path, log))
                partial_path.replace(cache_path)
        finally:
            partial_path.unlink(missing_ok=True)


def _assign_cached_files[Spec: TableSource](
    specs: dict[str, Spec], downloads: dict[str, Download]
) -> dict[str, Spec]:
    return specs | {
        name: specs[name].model_copy(update={"file": download.cache_path})
        for name, download in downloads.items()
    }
