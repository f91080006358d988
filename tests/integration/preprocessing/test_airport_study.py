"""The shipped study of a real survey, with its files served from loopback."""

import gzip
import io
import re

import numpy as np
import pandas as pd
from support.preprocessing import build_waves

from stagewise.bundle import RESOURCES
from stagewise.config.loader import load_study
from stagewise.readers.downloads.cache import fetch_study_files

# From the airport's data dictionaries: the overall rating, the restaurants and the restrooms.
RATING_COLUMNS = {
    2010: ["Q6N", "Q6B", "Q8F"],
    2011: ["Q8N", "Q8B", "Q10F"],
    2012: ["Q8N_WHOLE", "Q8B_FOOD", "Q10F_CLNBATH"],
    2013: ["Q7O_WHOLE", "Q7B_FOOD", "Q9E_CLNBATH"],
} | {year: ["Q7ALL", "Q7FOOD", "Q9RESTROOM"] for year in range(2014, 2019)}


def test_airport_study_reproduces_the_raw_files(shared, service, tmp_path):
    raw_tables = {}
    for year in RATING_COLUMNS:
        (path,) = (shared / "data").glob(f"*/sfo_{year}.csv*")
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        service.replies[f"/{year}_SFO_Customer_Survey_20250817.csv"] = [data]
        table = pd.read_csv(io.BytesIO(data), dtype=str)
        raw_tables[year] = table.rename(columns=lambda name: name.strip().upper())
    text = (RESOURCES / "studies" / "airport.yaml").read_text("utf-8")
    text, url_count = re.subn(r"(?m)^( +url:) \S+/", rf"\1 {service.url}/", text)
    assert url_count == text.count("url:") == text.count("sha256:") == len(RATING_COLUMNS)
    (tmp_path / "airport.yaml").write_text(f"{text}downloads: {{cache: cache}}\n", "utf-8")

    waves = build_waves(fetch_study_files(load_study(tmp_path / "airport.yaml")))

    for year, raw in raw_tables.items():
        wave = waves[str(year)]
        columns = dict(zip(["overall", "Q7FOOD", "Q9RESTROOM"], RATING_COLUMNS[year], strict=True))
        assert ("recommend" in wave.variables) == ("NETPRO" in raw)
        columns |= {"recommend": "NETPRO"} if "NETPRO" in raw else {}
        raw_weights = raw.get("WEIGHT", pd.Series(1, raw.index)).astype(float)
        for name, column in columns.items():
            points = range(11) if name == "recommend" else range(1, 6)
            answers = pd.to_numeric(raw[column], errors="coerce")
            expected = raw_weights.groupby(answers).sum().reindex(points)
            actual = wave.design["weight"].groupby(wave.point_codes[name]).sum().loc[0:]
            np.testing.assert_allclose(actual / actual.sum(), expected / expected.sum())
            assert (wave.point_codes[name] >= 0).sum() == answers.isin(points).sum()
