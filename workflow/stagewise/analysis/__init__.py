"""The analyses that turn a wave and its fitted model into result tables.

The entry points of the rules are `descriptives`, `scenarios`, `trends.comparison` and the modules
named `pipeline`.

A direct estimate uses only the respondents' weighted answers, and no model. A group's base is its
unweighted number of respondents, and a share is a proportion. An indicator is a regional statistic
that was joined to the respondents, never a 0/1 dummy. `stagewise.trees` defines context and stage.
"""
