from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from stagewise.report.charts.canvas import Chart
from stagewise.report.charts.importance import plot_importance
from stagewise.report.svg import Caption


def build_items(spread):
    """Build 20 items with long labels. All but the first two lie within `spread` of one point."""
    offsets = spread * np.random.default_rng(1).random((2, 18))
    return pd.DataFrame(
        {
            "label": [f"Cleanliness and comfort of the WAITING ROOMS, {n}" for n in range(20)],
            "performance": [0.2, 0.99, *(0.5 + 4 * offsets[0])],
            "importance": [0.3, 0.2, *offsets[1]],
            "link": ["remains"] * 2 + ["disappears"] * 18,
            "link_label": ["Link remains"] * 2 + ["Link disappears"] * 18,
        }
    )


@pytest.mark.parametrize("spread", [0, 0.06])
def test_every_point_is_named_without_overlap_or_clipping(spread):
    items = build_items(spread)
    axes = plot_importance(items, "share", "#000000")
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in axes.texts]
    points = axes.transData.transform(items[["performance", "importance"]])
    assert [" ".join(text.get_text().split()) for text in axes.texts] == items["label"].tolist()
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert not any(box.padded(3).count_contains(points) for box in boxes)
    assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)
    svg = Chart(lambda: axes).render_files(Caption("Title", "Subtitle"))["svg"].decode()
    assert all(f"ROOMS, {n}<" in svg for n in range(20))
