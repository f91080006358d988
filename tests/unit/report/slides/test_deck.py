"""Decks of invented slides, on the default template and on house templates."""

import gettext
import math
import time
import zipfile
from types import SimpleNamespace

import pptx
import pytest
from babel import Locale
from PIL import Image
from pptx.opc.constants import CONTENT_TYPE
from support.slides import (
    HOUSE_FOOTER,
    SAMPLE_TEXT,
    assert_valid_layout,
    get_edges,
    list_charts,
    read_chart,
    read_embedded_sheet,
    read_slides,
    read_text,
    replace_in_archive,
    write_house_template,
)

from stagewise import i18n
from stagewise.config.schema import ReportSpec, Study
from stagewise.errors import InputError
from stagewise.report.findings import Finding
from stagewise.report.slides.deck import write_deck
from stagewise.report.slides.elements import (
    BarChart,
    ChartPoint,
    ChartSeries,
    LineChart,
    Slide,
    SlideTable,
    TitleSlide,
    order_from_both_ends,
)
from stagewise.report.slides.template import open_template
from stagewise.report.units import SHARE_UNITS

LONG_TEXT = "Zufriedenheit mit der Sauberkeit der Toilettenanlagen im Abflugbereich " * 3
HOSTILE_LABELS = ["=1+1", "http://a.test", "<b>&amp;</b>", "{=A1}", "{{ 7*7 }}", "a\x00\x0b\uffffb"]


def write_slides(path, slides, title="Study", **settings):
    report = ReportSpec().model_copy(update=settings)
    survey = SimpleNamespace(source="Own survey")
    study = SimpleNamespace(title=title, synthetic=True, survey=survey, report=report)
    write_deck(path, study, "#7a1f5c", TitleSlide(title, "Wave 1"), slides)
    return path


def build_series(name, values):
    points = [ChartPoint.from_estimate(SHARE_UNITS, x, x - 0.02, x + 0.03) for x in values]
    return ChartSeries(name, points)


def build_crowded_slides():
    """Return a slide of each kind, with more and longer text than any slide has room for."""
    labels, values = [f"{i} {LONG_TEXT}" for i in range(25)], [0.9 - i / 25 for i in range(25)]
    series = [build_series(LONG_TEXT, values), build_series("All", values[::-1])]
    cards = [Finding(LONG_TEXT, "12.3%", LONG_TEXT, LONG_TEXT)] * 3
    table = SlideTable(
        ["Question", *(f">{year}" for year in range(2010, 2019))],
        [[label, *["▲88.8%"] * 9] for label in labels],
        retention_order=order_from_both_ends(25),
    )
    exhibits = [
        BarChart(labels, series, SHARE_UNITS, order_from_both_ends(25)),
        LineChart([str(year) for year in range(2000, 2025)], series, SHARE_UNITS),
        table,
        None,
    ]
    return [Slide(LONG_TEXT, "2,000 answers", LONG_TEXT, x, cards, LONG_TEXT) for x in exhibits]


@pytest.fixture(scope="module", params=["default", "dark.potx", "title-only.pptx"])
def crowded_deck(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("deck")
    if request.param == "default":
        Image.new("RGB", (300, 40), "red").save(directory / "logo.jpg")
        settings = {"logo": directory / "logo.jpg"}
    else:
        options = {"is_dark": True} if "dark" in request.param else {"layout_names": ["Title Only"]}
        settings = {"slides_template": write_house_template(directory / request.param, **options)}
    return write_slides(directory / "deck.pptx", build_crowded_slides(), LONG_TEXT, **settings)


def test_no_shape_leaves_a_crowded_slide_or_overlaps_another(crowded_deck):
    assert_valid_layout(crowded_deck)


def test_each_slide_has_its_base_source_number_and_synthetic_marker(crowded_deck):
    title_slide, *slides = read_slides(crowded_deck)
    assert "Synthetic data" in read_text(title_slide) and len(slides) == 4
    for number, slide in enumerate(slides, 2):
        assert "2,000 answers · Source: Own survey\nSynthetic data" in read_text(slide)
        assert slide.element.xpath(".//a:fld[@type='slidenum']/a:t/text()") == [str(number)]
        assert LONG_TEXT in slide.notes_slide.notes_text_frame.text


def test_omitted_rows_and_waves_are_stated_and_the_extremes_are_kept(crowded_deck):
    _, bars, lines, table, _ = read_slides(crowded_deck)
    (chart,) = list_charts(bars)
    (frame,) = (shape for shape in table.shapes if shape.has_table)
    headings, *rows = ([cell.text for cell in row.cells] for row in frame.table.rows)
    for slide, labels in ((bars, list(read_chart(chart))), (table, [row[0] for row in rows])):
        assert labels[0].startswith("0 ") and labels[-1].startswith("24 ")
        assert f"{25 - len(labels)} further rows are in the report." in read_text(slide)
    assert read_embedded_sheet(chart).max_row == len(read_chart(chart)) + 1
    assert headings[-1] == "2018" and "2010" not in headings
    assert {cell for row in rows for cell in row[1:]} == {"▲88.8%"}
    assert list(read_chart(list_charts(lines)[0]))[-1] == "2024"
    assert all("The earliest waves are not shown." in read_text(x) for x in (lines, table))


def test_28_countries_fit_in_two_panels_on_one_scale(tmp_path):
    series = build_series("Share", [0.9 - i / 40 for i in range(28)])
    chart = BarChart([f"Country {i}" for i in range(28)], [series], SHARE_UNITS)
    path = write_slides(tmp_path / "deck.pptx", [Slide("Title", "Base", "Subtitle", chart)])
    left, right = list_charts(read_slides(path)[1])
    assert [*read_chart(left), *read_chart(right)] == chart.categories
    assert left.value_axis.maximum_scale == right.value_axis.maximum_scale > 93
    assert_valid_layout(path)


@pytest.mark.parametrize("chart_type", [BarChart, LineChart])
def test_chart_has_rounded_data_error_bars_and_labels_in_the_language(
    chart_type, tmp_path, monkeypatch
):
    german = i18n.Language(Locale("de"), gettext.NullTranslations())
    monkeypatch.setattr(i18n, "_load_source_language", lambda: german)
    series = [build_series("Group", [0.12341, math.nan]), build_series("All", [0.5, -0.25])]
    slide = Slide("Title", "Base", "Shares", chart_type(["A", "B"], series, SHARE_UNITS))
    slide = read_slides(write_slides(tmp_path / "deck.pptx", [slide]))[1]
    (chart,) = list_charts(slide)
    assert read_chart(chart) == {"A": (12.3, "12,3\xa0%"), "B": (None, None)}
    assert read_chart(chart, 1)["B"] == (-25, "\N{MINUS SIGN}25,0\xa0%")
    sheet = read_embedded_sheet(chart)
    assert list(sheet.values)[1:] == [
        ("A", 12.3, 50, 2, 2, 3, 3),
        ("B", None, -25, None, 2, None, 3),
    ]
    # PowerPoint replaces each cached value with the cell that its reference names.
    references = chart._chartSpace.xpath("//c:numRef | //c:cat/c:strRef")
    assert len(references) == 8
    for reference in references:
        cells = sheet[reference[0].text.removeprefix("Sheet1!")]
        cached = [x.text for x in reference.iterfind(".//{*}v")]
        expected = [cell.value for (cell,) in cells if cell.value is not None]
        assert [x if x.isalpha() else float(x) for x in cached] == expected
    assert chart._chartSpace.xpath("//c:errBars[1]/c:plus//c:v/text()")[0] == "3.0"
    assert "A: 12,3\xa0%" in slide.element.xpath(".//p:graphicFrame//@descr")[0]
    assert set(slide.element.xpath(".//@lang")) == {"de"}


def test_users_text_stays_text(tmp_path):
    text, expected = " ".join(HOSTILE_LABELS), [*HOSTILE_LABELS[:-1], "a b"]
    chart = BarChart(HOSTILE_LABELS, [build_series("=SUM(1)", [0.5] * 6)], SHARE_UNITS)
    table = SlideTable([text], [[label] for label in HOSTILE_LABELS])
    slides = [Slide(text, text, text, x, [Finding(text, "", text)]) for x in (chart, table)]
    path = write_slides(tmp_path / "deck.pptx", slides, text)
    _, chart_slide, table_slide = slides = read_slides(path)
    for slide in slides:
        assert slide.shapes.title.text == " ".join(expected)
        assert slide.notes_slide.notes_text_frame.text.startswith(" ".join(expected))
        assert not any(relationship.is_external for relationship in slide.part.rels.values())
    assert set(expected) <= set(read_text(table_slide).split("\n"))
    (chart,) = list_charts(chart_slide)
    assert list(read_chart(chart)) == expected
    assert chart_slide.element.xpath(".//@descr")[0].startswith(" ".join(expected))
    sheet = read_embedded_sheet(chart)
    cells = [sheet["B1"], *sheet["A"][1:]]
    assert [cell.value for cell in cells] == ["=SUM(1)", *expected]
    assert all(cell.data_type == "s" and not cell.hyperlink for cell in cells)


def test_deck_is_identical_at_another_time(tmp_path, monkeypatch):
    slides = [Slide("A", "B", exhibit=BarChart(["C"], [build_series("D", [0.5])], SHARE_UNITS))]
    first = write_slides(tmp_path / "first.pptx", slides)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert write_slides(tmp_path / "second.pptx", slides).read_bytes() == first.read_bytes()
    assert pptx.Presentation(first).core_properties.modified.year == 2000
    assert (
        read_embedded_sheet(list_charts(read_slides(first)[1])[0]).parent.properties.created.year
        == 2000
    )


def test_default_template_is_widescreen_with_the_accent_and_an_undistorted_logo(tmp_path):
    (tmp_path / "logo.svg").write_text('<svg stroke-width="9" viewBox="0 0 120 40"/>')
    path = write_slides(tmp_path / "deck.pptx", [], logo=tmp_path / "logo.svg")
    presentation, archive = pptx.Presentation(path), zipfile.Path(path)
    assert presentation.slide_width / presentation.slide_height == pytest.approx(16 / 9)
    theme = (archive / "ppt/theme/theme1.xml").read_text("utf-8")
    assert '<a:accent1><a:srgbClr val="7A1F5C"/>' in theme
    (logo,) = (shape for shape in presentation.slide_master.shapes if shape.name == "Logo")
    assert logo.width / logo.height == pytest.approx(3)
    assert (archive / "ppt/media/logo.svg").read_bytes() == (tmp_path / "logo.svg").read_bytes()


def test_unreadable_logo_is_rejected(tmp_path):
    (tmp_path / "logo.png").write_text("text")
    with pytest.raises(InputError, match=r"report\.logo: .*logo\.png is not a readable image"):
        write_slides(tmp_path / "deck.pptx", [], logo=tmp_path / "logo.png")


@pytest.mark.parametrize("crowded_deck", ["dark.potx"], indirect=True)
def test_house_template_gives_the_size_layouts_and_colours(crowded_deck):
    presentation = pptx.Presentation(crowded_deck)
    assert presentation.slide_width / presentation.slide_height == pytest.approx(4 / 3)
    title_slide, *slides = presentation.slides
    assert title_slide.slide_layout.element.get("type") == "title"
    for slide in slides:
        assert slide.slide_layout.element.get("type") == "obj"
        assert HOUSE_FOOTER in read_text(slide)
        left, top, right, bottom = get_edges(slide.slide_layout.placeholders[1])
        for edges in (get_edges(shape) for shape in slide.shapes if not shape.is_placeholder):
            assert left <= edges[0] < edges[2] <= right and top <= edges[1] < edges[3] <= bottom
        for element in [slide.element, *(chart._chartSpace for chart in list_charts(slide))]:
            # Accents 1 and 2 have a contrast under 3 with this template's dark blue.
            assert set(element.xpath(".//a:solidFill/*/@val")) <= {"tx1", "accent3"}
            assert set(element.xpath(".//@typeface")) == {"+mn-lt"}
    with zipfile.ZipFile(crowded_deck) as archive:
        assert not any(SAMPLE_TEXT.encode() in archive.read(name) for name in archive.namelist())


def test_sections_and_links_to_sample_slides_are_removed(tmp_path):
    presentation = pptx.Presentation(write_house_template(tmp_path / "house.pptx"))
    presentation.slide_layouts[0].placeholders[0].click_action.target_slide = presentation.slides[0]
    presentation.save(tmp_path / "house.pptx")
    sections = (
        '<p:extLst><p:ext uri="x"><sectionLst xmlns="urn:x"><sldId id="256"/></sectionLst></p:ext>'
        "</p:extLst></p:presentation>"
    )
    replace_in_archive(
        tmp_path / "house.pptx", "ppt/presentation.xml", "</p:presentation>", sections
    )
    path = write_slides(tmp_path / "deck.pptx", [], slides_template=tmp_path / "house.pptx")
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(text in content for text in (SAMPLE_TEXT.encode(), b"sectionLst", b"hlinkClick"))


def test_unusable_templates_are_rejected_with_the_reason(tmp_path):
    (tmp_path / "text.pptx").write_text("text")
    with zipfile.ZipFile(tmp_path / "other.pptx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    types = CONTENT_TYPE.PML_PRESENTATION_MAIN, CONTENT_TYPE.PML_PRES_MACRO_MAIN
    replace_in_archive(write_house_template(tmp_path / "macro.pptm"), "[Content_Types].xml", *types)
    write_house_template(tmp_path / "blank.pptx", layout_names=["Blank", "Section Header"])
    for name, reason in {
        "text.pptx": "is not a readable PowerPoint presentation",
        "other.pptx": "is not a readable PowerPoint presentation",
        "macro.pptm": "has macros",
        "blank.pptx": "has no layout with a title",
    }.items():
        with pytest.raises(InputError, match=f"report.slides_template: .*{name} {reason}"):
            open_template(tmp_path / name)


@pytest.mark.parametrize(
    ("wave", "expected"),
    [({"file": "data/a.csv"}, "a.csv"), ({"url": "https://u:secret@a.test/a?k=secret"}, "a.test")],
)
def test_source_defaults_to_the_files_name_or_host(tmp_path, wave, expected):
    survey = {"waves": {"1": wave | {"year": 2020}}}
    study = Study.model_validate({"outcome": "y", "survey": survey, "variables": {"y": {}}})
    path = tmp_path / "deck.pptx"
    write_deck(path, study, "#7a1f5c", TitleSlide("Study", ""), [Slide("Finding", "Base")])
    assert f"Base · Source: {expected}" in read_text(read_slides(path)[1]).splitlines()


def test_long_notes_keep_a_chart_in_one_panel(tmp_path):
    points = [ChartPoint(0.5, "50%", note="Significantly below that of the whole survey")] * 28
    chart = BarChart(
        [f"Item {index}" for index in range(28)], [ChartSeries("a", points)], SHARE_UNITS
    )
    path = write_slides(tmp_path / "deck.pptx", [Slide("Finding", "Base", "", chart)])
    assert len(list_charts(read_slides(path)[1])) == 1
