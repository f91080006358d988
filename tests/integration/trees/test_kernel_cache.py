import os
import shutil
import subprocess
import sys

import pytest

from stagewise.trees import compiled


@pytest.mark.parametrize("cache_variable", ["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"])
def test_edited_callee_invalidates_cached_kernels(tmp_path, cache_variable):
    shutil.copy(compiled.__file__, tmp_path)
    # No cache can be created beside the sources, as in a read-only install.
    (tmp_path / "__pycache__").touch()
    header = "from compiled import kernel\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from callee import get_value\n@kernel\ndef call():\n    return get_value()\n"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment[cache_variable] = str(tmp_path / "cache")
    for value in (1, 2):
        source = f"{header}@kernel\ndef get_value():\n    return {value}\n"
        (tmp_path / "callee.py").write_text(source)
        command = [sys.executable, "-c", "import caller; print(caller.call())"]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=120)
        assert int(output) == value
    assert list((tmp_path / "cache").rglob("*.nbc"))
