"""Read and check gettext catalogues: the bundled ones, and a user's own."""

import gettext
import io
import string
from collections.abc import Iterator
from pathlib import Path

from babel import Locale
from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po

from stagewise.bundle import LOCALES
from stagewise.errors import InputError

# A translation may use a noun of its own where the study's would need a case ending or an article.
OPTIONAL_PLACEHOLDER = "respondents"


def load_translations(setting: str | Path) -> tuple[Locale, gettext.NullTranslations]:
    """Load a bundled language by its code, or the catalogue at a path.

    A message that a user's catalogue lacks comes from the bundled one of its language, if any.
    """
    path = setting if isinstance(setting, Path) else get_bundled_path(setting)
    catalogue = read_catalogue(path)
    assert catalogue.locale is not None
    compiled = io.BytesIO()
    write_mo(compiled, catalogue)
    translations = gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
    language = catalogue.locale.language
    if isinstance(setting, Path) and get_bundled_path(language).exists():
        translations.add_fallback(load_translations(language)[1])
    return catalogue.locale, translations


def get_bundled_path(language: str) -> Path:
    return LOCALES / f"{language}.po"


def read_catalogue(path: Path) -> Catalog:
    """Raise `InputError` unless `path` is a PO file with a language and valid placeholders."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            catalogue = read_po(file, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise InputError(
            f"{path} is not a gettext catalogue: {str(error)[:200]}. Save it as a PO file in UTF-8."
        ) from error
    if catalogue.locale is None:
        raise InputError(
            f'{path} names no known language. Give its header a line such as "Language: pl\\n".'
        )
    errors = [
        f"{path}, line {message.lineno}: {error}"
        for message in catalogue
        if message.id and not message.fuzzy
        for error in _check_placeholders(message)
    ]
    if errors:
        raise InputError(*errors)
    return catalogue


def _check_placeholders(message: Message) -> Iterator[str]:
    sources, translations = (
        [value or ""] if isinstance(value, str | None) else value
        for value in (message.id, message.string)
    )
    expected = set().union(*map(_list_placeholders, sources))
    # A plural form may spell out its number.
    required = expected - {OPTIONAL_PLACEHOLDER, *["count"] * message.pluralizable}
    for text in filter(None, translations):
        if not required <= _list_placeholders(text) <= expected:
            names = ", ".join(f"{{{name}}}" for name in sorted(expected)) or "none"
            yield f"{text!r} must have the placeholders of its source message: {names}."


def _list_placeholders(text: str) -> set[str]:
    """Return each field with its conversion and format, or a lone brace if `text` is malformed."""
    try:
        fields = list(string.Formatter().parse(text))
    except ValueError:
        return {"{"}
    return {f"{name}{kind or ''}{spec}" for _, name, spec, kind in fields if name is not None}
