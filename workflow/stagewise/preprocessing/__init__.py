"""From input files to harmonized waves: ingest, recoding, discretization and the region join."""
