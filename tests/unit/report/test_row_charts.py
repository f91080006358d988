import numpy as np
import pytest

from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval


@pytest.mark.parametrize("seed", range(20))
def test_ticks_span_zero_and_every_interval(seed):
    rng = np.random.default_rng(seed)
    low, value, high = np.sort(rng.uniform(-1, 1, 3)) * rng.choice([0.01, 0.2, 1])
    ticks = list(IntervalPlot([ChartRow("", estimate=PointInterval(value, low, high))]).ticks)
    assert ticks[0] <= min(0, low) and ticks[-1] >= max(0, high)
    assert 0 in ticks and len(ticks) <= 8
