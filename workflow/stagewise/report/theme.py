"""The colours of one study's report."""

from stagewise.report import palette
from stagewise.report.tables import ReportTables


class Theme:
    def __init__(self, tables: ReportTables) -> None:
        self._variables = tables.variables
        self.accent = palette.ensure_contrast(tables.study.report.colour or palette.ACCENT)
        self.outcome_colours = self.get_level_colours(tables.study.outcome)

    def get_level_colours(self, variable: str) -> dict[str, str]:
        """Return the colour of each non-missing level, keyed by its label in the model."""
        rows = self._variables[variable]
        is_ordered = rows[0]["ordered"] or all(row["level"].isdecimal() for row in rows)
        colours = palette.list_level_colours(len(rows), ordered=is_ordered)
        return {row["model_level"]: colour for row, colour in zip(rows, colours, strict=True)}
