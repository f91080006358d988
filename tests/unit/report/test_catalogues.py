"""The bundled catalogues translate every message, and the templates have no other text."""

import re
from typing import get_args

import jinja2
import pytest
from babel.messages.pofile import read_po

from stagewise.bundle import TEMPLATES
from stagewise.catalogues import get_bundled_path, read_catalogue
from stagewise.config.fields import BundledLanguage
from stagewise.report.extraction import TEMPLATE_PATH, extract_messages

PAGE_TEMPLATES = sorted(set(TEMPLATES.rglob("*.html")) - {TEMPLATES / "simulation.html"})


def list_keys(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


@pytest.fixture(scope="module")
def expected_keys():
    return list_keys(extract_messages())


def test_template_lists_the_messages_of_the_source(expected_keys):
    with TEMPLATE_PATH.open("rb") as file:
        assert list_keys(read_po(file)) == expected_keys, "Run .ci/update-catalogues"


@pytest.mark.parametrize("language", sorted(set(get_args(BundledLanguage)) - {"en"}))
def test_every_message_is_translated(language, expected_keys):
    catalogue = read_catalogue(get_bundled_path(language))
    assert list_keys(catalogue) == expected_keys, "Run .ci/update-catalogues"
    untranslated = [
        message.id
        for message in catalogue
        if message.fuzzy or not all(message.string if message.pluralizable else [message.string])
    ]
    assert untranslated == []


@pytest.mark.parametrize("path", PAGE_TEMPLATES, ids=lambda path: path.name)
def test_template_has_no_text_outside_a_message(path):
    tokens = jinja2.Environment().lex(path.read_text("utf-8"))
    markup = " ".join(value for _, kind, value in tokens if kind == "data")
    markup = re.sub(r"(?s)<(style|script|code|cite)\b.*?</\1>|&\w+;", "", markup)
    attributes = re.findall(r'\b(?:alt|title|aria-label|placeholder)="([^"]*)"', markup)
    assert (
        re.findall(r"[A-Za-z]{2,}", " ".join([re.sub(r"<[^>]*>", " ", markup), *attributes])) == []
    )
