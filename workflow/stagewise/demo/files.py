"""The demo's study files, and their raw files in the publishers' formats."""

import datetime
import gzip
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import pyreadstat
import shapely
import xlsxwriter

from stagewise.bundle import RESOURCES
from stagewise.demo import RAILWAY_STUDY_NAME, STUDY_NAMES, tracker
from stagewise.demo.railway import SEED, RailwayPopulation, generate_population

YEARS = range(2016, 2023)
BASE_YEAR = 2018
YEARLY_GROWTH = 1.004
# The first column of each table in Eurostat's TSV, and the decimals of its values.
SERIES = {
    "income": ("freq,unit,direct,na_item", "A,PPS_EU27_2020_HAB,BAL,B6N", 0),
    "unemployment": ("freq,isced11,sex,age,unit", "A,TOTAL,T,Y15-74,PC", 2),
    "density": ("freq,unit", "A,PER_KM2", 1),
    "track": ("freq,tra_infr,unit", "A,RL,KM_TKM2", 1),
    "population": ("freq,unit,age,sex", "A,NR,TOTAL,T", 0),
    "land": ("freq,landuse,unit", "A,L0008,KM2", 0),
    "price_level": ("freq,na_item,ppp_cat", "A,PLI_EU27_2020,GDP", 1),
}
# The tiles' size and north-west corner, in the metres of Europe's equal-area projection.
TILE_SIZE, WEST, NORTH = 135_000, 2_600_000, 4_900_000
SPSS_CREATION_TIME = slice(92, 109)


def write_demo(directory: Path) -> Path:
    """Write the files that `directory` lacks, and return the railway study's path."""
    directory.mkdir(parents=True, exist_ok=True)
    railway = generate_population()
    with tempfile.TemporaryDirectory(dir=directory) as staging:
        data_directory = Path(staging, "data")
        data_directory.mkdir()
        for year in railway.samples:
            _write_survey(railway, year, data_directory / f"synthetic_survey_{year}.sav")
        _write_indicators(railway, data_directory)
        _write_crosswalk(railway, data_directory / "synthetic_crosswalk.csv")
        _write_tiles(railway, data_directory / "synthetic_tiles.geojson")
        for year in tracker.YEARS:
            path = data_directory / f"synthetic_tracker_{year}.csv"
            tracker.generate_tracker_wave(year).to_csv(path, index=False, lineterminator="\n")
        studies = [
            shutil.copyfile(RESOURCES / "demo" / name, Path(staging, name)) for name in STUDY_NAMES
        ]
        (directory / "data").mkdir(exist_ok=True)
        for file in [*data_directory.iterdir(), *studies]:
            if not (target := directory / file.relative_to(staging)).exists():
                file.replace(target)
    return directory / RAILWAY_STUDY_NAME


def _write_survey(railway: RailwayPopulation, year: int, path: Path) -> None:
    sample, variables = railway.samples[year], railway.truth["variables"]
    survey = sample[["country", "nuts", "weight"]].copy()
    labels: dict[str, dict[int | float, str]] = {}
    for name, variable in variables.items():
        labels[name] = dict(enumerate(variable["levels"], start=1))
        survey[name] = sample[name].map({level: code for code, level in labels[name].items()})
    pyreadstat.write_sav(
        survey,
        str(path),
        file_label=f"Synthetic rail survey {year}",
        column_labels={name: variable["question"] for name, variable in variables.items()},
        variable_value_labels=labels,
        row_compress=True,
    )
    # The header holds the time of writing, which would change the checksum in the results.
    content = bytearray(path.read_bytes())
    content[SPSS_CREATION_TIME] = f"01 Jan {year % 100}00:00:00".encode()
    path.write_bytes(content)


def _write_indicators(railway: RailwayPopulation, directory: Path) -> None:
    rng = np.random.default_rng(SEED)
    parts = railway.parts.copy()

    def disaggregate(name: str, weight: str) -> pd.Series[float]:
        """Draw values for the parts, whose mean under `weight` is their region's value."""
        factor = pd.Series(rng.lognormal(0, 0.1, len(parts)), parts.index)
        sums = pd.DataFrame({"weighted": factor * parts[weight], "weight": parts[weight]})
        sums = sums.groupby(parts["region"]).transform("sum")
        return (
            parts["region"].map(railway.values[name]) * factor * sums["weight"] / sums["weighted"]
        )

    parts["land"] = parts["population"] / parts["region"].map(railway.values["density"])
    parts["density"] = parts["population"] / parts["land"]
    parts["income"] = disaggregate("income", "population")
    parts["unemployment"] = disaggregate("unemployment", "population")
    parts["track"] = disaggregate("track", "land")
    national = railway.values[["demand", "fares"]].groupby(railway.regions["country"]).first()
    national["population"] = parts["population"].groupby(parts.index.str[:2]).sum()
    national["price_level"] = rng.uniform(60, 135, len(national))

    for name in SERIES:
        values = pd.concat([table[name] for table in (national, parts) if name in table])
        growth = 1 if name in ("population", "land", "price_level") else YEARLY_GROWTH
        _write_tsv(
            name,
            _project_years(values.sort_index(), growth),
            directory / f"synthetic_{name}.tsv.gz",
        )
    national = national.rename(railway.countries["name"].to_dict())
    _write_workbook(national, directory / "synthetic_rail_market.xlsx")


def _write_workbook(national: pd.DataFrame, path: Path) -> None:
    traffic = national["demand"] * national["population"] / 1e6
    revenue = national["fares"] * national["price_level"] / 100
    sheets = {
        ("Passenger traffic", "million passenger-km"): traffic,
        ("Passenger revenue", "euro cents per passenger-km"): revenue,
    }
    with xlsxwriter.Workbook(path) as workbook:
        workbook.set_properties({"created": datetime.datetime(BASE_YEAR, 1, 1)})
        for (title, unit), measure in sheets.items():
            sheet = workbook.add_worksheet(title)
            sheet.write("A1", f"{title} (synthetic)")
            sheet.write_row("A3", ["Country", *YEARS])
            sheet.write_row("A4", ["Unit", *[unit] * len(YEARS)])
            table = _project_years(measure, YEARLY_GROWTH).round(2)
            for row, cells in enumerate(table.itertuples(), start=4):
                sheet.write_row(row, 0, cells)


def _project_years(values: pd.Series[float], growth: float) -> pd.DataFrame:
    return pd.DataFrame({year: values * growth ** (year - BASE_YEAR) for year in YEARS})


def _write_tsv(name: str, table: pd.DataFrame, path: Path) -> None:
    dimensions, series, decimals = SERIES[name]
    cells = table.map(lambda value: f"{value:.{decimals}f} ")
    cells[YEARS[-1]] += "p"
    cells.index = f"{series}," + cells.index
    text = cells.rename(columns="{} ".format).to_csv(
        sep="\t", index_label=f"{dimensions},geo\\TIME_PERIOD", lineterminator="\n"
    )
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def _write_crosswalk(railway: RailwayPopulation, path: Path) -> None:
    """Write the NUTS2 codes that differ between the survey's edition and the tables'."""
    parts = railway.parts.reset_index()
    changed = parts[(parts["region"].str.len() == 4) & (parts["region"] != parts["part"])]
    changed[["region", "part", "population"]].to_csv(
        path, header=["from", "to", "weight"], index=False, lineterminator="\n"
    )


def _write_tiles(railway: RailwayPopulation, path: Path) -> None:
    squares: dict[str, list[shapely.Polygon]] = {}
    for row, codes in enumerate(railway.tiles):
        for column, code in enumerate(codes):
            west, north = WEST + column * TILE_SIZE, NORTH - row * TILE_SIZE
            for area in {code, code[:2]} - {"."}:
                squares.setdefault(area, []).append(
                    shapely.box(west, north - TILE_SIZE, west + TILE_SIZE, north)
                )
    to_degrees = pyproj.Transformer.from_crs(3035, 4326, always_xy=True).transform
    features = [
        {
            "type": "Feature",
            "properties": {"NUTS_ID": code, "LEVL_CODE": len(code) - 2, "CNTR_CODE": code[:2]},
            "geometry": shapely.transform(
                shapely.union_all(squares[code]),
                lambda points: np.column_stack(to_degrees(*points.T)).round(5),
            ).__geo_interface__,
        }
        for code in sorted(squares)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")
