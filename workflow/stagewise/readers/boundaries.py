"""Region polygons from GeoJSON, GeoPackage and shapefiles, such as GISCO's."""

import io
import json
from pathlib import Path

import geopandas
import pandas as pd
import pyogrio.errors
import shapely

from stagewise.errors import InputError
from stagewise.messages import format_list
from stagewise.readers.files import read_bytes
from stagewise.readers.spelling import normalize_identifier

_CODE_HEADERS = ("nutsid", "nutscode", "nuts", "code", "geo", "id", "cntrid", "isoa2")
_NAME_HEADERS = ("namelatn", "nutsname", "name", "nameengl")
# Only these signatures are accepted: GDAL also opens formats that refer to other files or to URLs.
_SELF_CONTAINED_SIGNATURES = (b"{", b"PK\x03\x04")
# GDAL needs the path to find a shapefile's sidecar files, and to recognize a GeoPackage.
_PATH_ONLY_SIGNATURES = (b"\x00\x00\x27\x0a", b"SQLite format")


def read_boundaries(path: Path) -> geopandas.GeoDataFrame:
    """Return `code`, `name` and `geometry` in EPSG:4326. Malformed features have no geometry."""
    data = read_bytes(path)
    needs_path = data.startswith(_PATH_ONLY_SIGNATURES)
    try:
        content = data.lstrip(b"\xef\xbb\xbf \r\n\t")
        if not (needs_path or content.startswith(_SELF_CONTAINED_SIGNATURES)):
            raise ValueError("unknown format")
        if content.startswith(b"{"):
            data = _keep_malformed_features(data)
        shapes = geopandas.read_file(path if needs_path else io.BytesIO(data), on_invalid="ignore")
    except pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, ValueError:
        raise InputError(
            f"geography.boundaries: {path} cannot be read. Name a complete GeoJSON, GeoPackage or "
            "shapefile."
        ) from None
    columns = {normalize_identifier(name): name for name in shapes.columns}
    code, name = (
        next((columns[header] for header in headers if header in columns), None)
        for headers in (_CODE_HEADERS, _NAME_HEADERS)
    )
    if code is None or "geometry" not in shapes:
        raise InputError(
            f"geography.boundaries: {path} has no shapes with NUTS codes, only "
            f"{format_list(shapes.columns)}. Name the column of codes NUTS_ID."
        )
    table = {"code": shapes[code].astype("str"), "name": shapes[name or code].astype("str")}
    shapes = geopandas.GeoDataFrame(table, geometry=shapes.geometry, crs=shapes.crs or 4326)
    fallback_codes = [f"feature {index + 1}" for index in range(len(shapes))]
    is_valid = shapes["code"].notna() & (shapely.area(shapes.geometry.to_numpy()) > 0)
    shapes["code"] = shapes["code"].fillna(pd.Series(fallback_codes, shapes.index))
    if not is_valid.any():
        raise InputError(
            f"geography.boundaries: {path} has no valid shape for {format_list(shapes['code'])}. "
            "Name a file of polygons."
        )
    shapes.loc[~is_valid, "geometry"] = None
    return shapes.to_crs(4326)


def _keep_malformed_features(data: bytes) -> bytes:
    """Turn each GeoJSON entry that GDAL would skip into a `Feature` with a null geometry."""
    document = json.loads(data)
    features = document.get("features")
    is_changed = False
    for index, entry in enumerate(features if isinstance(features, list) else ()):
        feature = entry if isinstance(entry, dict) else {}
        if feature.get("type") != "Feature":
            is_feature = str(feature.get("type")).strip().lower() == "feature"
            geometry = feature.get("geometry") if is_feature else None
            features[index] = {"properties": {}, **feature, "type": "Feature", "geometry": geometry}
            is_changed = True
    return json.dumps(document).encode() if is_changed else data
