"""The digests that make Snakemake detect edited code."""

import ast

import pytest

from stagewise.bundle import SCRIPTS
from stagewise.runtime import fingerprints


def clear_caches():
    for function in vars(fingerprints).values():
        getattr(function, "cache_clear", lambda: None)()


@pytest.fixture
def compute_digest(tmp_path, monkeypatch):
    """A function that writes modules of a stub package, and returns the digest of `script`."""
    package = tmp_path / "stub"
    package.mkdir()
    monkeypatch.setattr(fingerprints, "PACKAGE", package)

    def compute_digest(**modules):
        for name, source in modules.items():
            (package / f"{name}.py").write_text(source)
        clear_caches()
        return fingerprints.compute_code_digest(package / "script.py")

    yield compute_digest
    clear_caches()


def test_digest_changes_only_with_the_script_and_its_transitive_imports(compute_digest):
    original = compute_digest(
        __init__="",
        script="from stub import (\n    direct,\n)\n",
        direct="def import_lazily():\n    from stub.indirect import LIMIT\n",
        indirect="LIMIT = 1",
        unused="",
    )
    assert compute_digest(unused="LIMIT = 2") == original
    assert (edited := compute_digest(indirect="LIMIT = 2")) != original
    assert compute_digest(script="from stub import direct\n") != edited


def test_reading_the_survey_does_not_depend_on_the_code_of_models_or_reports():
    modules, _ = fingerprints.find_dependencies(SCRIPTS / "harmonize_wave.py")
    assert "stagewise.preprocessing.harmonize" in modules
    assert not [name for name in modules if name.split(".")[1:2] in (["api"], ["report"])]


def test_dependencies_include_every_import_that_ast_finds():
    dependencies = {
        script: fingerprints.find_dependencies(script) for script in SCRIPTS.glob("*.py")
    }
    paths = {
        path
        for script, (modules, _) in dependencies.items()
        for path in [script, *modules.values()]
    }
    imports = {
        path: [
            node
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom)
        ]
        for path in paths
    }
    assert dependencies
    for script, (modules, libraries) in dependencies.items():
        for node in (node for path in [script, *modules.values()] for node in imports[path]):
            assert node.level == 0
            assert node.module in modules or not node.module.startswith("stagewise")
        assert "absent" not in map(fingerprints.get_version, libraries)
