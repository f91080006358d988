import pandas as pd

from stagewise.analysis.highlights import select_largest_changes, select_ranked_drivers


def test_ranked_drivers_are_supported_unsuppressed_large_and_exclude_zero():
    estimate_columns = ["observed_change", "observed_low", "adjusted_low"]
    drivers = pd.DataFrame(
        [
            ("adjusted_only", "supported", False, 0.1, -0.01, 0.02, 2),
            ("unadjusted_only", "supported", False, 0.2, 0.1, -0.01, 1),
            ("unsupported", "unsupported", False, 0.2, 0.1, 0.1, 3),
            ("suppressed", "supported", True, 0.2, 0.1, 0.1, 4),
            ("negligible", "supported", False, 0.009, 0.001, 0.001, 5),
            ("includes_zero", "supported", False, 0.2, -0.1, -0.1, 6),
        ],
        columns=["variable", "verdict", "hidden", *estimate_columns, "rank"],
    )
    assert list(select_ranked_drivers(drivers)["variable"]) == ["unadjusted_only", "adjusted_only"]


def test_largest_change_is_selected_per_variable_and_ties_go_to_the_later_level():
    waves = pd.DataFrame(
        [
            ("binary", "Low", -0.1 - 1e-12, True),
            ("binary", "High", 0.1, True),
            ("scale", "Low", -0.3, True),
            ("scale", "Medium", 0.5, False),
            ("scale", "High", -0.2, True),
            ("not_requested", "High", 0.9, True),
        ],
        columns=["variable", "level", "like_change", "notable"],
    )
    selected = select_largest_changes(waves, {"binary", "scale"})
    assert selected[["variable", "level"]].to_numpy().tolist() == [
        ["scale", "Low"],
        ["binary", "High"],
    ]
