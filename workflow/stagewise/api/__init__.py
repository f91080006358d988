"""The Python API: the code that the workflow runs, applied to a pandas DataFrame.

The package `stagewise` exports the public names, and imports their modules on first use.
"""
