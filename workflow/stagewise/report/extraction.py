"""Extract the translatable messages of the package and the templates, and update the catalogues."""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from stagewise.bundle import LOCALES, PACKAGE, TEMPLATES
from stagewise.catalogues import OPTIONAL_PLACEHOLDER

TEMPLATE_PATH = LOCALES / "stagewise.pot"
_METHODS = {PACKAGE: [("**.py", "python")], TEMPLATES: [("**.html", "jinja2.ext:babel_extract")]}


def extract_messages() -> Catalog:
    template = Catalog(project="Stagewise", charset="utf-8", fuzzy=False)
    for directory, methods in _METHODS.items():
        for file, _, message, comments, context in extract_from_dir(
            directory,
            methods,
            {"**.html": {"silent": "false"}},
            comment_tags=["Translators:"],
            strip_comment_tags=True,
        ):
            template.add(message, locations=[(file, 0)], auto_comments=comments, context=context)
    return template


def update_catalogues() -> None:
    """Rewrite the template and each catalogue, in which a new or changed message is empty."""
    template = extract_messages()
    with TEMPLATE_PATH.open("rb") as file:
        updated = read_po(file)
    updated.update(template, no_fuzzy_matching=True, update_creation_date=False)
    _write_catalogue(updated, TEMPLATE_PATH)
    for path in LOCALES.glob("*.po"):
        with path.open("rb") as file:
            catalogue = read_po(file)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        _write_catalogue(catalogue, path)


def _write_catalogue(catalogue: Catalog, path: Path) -> None:
    for message in catalogue:
        # Babel mistakes "5% level" for a printf directive.
        message.flags.discard("python-format")
        # With this flag, translation editors reject a message that lacks any placeholder.
        if f"{{{OPTIONAL_PLACEHOLDER}}}" in str(message.id):
            message.flags.discard("python-brace-format")
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    update_catalogues()
