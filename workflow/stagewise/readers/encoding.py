"""Decoding of text files."""

import json
from pathlib import Path

from stagewise.config.files import TableFile
from stagewise.errors import InputError

ENCODING_HINT = (
    "name its code page beside `file`: `encoding: cp1252` for Western European languages, "
    "`encoding: cp1250` for Central European ones, `encoding: cp1257` for Baltic ones, "
    "`encoding: cp1253` for Greek, `encoding: cp1251` for Cyrillic or `encoding: cp1254` for "
    "Turkish. `stagewise init` takes it as --encoding."
)


def decode_text(data: bytes, path: Path, options: TableFile | None) -> str:
    """Decode `data` as `options.encoding`, or else as Unicode. Code page detection is unreliable.

    Without `options`, the file's study key takes no encoding, so the error suggests none.
    """
    encoding = options.encoding if options else None
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding or 'Unicode'} text. Save it as UTF-8"
            + (f", or {ENCODING_HINT}" if options else ".")
        ) from None
