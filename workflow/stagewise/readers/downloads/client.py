"""HTTP requests for one download, with retries and a size limit."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from stagewise.limits import MAX_FILE_BYTES
from stagewise.readers.downloads.catalog import Download

RETRY_DELAY_SECONDS = (1, 2, 4)
CHUNK_BYTES = 1 << 20
_RETRY_STATUSES = (429, 500, 502, 503, 504)
_MAX_RETRY_AFTER_SECONDS = 60


@dataclass(frozen=True)
class DownloadClient:
    """Writes each response body for `download` to `output_path`, and reports delays to `log`."""

    download: Download
    output_path: Path
    log: Callable[[str], None]

    def request_url(self, url: str) -> requests.Response:
        """Save the response. Retry after a retryable status, a timeout or a truncated body."""
        for delay in RETRY_DELAY_SECONDS:
            try:
                response = self._save_response(url)
            except requests.RequestException as error:
                cause = type(error).__name__
            else:
                if response.status_code not in _RETRY_STATUSES:
                    return response
                cause = f"status {response.status_code}"
                delay = max(delay, self._parse_retry_after(response))
            self.log(f"{self.download.redacted_url}: {cause}. Retrying in {delay} s.")
            time.sleep(delay)
        return self._save_response(url)

    def _save_response(self, url: str) -> requests.Response:
        response = requests.get(url, stream=True, timeout=self.download.settings.timeout)
        with response, self.output_path.open("wb") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                file.write(chunk)
                if file.tell() > MAX_FILE_BYTES:
                    raise self.download.build_error(
                        f"it exceeds the limit of {MAX_FILE_BYTES:,} bytes", hint=""
                    )
        return response

    def _parse_retry_after(self, response: requests.Response) -> int:
        """Return the `Retry-After` header in seconds, or raise if it exceeds the limit."""
        header = response.headers.get("Retry-After", "0")
        try:
            seconds = Retry().parse_retry_after(header)
        except InvalidHeader:
            return 0
        if seconds > _MAX_RETRY_AFTER_SECONDS:
            raise self.download.build_error(
                f"the server is busy, and its `Retry-After: {header}` exceeds the limit of "
                f"{_MAX_RETRY_AFTER_SECONDS} seconds"
            )
        return math.ceil(seconds)


def format_status(response: requests.Response) -> str:
    return f"the server answered {response.status_code} {response.reason}"
