"""Loading and validation of the study file, its formulas and its generated reference."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML
from support.preprocessing import write_study

from stagewise.config.formula import Formula
from stagewise.config.formula_evaluation import evaluate_scalar
from stagewise.config.loader import load_study
from stagewise.config.reference import render_documents
from stagewise.errors import InputError

STUDY = """\
outcome: y
survey:
  waves:
    2018: {file: survey.csv, year: 2018}
variables:
  y: {levels: {Low: [1], High: [2]}}
"""
DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def load_text(tmp_path):
    return lambda text: load_study(write_study(tmp_path, text, survey_csv=""))


def test_scalars_stay_strings_and_paths_are_relative_to_the_file(load_text, tmp_path):
    study = load_text(STUDY + "  a: {levels: {Yes: [NO, 01], No: [1.10, on, null]}}\n")
    assert study.variables["a"].levels == {"Yes": ("NO", "01"), "No": ("1.10", "on", "null")}
    assert study.survey.waves["2018"].file == tmp_path.resolve() / "survey.csv"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("modle: {}", "line 7: modle: is not a known key. Did you mean 'model'"),
        (
            "scenarios: {S: {given: {y: Hihg}}}",
            "'Hihg' is not a level of y.* levels are: Low, High",
        ),
        ("scenarios: {S: {shares: {y: {Low: 0.5, High: 0.6}}}}", "sum to 1.1"),
        ("  a: {levels: {Low: [1, 2], High: [2.0]}}", "'2.0' is under both Low and High"),
        ("  a: {levels: [1, 8], missing: 8}", "'8' is under both 8 and `missing`"),
        ("scenarios: {S: {improve: [yy]}}", "improve: 'yy' is not listed under `variables`"),
        ("scenarios: {S: {improve: y}}", "changes the outcome"),
        ("scenarios: {S: {set: {y: Hihg}}}", "set.y: 'Hihg' is not a level of y"),
        ("scenarios: {S: {improve: [y], set: {y: Low}}}", "changes y twice"),
        ("scenarios: {S: {improve: [y], given: {y: Low}}}", "two questions separately"),
        ("  a: {cuts: [5, 3]}", "must rise"),
        ("  a: {quantiles: 3, labels: [Low, High]}", "needs 3 different labels"),
        ("  y: {}", "variables.y: is given twice"),
        ("\tb: {}", "Indent with spaces"),
        ("model: {learners: [tabo]}", "Did you mean 'tabu'"),
        ("indicators: {a: {formula: b}, b: {formula: a}}", "use each other"),
        ("indicators: {a: {file: survy.csv}}", "Did you mean 'survey.csv'"),
        ("indicators: {a: {file: survey.csv, encoding: klingon}}", "'klingon' is not an encoding"),
        ("".join(f"  q{n}: {{}}\n" for n in range(60)), "lists 61, and the limit is 60"),
        (f"  a: {{levels: {list(range(61))}}}", "limit of 60"),
        ("a: &a [*a]", "anchor"),
    ],
    ids=lambda text: text[:20],
)
def test_invalid_entry_gives_a_specific_message(load_text, lines, message):
    with pytest.raises(InputError, match=message):
        load_text(STUDY + lines)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_study_file_may_have_any_unicode_encoding_but_no_code_page(tmp_path, encoding):
    path = write_study(tmp_path, "", survey_csv="")
    path.write_text(STUDY + "title: Zürich", encoding=encoding)
    assert load_study(path).title == "Zürich"
    path.write_text(STUDY + "title: Zürich", encoding="cp1252")
    with pytest.raises(InputError, match="not Unicode text"):
        load_study(path)


def test_formula_evaluates_arithmetic():
    formula = Formula("-a + log10(b) * 2^3 / (c - 1)")
    assert evaluate_scalar(formula, {"a": 1, "b": 100, "c": 5}) == 3
    assert evaluate_scalar(formula, {"a": 1, "b": 100, "c": 1}) is None


@pytest.mark.parametrize(
    "text", ["open('x')", "a.real", "a[0]", "a if a else 1", "lambda: a", "2 +", "a > 1", "not a"]
)
def test_formula_rejects_other_syntax(text):
    with pytest.raises(ValueError, match=r"not allowed|not arithmetic"):
        Formula(text)


def test_the_reference_and_schema_in_the_docs_are_current():
    for name, text in render_documents().items():
        message = "run: python -m stagewise.config.reference docs"
        assert (DOCS / name).read_text(encoding="utf-8") == text, message


def test_example_in_the_reference_loads(load_text, tmp_path):
    (tmp_path / "survey_2018.sav").touch()
    example = re.search(r"```yaml\n(.*?)```", render_documents()["study-file.md"], re.DOTALL)[1]
    assert load_text(example).variables["age"].bin_count == 3


def test_the_json_schema_accepts_the_real_studies_and_no_unknown_key(shared):
    schema = json.loads(render_documents()["study.schema.json"])
    for file in (shared / "studies").iterdir():
        study = json.loads(json.dumps(YAML(typ="safe").load(file)))
        jsonschema.validate(study, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(study | {"modle": {}}, schema)
