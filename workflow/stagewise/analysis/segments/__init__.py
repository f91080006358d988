"""Segmentation: the outcome's stages, described by conjunctive rules and cross-validated."""
