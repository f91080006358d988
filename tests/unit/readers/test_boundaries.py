import json

import geopandas
import pytest
import shapely

from stagewise.errors import InputError
from stagewise.readers.boundaries import read_boundaries

SQUARE = shapely.box(16, 48, 17, 49)
SHAPES = geopandas.GeoDataFrame({"nuts_id": ["AT13"]}, geometry=[SQUARE], crs=4326)


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "shp", "shp.zip"])
def test_each_format_is_reprojected_to_degrees(tmp_path, suffix):
    SHAPES.to_crs(3035).to_file(path := tmp_path / f"regions.{suffix}")
    ((code, _, shape),) = read_boundaries(path).itertuples(index=False)
    assert code == "AT13"
    assert shape.bounds == pytest.approx(SQUARE.bounds)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHAPES.to_json()[:-20], "cannot be read"),
        ("<OGRVRTDataSource></OGRVRTDataSource>", "cannot be read"),
        (
            SHAPES.rename(columns={"nuts_id": "x"}).to_json(drop_id=True),
            "no shapes with NUTS codes",
        ),
        (SHAPES.to_json().replace(json.dumps(SQUARE.__geo_interface__), "null"), "shape for AT13"),
    ],
)
def test_invalid_file_is_an_error(tmp_path, text, message):
    (tmp_path / "regions.geojson").write_text(text)
    with pytest.raises(InputError, match=message):
        read_boundaries(tmp_path / "regions.geojson")


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"type": "Feture"}, "AT12"),
        ({"geometry": None}, "AT12"),
        ({"geometry": {"type": "Poligon", "coordinates": []}}, "AT12"),
        ({"geometry": {"type": "Point", "coordinates": [16, 48]}}, "AT12"),
        ({"geometry": {"type": "Polygon", "coordinates": [[[16, 48], [17, 48]]]}}, "AT12"),
        ({"properties": {}}, "feature 2"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning:pyogrio")
def test_malformed_feature_is_kept_with_a_null_geometry(tmp_path, change, name):
    document = json.loads(SHAPES.to_json(drop_id=True))
    document["features"] += [document["features"][0] | {"properties": {"nuts_id": "AT12"}} | change]
    (tmp_path / "regions.geojson").write_text(json.dumps(document))
    shapes = read_boundaries(tmp_path / "regions.geojson")
    assert dict(zip(shapes["code"], shapes.geometry.isna(), strict=True)) == {
        "AT13": False,
        name: True,
    }
