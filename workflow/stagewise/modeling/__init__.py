"""From a survey wave to its model: screening, cross-validation, model selection and calibration.

`problem.py` translates a wave and the study's settings for `stagewise.trees`, and `pipeline.py`
runs the steps in order. docs/methods.md describes the methods.
"""
