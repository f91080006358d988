import pandas as pd
import pytest

from stagewise.analysis.validation_summary import compute_calibration_error


def test_calibration_error_weights_absolute_errors_by_base():
    bins = pd.DataFrame({"predicted": [0.2, 0.7], "observed": [0.3, 0.5], "base": [30, 10]})
    assert compute_calibration_error(bins) == pytest.approx((30 * 0.1 + 10 * 0.2) / 40)
