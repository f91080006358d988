"""The rule files agree with the scripts and with the architecture page."""

import re

from stagewise.bundle import ROOT, SCRIPTS


def test_each_rule_shares_its_name_with_its_params_log_and_script():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "rules").glob("*.smk"))
    rules = dict(re.findall(r"^(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", source, re.MULTILINE))
    assert set(rules) == {script.stem for script in SCRIPTS.glob("*.py")}
    for name, body in rules.items():
        assert (
            re.findall(r'(?:job_params\(\s*"|/logs/(?:{outcome})?|/scripts/)(\w+)', body)
            == [name] * 3
        )


def test_rule_graph_has_every_rule_of_the_demo():
    labels = re.findall(r">(\w+)</text>", (ROOT / "docs" / "rulegraph.svg").read_text("utf-8"))
    other_rules = {"download_file", "simulate_trees", "simulation"}
    assert set(labels) - {"all"} == {script.stem for script in SCRIPTS.glob("*.py")} - other_rules
