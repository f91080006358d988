"""pyproject.toml, constraints.txt and the conda environment agree. See `.ci/pin-versions`."""

import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from stagewise.bundle import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHON_VERSION = (ROOT / ".python-version").read_text("utf-8").strip()


@pytest.fixture(scope="module")
def pins():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return dict(line.split("==") for line in lines if not line.startswith("#"))


def find_transitive_dependencies(requirements):
    """Return the names of `requirements` and of all that their installed versions require."""
    visited, pending = set(), [Requirement(text) for text in requirements]
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in visited:
                visited.add((name, extra))
                pending += [
                    child
                    for child in map(Requirement, metadata.requires(name) or ())
                    if not child.marker or child.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in visited}


def test_constraints_satisfy_every_declared_requirement(pins):
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
    assert PYTHON_VERSION in Requirement(f"python{PROJECT['requires-python']}").specifier


def test_conda_environment_pins_exactly_the_runtime_dependencies(pins):
    environment = YAML(typ="safe").load(ROOT / "workflow" / "envs" / "stagewise.yaml")
    python, *conda_packages, _, pip_section = environment["dependencies"]
    actual = dict(package.split("=") for package in conda_packages)
    actual |= dict(package.split("==") for package in pip_section["pip"])
    runtime_names = find_transitive_dependencies(PROJECT["dependencies"])
    assert actual == {name: pins[name] for name in runtime_names}
    assert python == f"python={PYTHON_VERSION}"
