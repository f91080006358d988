"""Matplotlib charts and maps of the result tables."""
