"""File contents, decompressed from gzip or zip and checked against the size limits."""

import gzip
import hashlib
import io
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from stagewise import limits
from stagewise.errors import InputError
from stagewise.messages import format_list, format_suggestion
from stagewise.readers.checksum import compute_checksum
from stagewise.readers.spelling import casefold_label

_GZIP_SIGNATURE, _ZIP_SIGNATURE = b"\x1f\x8b", b"PK\x03\x04"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DOCUMENT_SUFFIXES = {".pdf", ".htm", ".html", ".doc", ".docx", ".md", ".rtf", ".xml"}
_CHUNK_BYTES = 1024**2


def read_data_file(path: Path, member: str | None) -> bytes:
    """Return the contents of `path`. For a zip, return its only data file, or else `member`."""
    data = read_bytes(path)
    if (archive := _open_archive(path, data)) is None:
        return data
    names = _list_data_files(archive)
    if member is None:
        names = [name for name in names if PurePosixPath(name).suffix != ".txt"] or names
    if not names:
        raise InputError(f"{path} holds no data file. Unpack it, and name the file inside.")
    name = names[0] if len(names) == 1 else select_member(path, names, member, "files")
    return _extract_member(path, archive, name)


def iterate_csv_files(path: Path) -> Iterator[tuple[Path, bytes]]:
    """Yield the path and contents of a file, or of each CSV file in a directory or zip, by name."""
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.suffix.lower() in (".csv", ".zip") and not file.name.startswith("."):
                yield from iterate_csv_files(file)
    elif (archive := _open_archive(path, data := read_bytes(path))) is None:
        yield path, data
    else:
        for name in _list_data_files(archive):
            if name.lower().endswith(".csv"):
                yield path / name, _extract_member(path, archive, name)


def select_member(path: Path, names: Collection[str], requested: str | None, noun: str) -> str:
    """Return the worksheet or zip member among `names` that the `sheet` key, `requested`, names."""
    if requested is None:
        raise InputError(f"{path} has several {noun}: {format_list(names)}. Name one as `sheet`.")
    for name in names:
        if casefold_label(requested) in map(casefold_label, (name, PurePosixPath(name).name)):
            return name
    suggestion = format_suggestion(requested, names, noun)
    raise InputError(f"{path}: sheet '{requested}' is not there. {suggestion}")


def compute_fingerprint(path: Path) -> tuple[str, int]:
    """Return the SHA-256 and byte count of a file, or of a directory's CSV files together."""
    if not path.is_dir():
        return compute_checksum(path), path.stat().st_size
    files = [(hashlib.sha256(data).hexdigest(), len(data)) for _, data in iterate_csv_files(path)]
    checksums = "\n".join(checksum for checksum, _ in files)
    return hashlib.sha256(checksums.encode()).hexdigest(), sum(size for _, size in files)


def read_bytes(path: Path) -> bytes:
    """Return the contents of `path`, decompressed if it is gzipped."""
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes for a file. "
                "Save only the columns in use."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if not data.startswith(_GZIP_SIGNATURE):
        return data
    # gzip stores the size modulo 4 GB, so a streaming pass measures it before any is allocated.
    with _translate_archive_errors(path), gzip.open(io.BytesIO(data)) as stream:
        while stream.read(_CHUNK_BYTES):
            _check_uncompressed_size(path, stream.tell())
        return gzip.decompress(data)


def _open_archive(path: Path, data: bytes) -> zipfile.ZipFile | None:
    """Open `data` as a zip. Return None for any other format, and for a zip-based workbook."""
    if not data.startswith(_ZIP_SIGNATURE):
        return None
    with _translate_archive_errors(path):
        archive = zipfile.ZipFile(io.BytesIO(data))
    _check_uncompressed_size(path, sum(entry.file_size for entry in archive.infolist()))
    return None if _WORKBOOK_MEMBERS & set(archive.namelist()) else archive


def _list_data_files(archive: zipfile.ZipFile) -> list[str]:
    return sorted(
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir()
        and not (name := PurePosixPath(entry.filename)).name.startswith(".")
        and name.suffix.lower() not in _DOCUMENT_SUFFIXES
    )


def _extract_member(path: Path, archive: zipfile.ZipFile, name: str) -> bytes:
    with _translate_archive_errors(path):
        data = archive.read(name)
    if _open_archive(path, data):
        raise InputError(f"{path} holds another zip, {name}. Unpack it, and name the file inside.")
    return data


def _check_uncompressed_size(path: Path, byte_count: int) -> None:
    if byte_count > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes. "
            "Save only the columns in use."
        )


@contextmanager
def _translate_archive_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be unpacked: it is truncated, corrupt or encrypted ({error}). "
            "Get a new copy, or unpack it yourself."
        ) from None
