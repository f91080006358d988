"""The HTML report, its figures and the workbook. This package computes no estimates."""
