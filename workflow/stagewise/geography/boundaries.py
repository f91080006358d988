"""A polygon for each of a survey's regions, from boundary files of any NUTS edition."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

import geopandas
import shapely

from stagewise.errors import InputError
from stagewise.geography.codes import get_ancestors, get_equivalent_codes
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.geography.names import parse_region_code
from stagewise.geography.registry import get_region_name
from stagewise.messages import format_list
from stagewise.readers.boundaries import read_boundaries


def build_region_shapes(
    regions: Collection[str],
    files: Sequence[Path],
    crosswalk: NutsCrosswalk,
    warn: Callable[[str], None],
) -> geopandas.GeoDataFrame:
    """Return `code`, `name` and `geometry` for `regions`, their ancestors and all countries.

    Earlier `files` take precedence. A region that they lack is the union of its children, or of the
    regions of another edition that lie mostly inside it. Failing that, it is omitted. `warn`
    receives a message for each file with malformed features.
    """
    file_shapes: dict[str, shapely.Geometry] = {}
    file_names: dict[str, str] = {}
    for file in reversed(files):
        features = read_boundaries(file)
        if malformed := format_list(features["code"][features.geometry.isna()]):
            warn(f"{file.name} has malformed features, which are not drawn: {malformed}.")
        for text, name, shape in features.dropna(subset="geometry").itertuples(index=False):
            if code := parse_region_code(text):
                file_shapes[code], file_names[code] = shape, name

    @cache
    def build_shape(code: str, allow_conversion: bool) -> shapely.Geometry | None:
        if keys := [key for key in get_equivalent_codes(code) if key in file_shapes]:
            return file_shapes[keys[0]]
        # `not share < 0.5` also keeps a part whose share is unknown (NaN).
        candidates = [
            [build_shape(child, allow_conversion) for child in children]
            for children in crosswalk.get_partitions(code)
        ] + [
            [build_shape(part.code, False) for part in cover if not part.share["area"] < 0.5]
            for cover in (crosswalk.get_covers(code) if allow_conversion else ())
        ]
        complete = [parts for parts in candidates if parts and all(parts)]
        return shapely.union_all(shapely.make_valid(complete[0])) if complete else None

    requested = {ancestor for code in regions for ancestor in get_ancestors(code)}
    codes = sorted(requested | {code[:2] for code in file_shapes})
    shapes = {code: shape for code in codes if (shape := build_shape(code, True))}
    if requested and requested.isdisjoint(shapes):
        raise InputError(
            f"geography.boundaries: {format_list(files)} has no shape for the survey's regions, "
            f"such as {format_list(sorted(regions), 4)}. Name a file of their NUTS level."
        )
    # Prefer the registry's names, because some editions' files have them in upper case.
    names = [n if (n := get_region_name(c)) != c else file_names.get(c, c) for c in shapes]
    return geopandas.GeoDataFrame(
        {"code": list(shapes), "name": names}, geometry=list(shapes.values()), crs=4326
    )
