"""Indicator tables: Eurostat formats, layouts and periods."""
