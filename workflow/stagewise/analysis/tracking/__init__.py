"""Measures, breakdowns and mentions in every wave, with their changes. No model is involved.

`pipeline` is the entry point.
"""
