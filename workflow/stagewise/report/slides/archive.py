"""Zip archives that are reproducible byte for byte."""

import io
import zipfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import IO

CREATION_DATE = datetime(2000, 1, 1)


def rewrite_archive(source: Path | IO[bytes], replacements: Mapping[str, bytes]) -> bytes:
    """Copy the archive `source` with fixed dates. `replacements` has new contents by file name."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(buffer, "w") as copy:
        for name in original.namelist():
            content = replacements.get(name) or original.read(name)
            entry = zipfile.ZipInfo(name, CREATION_DATE.timetuple()[:6])
            copy.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
