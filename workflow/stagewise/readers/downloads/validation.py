"""Checks that a downloaded file is complete, and is the one that the study expects."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path

from stagewise.limits import MAX_UNPACKED_BYTES
from stagewise.readers.checksum import compute_checksum
from stagewise.readers.downloads.catalog import Download
from stagewise.readers.downloads.client import CHUNK_BYTES

GZIP_SIGNATURE = b"\x1f\x8b"
_CORRUPT_ARCHIVE = "the file is truncated or corrupt"
# A declaration, a comment or a tag. It does not match `<stata_dta>`, or a header such as `<18`.
_MARKUP_SIGNATURE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<([!?]|[a-z][a-z0-9]*[\s>])")


def read_first_chunk(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(CHUNK_BYTES)


def validate_gzip(download: Download, path: Path) -> bytes:
    """Decompress `path` within the size limit, and return its first line."""
    try:
        with gzip.open(path) as file:
            first_line = file.readline(CHUNK_BYTES)
            while file.read(CHUNK_BYTES):
                if file.tell() > MAX_UNPACKED_BYTES:
                    raise download.build_error(
                        f"decompressed, it exceeds the limit of {MAX_UNPACKED_BYTES:,} bytes",
                        hint="",
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise download.build_error(_CORRUPT_ARCHIVE) from error
    return first_line


def validate_data_file(download: Download, path: Path, is_length_verified: bool) -> None:
    """Raise `InputError` if `path` is empty, a web page, incomplete or has another checksum.

    `is_length_verified` is whether the response's framing would have revealed a truncated body.
    """
    first_chunk = read_first_chunk(path)
    if not first_chunk.strip():
        raise download.build_error("the response is empty")
    if _MARKUP_SIGNATURE.match(first_chunk):
        raise download.build_error(
            "the response is an HTML or XML page, not a data file",
            "It may be a preview, login or outage page. Use the address of the file itself, or "
            "download it in a browser and name it as `file`.",
        )
    if first_chunk.startswith(GZIP_SIGNATURE):
        validate_gzip(download, path)
    elif first_chunk.startswith(b"PK\x03\x04"):
        if not zipfile.is_zipfile(path):
            raise download.build_error(_CORRUPT_ARCHIVE)
    elif not (is_length_verified or download.sha256):
        raise download.build_error(
            f"the server stated no length, so the {path.stat().st_size:,} bytes received may be "
            "truncated",
            f"If that is the file's size, add `sha256: {compute_checksum(path)}` beside `url`.",
        )
    if not has_expected_checksum(download, path):
        raise download.build_error(
            f"the {path.stat().st_size:,} bytes received have the checksum "
            f"{compute_checksum(path)}, but `sha256` is {download.sha256}",
            "The file has changed or is truncated, or `sha256` is another file's. Inspect it in a "
            "browser, and replace `sha256` only if it is the right file.",
        )


def has_expected_checksum(download: Download, path: Path) -> bool:
    """Return whether `path` has the `sha256` of `download`. Without one, any file matches."""
    return not download.sha256 or compute_checksum(path) == download.sha256
