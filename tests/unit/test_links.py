import re

import pytest

from stagewise.bundle import RESOURCES, ROOT


@pytest.mark.parametrize(
    "page",
    sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *RESOURCES.rglob("*.md")]),
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
