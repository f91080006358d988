"""Graphviz graphs of models."""
