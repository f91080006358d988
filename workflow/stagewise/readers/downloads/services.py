"""The protocols of Eurostat's service, GISCO's service and a plain URL."""

import gzip
import json
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import requests

from stagewise.readers.downloads.catalog import RETRY_HINT
from stagewise.readers.downloads.client import DownloadClient, format_status
from stagewise.readers.downloads.validation import (
    GZIP_SIGNATURE,
    read_first_chunk,
    validate_data_file,
    validate_gzip,
)

MAX_QUEUE_SECONDS = 1800
# Fault 100 has several causes, which its text distinguishes. The first key that occurs applies.
_FAULT_HINTS = {
    "UNKNOWN_REQUEST": "Eurostat has discarded the queued request. Run the command again.",
    "NO_RESULTS": "The table exists but holds no data. Choose another in Eurostat's Data Browser.",
    "fault 100": "Check the table's code in Eurostat's Data Browser.",
    "413": "Export the series that you need from Eurostat's Data Browser, and name it as `file`.",
}
_ACCESS_HINT = "Check its credentials, or download the file in a browser and name it as `file`."
_ADDRESS_HINT = "Check the address in a browser, as the file may have moved."
_STATUS_HINTS = {401: _ACCESS_HINT, 403: _ACCESS_HINT, 404: _ADDRESS_HINT, 410: _ADDRESS_HINT}


def download_data_file(client: DownloadClient) -> None:
    """Save a complete file in any format as `client.output_path`, or raise `InputError`."""
    headers = _request_file(client).headers
    is_chunked = "chunked" in headers.get("Transfer-Encoding", "").lower()
    is_length_verified = is_chunked or "Content-Length" in headers
    validate_data_file(client.download, client.output_path, is_length_verified)


def download_eurostat_table(client: DownloadClient) -> None:
    """Save a complete, gzipped TSV table as `client.output_path`, or raise `InputError`."""
    download, path = client.download, client.output_path
    message = _request_eurostat(client, download.url)
    if "queued" in message and "id" in message:
        _poll_queued_request(client, message["id"])
    elif message.get("status") == "PROCESSING":
        raise download.build_error("Eurostat is still preparing the table")
    is_truncated = False
    if not read_first_chunk(path).startswith(GZIP_SIGNATURE):
        # `requests` decompresses a response that has `Content-Encoding: gzip`.
        text = path.read_bytes()
        # Unlike gzip, plain text has no checksum that reveals truncation.
        is_truncated = not text.endswith(b"\n")
        path.write_bytes(gzip.compress(text, mtime=0))
    header = validate_gzip(download, path)
    if b"\\" not in header.partition(b"\t")[0] or b"\t" not in header:
        raise download.build_error("the response is not a table, and may be an outage page")
    if is_truncated:
        raise download.build_error("the table is truncated")


def _poll_queued_request(client: DownloadClient, request_id: str) -> None:
    """Poll Eurostat's asynchronous API with exponential backoff until the table is saved."""
    download = client.download
    async_url = f"{download.settings.eurostat_url.rstrip('/')}/1.0/async"
    client.log(f"{download.cache_path.name} is queued. Waiting up to {MAX_QUEUE_SECONDS} s.")
    deadline = time.monotonic() + MAX_QUEUE_SECONDS
    poll_interval = 0.25
    while time.monotonic() < deadline:
        message = _request_eurostat(client, f"{async_url}/status/{request_id}")
        if message.get("status") == "AVAILABLE":
            # The data endpoint may still report `PROCESSING`.
            message = _request_eurostat(client, f"{async_url}/data/{request_id}")
            if "status" not in message:
                return
        if (status := message.get("status")) not in ("SUBMITTED", "PROCESSING"):
            raise download.build_error(f"the queued request ended as {status or 'unknown'}")
        time.sleep(poll_interval)
        poll_interval = min(2 * poll_interval, 30)
    raise download.build_error(f"it was still queued after {MAX_QUEUE_SECONDS} seconds")


def download_gisco_boundaries(client: DownloadClient) -> None:
    """Save a GeoJSON document with features as `client.output_path`, or raise `InputError`."""
    _request_file(client)
    try:
        document = json.loads(client.output_path.read_bytes())
    except ValueError:
        document = None
    if not (isinstance(document, dict) and document.get("features")):
        raise client.download.build_error("the response is truncated, or may be an outage page")


def _request_file(client: DownloadClient) -> requests.Response:
    """Save the download's URL, and raise `InputError` unless the response is the whole file."""
    response = client.request_url(client.download.url)
    if response.status_code != requests.codes.ok:
        hint = _STATUS_HINTS.get(response.status_code, RETRY_HINT)
        raise client.download.build_error(format_status(response), hint)
    return response


def _request_eurostat(client: DownloadClient, url: str) -> dict[str, str]:
    """Save the response, and return its elements' text by tag if it is XML.

    Raise `InputError` for a fault or an error status. The fault for a table that is not yet
    available is returned as the status `PROCESSING`.
    """
    response = client.request_url(url)
    message = _parse_xml_message(client.output_path)
    if "DATA_NOT_YET_AVAILABLE" in message.get("faultstring", ""):
        return {"status": "PROCESSING"}
    if code := message.get("faultcode"):
        reason = f"fault {code}, {message.get('faultstring', '')!r}"
    elif not response.ok:
        reason = format_status(response)
    else:
        return message
    hints = (hint for key, hint in _FAULT_HINTS.items() if re.search(rf"\b{key}\b", reason))
    raise client.download.build_error(reason, next(hints, RETRY_HINT))


def _parse_xml_message(path: Path) -> dict[str, str]:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError:
        return {}
    return {item.tag.rpartition("}")[2]: (item.text or "").strip() for item in root.iter()}
