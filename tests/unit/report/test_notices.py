import pandas as pd
import pytest
from support.preprocessing import write_study
from support.report import build_report_data

from stagewise.name_lists import join_names
from stagewise.report.notices import list_notices, list_prominent_notices
from stagewise.report.provenance import describe_step, translate_flags
from stagewise.schemas.values import NoticeTopic

STUDY = """
outcome: y
survey:
  region: geo
  exclude: {mode: Phonee}
  waves:
    a: {file: a.csv, year: 2016, not_asked: [q]}
    b: {file: a.csv, year: 2017, not_asked: [q]}
    c: {file: a.csv, year: 2018}
variables:
  y: {label: Verdict}
  q: {label: Queues, levels: [Short, Long, Endless]}
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    rows = pd.DataFrame(
        {
            "y": ["No", "Yes"] * 50,
            "q": ["Short"] * 50 + ["Long"] * 50,
            "mode": ["Phone", "Web"] * 50,
            "geo": ["DE1"] * 95 + ["12 Secret Street"] * 5,
        }
    )
    return build_report_data(write_study(tmp_path_factory.mktemp("notices"), STUDY, a_csv=rows))


def test_report_states_each_notice_once_with_labels_and_without_advice(data):
    unknown_region = "The region was not recognised for 5 (5.0%) of the respondents."
    assert list_prominent_notices(data) == [unknown_region]
    assert list_notices(data) == [
        unknown_region,
        "Waves a and b: The survey did not cover “Queues”.",
    ]


def test_shareable_notices_quote_no_raw_value_and_no_empty_level(data):
    table = data.tables.frames["notices"]
    # Three waves have the unknown region and the typo, two lack `q`, and one has an empty level.
    assert len(table) == 9
    assert not any(text in table.to_csv() for text in ("Secret", "Phone", "Endless"))


@pytest.mark.parametrize("topic", NoticeTopic)
def test_every_topic_has_a_plain_sentence(data, monkeypatch, topic):
    row = {"wave": "c", "prominent": True, "topic": topic, "respondents": 7, "share": 0.07}
    row |= {"variables": join_names(["q", "y"]), "countries": "EL"}
    monkeypatch.setitem(data.tables.frames, "notices", pd.DataFrame([row]))
    (sentence,) = list_prominent_notices(data)
    assert sentence.startswith("Wave c: ") and sentence.endswith(".")
    assert not set(sentence) & set("`_{}") and "EL" not in sentence


def test_reversed_scales_of_one_wave_share_a_sentence(data, monkeypatch):
    row = {"wave": "c", "prominent": True, "topic": NoticeTopic.REVERSED_SCALE, "countries": ""}
    table = pd.DataFrame({"variables": ["q", "y"], "respondents": 0, "share": 0.0} | row)
    monkeypatch.setitem(data.tables.frames, "notices", table)
    (sentence,) = list_prominent_notices(data)
    assert "“Queues” and “Verdict” looks reversed" in sentence


def test_step_of_the_sample_names_a_variable_by_its_label(data):
    assert describe_step(data, "no answer: q") == "Left out: no answer for “Queues”"


def test_flags_keep_their_counts_in_translation(monkeypatch):
    monkeypatch.setattr("stagewise.report.provenance._", str.upper)
    flags = "break in series (2), estimated (14)"
    assert translate_flags(flags) == "BREAK IN SERIES (2), ESTIMATED (14)"


def test_missing_indicator_is_counted_among_those_with_an_outcome(build_wave):
    rows = pd.DataFrame({"y": ["No", "Yes", "Yes", ""] * 30, "geo": ["DE1", "DE2", "FR1"] * 40})
    tables = build_wave(
        rows,
        "x: {indicator: x, cuts: [2]}",
        "region: geo",
        "indicators: {x: {file: x.csv, kind: per_person}}",
        x_csv="geo,year,value\nDE1,2018,1\nDE2,2018,3\n",
    ).tables
    # FR1 has 40 rows, of which every fourth has no outcome.
    assert tables["notices"].query("kind == 'coverage'")["respondents"].item() == 30
    assert tables["routes"].query("route == 'missing'")["respondents"].item() == 30
