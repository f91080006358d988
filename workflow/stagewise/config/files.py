"""The keys that say where an input file is and how to read it."""

import codecs
import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from stagewise.config.fields import ConfigSection, Text


class TableFile(ConfigSection):
    """Reading options that cannot always be detected from a file's contents."""

    sheet: Text | None = None
    """The sheet of a workbook, or the file inside a zip, when there are several."""
    encoding: str | None = None
    """The code page of a file that is not Unicode, such as `cp1252` or `cp1250`."""
    separator: str | None = Field(default=None, pattern=r"^[^\w\r\n\"]$")
    """The character between cells, such as `";"`. Default: detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only when every number could be read both ways, like `1,234`."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            # Unlike `lookup`, this rejects non-text codecs, such as `hex`.
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding. Use one such as cp1250") from None
        return name and codecs.lookup(name).name


class TableSource(TableFile):
    """A table that is downloaded from `url`, or read from the `file` that a subclass declares.

    `url` may contain credentials, so it is masked in `repr` and in the rules' params.
    """

    url: SecretStr | None = None
    """An http or https address, in place of `file`. It is
    [downloaded once](data-sources.md#files-from-a-url) into the cache."""
    sha256: str | None = None
    """The SHA-256 checksum that the file at `url` must have. Default: any file is accepted, and a
    note gives its checksum."""

    @field_validator("file", mode="before", check_fields=False)
    @classmethod
    def _reject_url_as_file(cls, path: object) -> object:
        if isinstance(path, str) and re.match(r"(?i)\s*https?://", path):
            raise ValueError("is a URL, not a path. Rename the key to `url`")
        return path

    @field_validator("url")
    @classmethod
    def _check_url(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is None:
            return None
        url = secret.get_secret_value().strip()
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError("must start with https:// or http://. For a local file, use `file`")
        try:
            parts = urlsplit(url)
            is_valid = bool((parts.hostname or "").encode("idna")) and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise ValueError(
                "has no valid host and port. Copy the whole address again, and percent-encode any "
                "/ ? or # in a password"
            )
        return SecretStr(url)

    @field_validator("sha256")
    @classmethod
    def _normalize_checksum(cls, text: str | None) -> str | None:
        if text is None:
            return None
        checksum = text.strip().lower().removeprefix("sha256:")
        if not re.fullmatch(r"[0-9a-f]{64}", checksum):
            raise ValueError(
                f"{text[:80]!r} is not a SHA-256 checksum, which has 64 hexadecimal digits. "
                "Without this key, `stagewise check` prints the file's checksum"
            )
        return checksum

    @model_validator(mode="after")
    def _check_checksum_has_url(self) -> Self:
        if self.sha256 and not self.url:
            raise ValueError("has `sha256` without `url`. Remove it, as it only checks a download")
        return self
