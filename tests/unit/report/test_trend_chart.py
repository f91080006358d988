from itertools import pairwise

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from stagewise.report.charts.trend import plot_trend
from stagewise.report.row_charts import PointInterval
from stagewise.report.units import SHARE_UNITS


@pytest.mark.parametrize(("wave_count", "is_narrow"), [(2, True), (9, True), (40, False)])
def test_labels_do_not_overlap_and_include_the_latest_wave(wave_count, is_narrow):
    waves = [f"{2000 + index} Q1" for index in range(wave_count)]
    points = [PointInterval(0.5, 0.4, 0.6)] * (wave_count - 1) + [PointInterval(0.555, 0.5, 0.6)]
    axes = plot_trend(waves, points, SHARE_UNITS, 0, "#000000", is_narrow=is_narrow)
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    for texts, expected_last in [(axes.texts, "55.5%"), (axes.get_xticklabels(), waves[-1])]:
        boxes = [text.get_window_extent(renderer) for text in texts]
        assert not any(first.overlaps(second) for first, second in pairwise(boxes))
        assert boxes[-1].x1 <= axes.figure.bbox.x1
        assert texts[-1].get_text() == expected_last
