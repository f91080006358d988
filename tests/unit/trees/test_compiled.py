"""The digest that invalidates Numba's cache must cover everything that kernels compile in."""

import ast
from pathlib import Path

import stagewise
from stagewise.trees import compiled

PACKAGE_DIRECTORY = Path(stagewise.__file__).parent
KERNEL_FILES = [
    path for path in PACKAGE_DIRECTORY.rglob("*.py") if b"\n@kernel" in path.read_bytes()
]


def find_kernel_imports(path):
    """Yield (module, name) for each import from the package that a kernel's body in `path` uses."""
    statements = ast.parse(path.read_bytes()).body
    used_names = {
        node.id
        for function in statements
        if "kernel" in map(ast.unparse, getattr(function, "decorator_list", []))
        for statement in function.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
    }
    for statement in statements:
        if isinstance(statement, ast.ImportFrom) and statement.module.startswith("stagewise"):
            for alias in statement.names:
                if (alias.asname or alias.name) in used_names:
                    yield statement.module, alias.name


def test_all_kernels_are_in_the_hashed_directory():
    directory = Path(compiled.__file__).parent
    assert KERNEL_FILES
    assert [path for path in KERNEL_FILES if not path.is_relative_to(directory)] == []


def test_max_contexts_is_the_only_kernel_dependency_outside_the_hashed_files():
    unhashed = {
        (module, name)
        for path in KERNEL_FILES
        for module, name in find_kernel_imports(path)
        if PACKAGE_DIRECTORY.parent / f"{module.replace('.', '/')}.py" not in KERNEL_FILES
    }
    assert unhashed == {("stagewise.limits", "MAX_CONTEXTS")}
