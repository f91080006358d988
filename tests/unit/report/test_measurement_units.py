import pandas as pd
import pytest

from stagewise.config.schema import Study
from stagewise.report.measurement_units import IndicatorUnit
from stagewise.report.tables import ReportTables

FORMULA = "traffic * 1e6 / population"


def build_unit(name, series="", unit=None):
    """Return the unit of `name`. `series` is that of `traffic`, and `unit` is set on `name`."""
    indicators = {
        "traffic": {"eurostat": "a"},
        "population": {"eurostat": "b"},
        "demand": {"formula": FORMULA},
    }
    indicators[name]["unit"] = unit
    survey = {"waves": {"one": {"url": "https://example.org/survey.csv", "year": 2020}}}
    study = Study.model_validate(
        {"outcome": "y", "survey": survey, "variables": {"y": {}}, "indicators": indicators}
    )
    sources = pd.DataFrame(
        {"input": list(indicators), "series": [series, "", ""], "formula": ["", "", FORMULA]}
    ).assign(wave="one", kind="indicator")
    return IndicatorUnit(ReportTables(study, {"sources": sources}), name)


@pytest.mark.parametrize(
    ("series", "unit", "expected"),
    [
        ("freq=A, unit=MIO_PKM, tra_cov=TOTAL", None, "7 million passenger-km"),
        ("unit=MIO_PKM", "trips", "7 trips"),
        ("", "PC", "7 per cent"),
        ("unit=PPS_HAB_EU27_2020", None, "7 PPS_HAB_EU27_2020"),
        ("Unit of measure=Euro, current prices, Sex=Total", None, "7 Euro, current prices"),
        ("unit=NR", None, "7"),
        ("statunit=PC, freq=A", None, "7"),
    ],
)
def test_unit_comes_from_the_study_or_else_from_the_series(series, unit, expected):
    assert build_unit("traffic", series, unit).append_to("7") == expected


def test_formula_is_described_without_inferring_its_unit():
    unit = build_unit("demand", "unit=MIO_PKM")
    assert unit.append_to("7") == "7"
    assert unit.describe() == (
        f"Calculated as {FORMULA}. The unit of traffic is “million passenger-km”."
    )
    assert build_unit("demand", unit="km").describe() == "Unit: km."
    assert build_unit("population").describe() == ""
