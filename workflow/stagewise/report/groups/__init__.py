"""The page and the slides of one group of `report.split_by`, set against the whole survey.

`content` is the one source of both. They name no other group's figures.
"""
