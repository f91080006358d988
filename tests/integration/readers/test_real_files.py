"""Real survey and boundary files, against other readers and known coordinates."""

import pandas as pd
import pyreadstat
import pytest

from stagewise.config.files import TableFile
from stagewise.readers.boundaries import read_boundaries
from stagewise.readers.survey import read_survey

SURVEYS = [
    *["ZA5913_sample.sav", "ZA6863_sample.sav", "airline.zip", "ess9_germany.csv"],
    *(f"eurobarometer_climate_{year}.csv.gz" for year in (2013, 2015, 2017)),
    "eurobarometer_wellbeing_2014.csv.gz",
    *(f"sfo_{year}.csv" for year in (2014, 2015, 2016)),
]
BOUNDARIES = [
    *(f"NUTS_RG_20M_{e}_4326_LEVL_{n}.geojson" for e in (2013, 2016, 2021) for n in range(3)),
    "NUTS_RG_20M_2024_4326.geojson.gz",
]


@pytest.mark.parametrize("name", SURVEYS)
def test_survey_column_agrees_with_pandas_or_pyreadstat(shared, name):
    path = shared / "data" / "surveys" / name
    if path.suffix == ".sav":
        expected = pyreadstat.read_sav(path, user_missing=True)[0]
    else:
        expected = pd.read_csv(path, encoding_errors="replace", low_memory=False)
    column = expected.select_dtypes("number").nunique().idxmax()
    table = read_survey(path, TableFile(), [column])
    actual = table.parse_numbers(column, table.get_column(column).cells)
    assert actual == pytest.approx(expected[column].to_numpy(float), nan_ok=True)


@pytest.mark.parametrize("name", BOUNDARIES)
def test_gisco_file_locates_austria(shared, name):
    shapes = read_boundaries(shared / "data" / "boundaries" / name)
    centroid = shapes[shapes["code"].str.startswith("AT")].union_all().centroid
    # Austria's centroid, in degrees east and north, on which the files of all editions agree.
    assert (centroid.x, centroid.y) == pytest.approx((14.1, 47.6), abs=0.2)
