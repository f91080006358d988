"""Estimates of change between the waves of a repeated cross-sectional survey.

`comparison` is the entry point. `wave_pair` makes two waves comparable, `history` finds the pair
for each question, and each other module builds result tables from such pairs.
"""
