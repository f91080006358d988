"""The remote files that a study needs, with their URLs and cache paths.

The rule files import this module on every run, so it must not import the HTTP client or pandas.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

import platformdirs

from stagewise.config.files import TableSource
from stagewise.config.schema import Downloads, Study
from stagewise.errors import InputError

# GISCO's newest edition lacks the United Kingdom.
_NEWEST_GISCO_EDITION, _LAST_EDITION_WITH_UK = 2024, 2021
# The characters of a URL's file name, and of its host, that a file name keeps.
_MAX_NAME_LENGTH = 50
RETRY_HINT = "Try again later, or download the file in a browser and name it in the study file."


@dataclass(frozen=True)
class Download:
    """A remote file. `key` is the study key that requests it.

    `name` is its path relative to the cache, and to a run's directory of downloads. It has a digest
    of the request, so that another request gives another file.
    """

    service: Literal["eurostat", "gisco", "url"]
    key: str
    name: str
    url: str = field(repr=False)
    settings: Downloads
    sha256: str | None = None

    @property
    def redacted_url(self) -> str:
        """`url` without credentials, nor the parameters and query of a study's own `url`."""
        parts = urlsplit(self.url)
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        return re.sub(r"(?s)([;?#]).*", r"\1...", url) if self.service == "url" else url

    @property
    def cache_directory(self) -> Path:
        return self.settings.cache or platformdirs.user_cache_path("stagewise")

    @property
    def cache_path(self) -> Path:
        return self.cache_directory / self.name

    def build_error(self, reason: str, hint: str = RETRY_HINT) -> InputError:
        message = f"{self.key}: could not download {self.redacted_url}: {reason}. {hint}"
        return InputError(message.rstrip())


def list_wave_downloads(study: Study) -> dict[str, Download]:
    """Map each wave that has a `url` to its download."""
    return {
        name: _build_url_download(f"survey.waves.{name}", wave, study.downloads)
        for name, wave in study.survey.waves.items()
        if wave.url
    }


def list_table_downloads(study: Study) -> dict[str, Download]:
    """Map each indicator that has a `url` or a Eurostat code to the download of its table."""
    base_url = study.downloads.eurostat_url.rstrip("/")
    downloads = {}
    for name, spec in study.indicators.items():
        if spec.url:
            downloads[name] = _build_url_download(f"indicators.{name}", spec, study.downloads)
        elif spec.eurostat:
            code = spec.eurostat.lower()
            downloads[name] = Download(
                service="eurostat",
                key=f"indicators.{name}.eurostat",
                name=f"{_compute_digest(base_url)}/{code}.tsv.gz",
                url=f"{base_url}/sdmx/2.1/data/{code}?format=TSV&compressed=true",
                settings=study.downloads,
            )
    return downloads


def list_boundary_downloads(study: Study) -> list[Download]:
    """List GISCO's files for each wave's NUTS edition and for one with the UK, newest first."""
    if study.geography.boundaries != "gisco":
        return []
    editions = {
        min(wave.nuts or _NEWEST_GISCO_EDITION, _NEWEST_GISCO_EDITION)
        for wave in study.survey.waves.values()
    }
    if min(editions) > _LAST_EDITION_WITH_UK:
        editions.add(_LAST_EDITION_WITH_UK)
    names = [f"NUTS_RG_20M_{edition}_4326.geojson" for edition in sorted(editions, reverse=True)]
    base_url = study.downloads.gisco_url.rstrip("/")
    return [
        Download(
            service="gisco",
            key="geography.boundaries",
            name=f"{_compute_digest(base_url)}/{name}",
            url=f"{base_url}/nuts/geojson/{name}",
            settings=study.downloads,
        )
        for name in names
    ]


def list_downloads(study: Study) -> dict[str, Download]:
    """Map each distinct `name` to its download."""
    downloads = [
        *list_wave_downloads(study).values(),
        *list_table_downloads(study).values(),
        *list_boundary_downloads(study),
    ]
    return {download.name: download for download in downloads}


def _build_url_download(key: str, spec: TableSource, settings: Downloads) -> Download:
    assert spec.url
    url = spec.url.get_secret_value()
    directory = _compute_digest(f"{url} {spec.sha256 or ''}")
    name = f"{directory}/{_derive_file_name(url)}"
    return Download("url", f"{key}.url", name, url, settings, spec.sha256)


def _derive_file_name(url: str) -> str:
    """Return a portable name such as `rows (example.org).csv`, which messages and reports show.

    Any other part of `url` may be an access token, as may a last segment without an extension.
    """
    parts = urlsplit(url)
    segment = unquote(parts.path.partition(";")[0].rpartition("/")[2])
    match = re.fullmatch(r"(.+?)((?:\.[A-Za-z][A-Za-z0-9]{0,7}){1,2})", segment)
    stem, extension = match.groups() if match else ("download", "")
    stem, host = (re.sub(r"[^\w.-]+", "_", text) for text in (stem, parts.hostname or ""))
    return f"{stem[:_MAX_NAME_LENGTH]} ({host[-_MAX_NAME_LENGTH:]}){extension}"


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
