"""Staged tree models for surveys joined to regional indicators."""

from importlib import import_module
from importlib.util import find_spec

_NAMES_BY_MODULE = {
    "api.classifier": ["StagedTreeClassifier"],
    "api.fit": ["Fit"],
    "api.learning": ["best_order", "bootstrap", "learn", "precedence"],
    "api.model": ["StagedTree", "load", "random_tree"],
    "api.priorities": ["estimate_priorities"],
    "api.results": ["Results", "load_results"],
    "errors": ["InputError"],
    "trees.model.comparison": ["compute_lr_test"],
    "trees.model.distances": ["hamming_distance", "intervention_distance"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULES)
if not find_spec("sklearn"):  # an extra
    __all__.remove("StagedTreeClassifier")


def __getattr__(name: str) -> object:
    """Import on first use, so that the command and the workflow's light jobs start quickly."""
    if name == "__version__":
        return import_module("importlib.metadata").version("stagewise")
    if name not in _MODULES:
        raise AttributeError(f"module 'stagewise' has no attribute {name!r}")
    return getattr(import_module(f"stagewise.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
