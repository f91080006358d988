"""The Excel workbook: a cover with the key findings, the shareable tables, and a glossary."""

from stagewise.report.workbook.writer import write_workbook

__all__ = ["write_workbook"]
