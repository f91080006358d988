import subprocess
import sys

import stagewise as sw

SCRIPT = """
import sys
from stagewise.modeling.storage import load_model

model = load_model(sys.argv[1])
rows = model.sample(5, seed=1)
model.score(rows)
model.predict_proba(rows, "X3")
model.query("X3", shares={"X1": {0: 0.3, 1: 0.7}})
print("numba" in sys.modules)
"""


def test_using_a_saved_model_does_not_import_numba(tmp_path):
    path = tmp_path / "model.json"
    sw.random_tree(3, max_parents=2, seed=1).save(path)
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, path], text=True, timeout=120)
    assert output.strip() == "False"
