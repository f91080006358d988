"""Select and simplify the shapes of the latest wave's regions."""

from pathlib import Path

from stagewise.runtime.job import logger, open_job
from stagewise.geography.boundaries import build_region_shapes
from stagewise.geography.crosswalk import NutsCrosswalk
from stagewise.preprocessing.inputs import IngestedIndicators

with open_job(globals()) as job:
    indicators = job.load_input("indicators") or IngestedIndicators()
    wave = job.load_input("data")
    crosswalk = NutsCrosswalk(indicators.links, wave.year, job.params["edition"])
    files = job.inputs["downloads"] or list(map(Path, job.study.geography.boundaries))
    shapes = build_region_shapes(wave.regions, files, crosswalk, logger.info)
    shapes.to_parquet(job.get_output("shapes"))
