"""The study file's reference page and JSON schema, written from its models.

python -m stagewise.config.reference docs
"""

import json
import sys
from pathlib import Path
from typing import Any

from stagewise.config.schema import Study

SECTIONS = {
    "Top level": "Study",
    "`survey`": "Survey",
    "`survey.waves.NAME`": "WaveSpec",
    "`variables.NAME`": "VariableSpec",
    "`indicators.NAME`": "IndicatorSpec",
    "`geography`": "Geography",
    "`model`": "ModelSpec",
    "`scenarios.NAME`": "Scenario",
    "`report`": "ReportSpec",
    "`downloads`": "Downloads",
}
_INTRODUCTION = """\
# The study file

<!-- Written by `python -m stagewise.config.reference docs`. Edit study/schema.py instead. -->

One YAML file describes a study. `stagewise init` drafts it, and `stagewise check` checks it.
[Data sources](data-sources.md) explains how the files that it names are read.

```yaml
title: Satisfaction with rail travel
outcome: satisfaction
survey:
  weight: w1
  region: nuts
  waves:
    "2018": {file: survey_2018.sav, year: 2018}
variables:
  age: {from: d11, cuts: [35, 55], labels: [15-34, 35-54, 55+]}
  density: {indicator: density, quantiles: 2, labels: [Low, High]}
  satisfaction: {from: q5, levels: {Low: [3, 4], High: [1, 2]}, missing: [DK]}
indicators:
  density: {eurostat: demo_r_d3dens, kind: per_area}
scenarios:
  Older people in the countryside:
    given: {age: 55+, density: Low}
```

Values are taken as typed: `NO` is Norway and `Yes` is text. Paths are relative to the study file.
An unknown key is an error. For completion in an editor, use [the JSON schema](study.schema.json).
"""
_TYPES = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "true or false",
    "array": "list",
    "object": "block",
}


def render_documents() -> dict[str, str]:
    """The text of each file, by name."""
    schema = Study.model_json_schema()
    models = schema["$defs"] | {"Study": schema}
    lines = [_INTRODUCTION]
    for heading, name in SECTIONS.items():
        model = models[name]
        lines += [f"## {heading}", "", model["description"], ""]
        lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        required = model.get("required", ())
        for key in sorted(model["properties"], key=lambda key: key not in required):
            entry = model["properties"][key]
            default = "required" if key in required else _format_default(entry.get("default"))
            meaning = " ".join(entry.get("description", "See below.").split())
            lines.append(f"| `{key}` | {_format_type(entry)} | {default} | {meaning} |")
        lines.append("")
    return {
        "study-file.md": "\n".join(lines),
        "study.schema.json": json.dumps(schema, indent=1, ensure_ascii=False) + "\n",
    }


def _format_type(entry: dict[str, Any]) -> str:
    if "anyOf" in entry:
        kinds = [_format_type(option) for option in entry["anyOf"] if option.get("type") != "null"]
        return " or ".join(dict.fromkeys(kinds))
    if choices := entry.get("enum") or ([entry["const"]] if "const" in entry else []):
        return ", ".join(f"`{choice}`" for choice in choices)
    if entry.get("format") == "path":
        return "path"
    kind = entry.get("type", "object")
    return "text" if isinstance(kind, list) else _TYPES[kind]


def _format_default(value: object) -> str:
    if value is None or value == [] or isinstance(value, dict):
        return ""
    return "`" + json.dumps(value).replace('"', "") + "`"


if __name__ == "__main__":
    for file, text in render_documents().items():
        Path(sys.argv[1], file).write_text(text, encoding="utf-8")
