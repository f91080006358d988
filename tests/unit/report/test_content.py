from stagewise.report.content import SECTIONS
from stagewise.result_files import SECTION_NAMES


def test_reserved_figure_names_cover_every_section():
    assert list(SECTIONS) == SECTION_NAMES
