"""Aggregation, conversion, shapes and names, against the JRC's matrices and Eurostat's figures."""

import itertools
import zipfile

import numpy as np
import pandas as pd
import pytest

from stagewise.errors import InputError
from stagewise.geography.boundaries import build_region_shapes
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.geography.matching import match_regions
from stagewise.geography.names import parse_region_code
from stagewise.geography.series import IndicatorSeries
from stagewise.preprocessing.ingest import read_crosswalk_links
from stagewise.readers.boundaries import read_boundaries

EDITIONS = (2010, 2013, 2016, 2021, 2024)


@pytest.fixture(scope="module")
def crosswalk(shared):
    return NutsCrosswalk(read_crosswalk_links(shared / "data" / "crosswalks"), 2013)


def build_series(values, kind, crosswalk):
    table = pd.DataFrame({"code": values.index, "year": 2013, "value": values.array, "flags": ""})
    basis = "area" if kind == "per_area" else "population"
    return IndicatorSeries("x", table, kind, crosswalk, basis)


@pytest.mark.parametrize(
    ("file", "prefix", "year", "kind", "expected_codes"),
    [
        ("nama_10r_2hhinc.tsv.gz", "PPCS_HAB,B6N,", 2011, "per_person", {"DE", "DE1", "FR", "PL1"}),
        ("demo_r_d3dens.tsv.gz", "PER_KM2,", 2017, "per_area", {"DE", "DE1", "AT", "UKI"}),
    ],
)
def test_aggregates_of_nuts2_agree_with_the_published_rows(
    shared, crosswalk, file, prefix, year, kind, expected_codes
):
    raw = pd.read_csv(shared / "data" / "eurostat" / file, sep="\t", index_col=0)
    cells = raw[f"{year} "][raw.index.str.startswith(prefix)]
    published = pd.to_numeric(cells.str.split().str[0], errors="coerce").dropna()
    published.index = published.index.str.removeprefix(prefix)
    series = build_series(published[published.index.str.len() == 4], kind, crosswalk)
    values = {code: series.get_value(code) for code in published.index if len(code) < 4}
    actual = pd.Series({c: v.number for c, v in values.items() if v and v.route == "aggregated"})
    # Each table publishes more than 80 countries and NUTS 1 regions with their NUTS 2 regions.
    assert len(actual) > 80 and expected_codes <= set(actual.index)
    # The tolerance allows for census weights from another year than Eurostat's own.
    np.testing.assert_allclose(actual, published[actual.index], rtol=0.025)


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(EDITIONS, 2)))
def test_population_converts_between_every_pair_of_editions(shared, crosswalk, source, target):
    old, new = sorted([source, target])
    matrix = pd.read_csv(shared / "data" / "crosswalks" / f"n2_cm_v{old}_v{new}.csv")
    matrix = matrix.replace("UKN1", "UKN0").query("pop11 > 0")
    given, expected = (matrix.groupby(f"code_v{e}")["pop11"].sum() for e in (source, target))
    series = build_series(given, "total", crosswalk)
    changed_codes = expected.index.difference(given.index)
    actual = [series.get_value(code).number for code in changed_codes]
    # The tolerance allows for slivers, which the conversion drops.
    np.testing.assert_allclose(actual, expected[changed_codes], rtol=0.03)


def test_zipped_matrix_equals_the_matrix_in_a_directory(shared, tmp_path):
    file = shared / "data" / "crosswalks" / "n1_cm_v2010_v2013.csv"
    (directory := tmp_path / "matrices").mkdir()
    file.copy_into(directory)
    with zipfile.ZipFile(zip_path := tmp_path / "jrc.zip", "w") as archive:
        archive.write(file, f"release/{file.name}")
        archive.writestr("release/readme.csv", "About,Text\nthe,matrices\n")
    pd.testing.assert_frame_equal(read_crosswalk_links(zip_path), read_crosswalk_links(directory))


def test_shapes_of_retired_regions_agree_with_their_own_edition(shared, crosswalk):
    directory = shared / "data" / "boundaries"
    codes = ["FR21", "HR04", "PL12", "HU10", "DE1", "CY"]
    files = [directory / "NUTS_RG_20M_2021_4326_LEVL_2.geojson"]
    actual = build_region_shapes(codes, files, crosswalk, pytest.fail).set_index("code").geometry
    paths = [directory / f"NUTS_RG_20M_2013_4326_LEVL_{level}.geojson" for level in range(3)]
    expected = pd.concat(map(read_boundaries, paths)).set_index("code").geometry
    for code in codes:
        overlap = (actual[code] & expected[code]).area / (actual[code] | expected[code]).area
        # The Jaccard index is below 1 because each edition simplifies its outlines separately.
        assert overlap > 0.9, code


def test_boundaries_without_the_survey_regions_are_an_error(shared, crosswalk):
    files = [shared / "data/boundaries/NUTS_RG_20M_2016_4326_LEVL_0.geojson"]
    with pytest.raises(InputError, match="no shape for the survey's regions"):
        build_region_shapes(["US"], files, crosswalk, pytest.fail)


def test_eurobarometer_region_names_match_only_in_their_country(shared):
    survey = pd.read_csv(shared / "data/surveys/eurobarometer_wellbeing_2014.csv.gz")
    for country, names in survey.groupby(survey["geo"].str[:2])["region_nuts_codes"]:
        bare_names = set(names.dropna().str.replace(r" \[.*", "", regex=True))
        for name, codes in match_regions(bare_names).codes.items():
            assert len(codes) != 1 or codes[0][:2] == parse_region_code(country), name
