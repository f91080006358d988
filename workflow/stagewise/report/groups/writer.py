"""Write a group's page and slides."""

from pathlib import Path

from markupsafe import Markup

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.groups.content import GroupContent, build_content
from stagewise.report.groups.data import GroupData
from stagewise.report.groups.slides import write_group_slides
from stagewise.report.html import list_page_variables
from stagewise.report.templates import render_template


def write_group_report(group: GroupData, output_directory: Path) -> None:
    """Write report.html and report.pptx to `output_directory`."""
    content = build_content(group)
    output_directory.mkdir(exist_ok=True)
    page = _render_page(content, group.overview.outcomes[0])
    (output_directory / "report.html").write_text(page, encoding="utf-8")
    write_group_slides(group, content, output_directory / "report.pptx")


def _render_page(content: GroupContent, data: ReportData) -> str:
    summary = render_template("groups/summary.html", data, {"content": content})
    heading = _("Key findings")
    sections = [{"name": "summary", "heading": heading, "link": heading, "body": Markup(summary)}]
    for item in content.sections:
        variables = {"heading": item.heading, "parts": item.parts}
        body = Markup(render_template("groups/section.html", item.data, variables))
        sections.append(
            {"name": item.name, "heading": item.heading, "link": item.link, "body": body}
        )
    variables = {"title": content.title, "dateline": content.dateline, "sections": sections}
    return render_template("groups/page.html", data, list_page_variables(data) | variables)
