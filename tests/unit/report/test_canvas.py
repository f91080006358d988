import io

import numpy as np
from PIL import Image

from stagewise.report.charts.canvas import Chart, create_axes
from stagewise.report.svg import Caption


def test_exported_title_of_wide_letters_is_not_clipped():
    chart = Chart(lambda: create_axes(3, 1, left=0.5, right=0.5, top=0.2, bottom=0.4))
    png = chart.render_files(Caption("WMWMWM " * 8))["png"]
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
    assert pixels[:, -10:].min() == 255 and pixels[:, -40:].min() < 100
