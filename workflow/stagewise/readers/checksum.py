"""File checksums. The workflow imports this module at start-up, so it needs no other library."""

import hashlib
from pathlib import Path


def compute_checksum(path: Path) -> str:
    """Return the hexadecimal SHA-256 of the file at `path`. The result is not cached."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
