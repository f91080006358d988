"""Synthetic files that could join the wrong region, add a respondent or misread a number.

Each expected indicator value and flag is a cell of the indicator table in the case's directory.
"""

import re
import shutil
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from support.preprocessing import harmonize_study
from typer.testing import CliRunner

from stagewise.commands.cli import app
from stagewise.config.loader import load_study
from stagewise.errors import InputError


@pytest.fixture
def enter_case(tmp_path, monkeypatch):
    def change_directory(name):
        shutil.copytree(Path(__file__).parents[2] / "cases" / name, tmp_path / name)
        monkeypatch.chdir(tmp_path / name)

    return change_directory


def build_wave(study="study.yaml"):
    *_, result = harmonize_study(load_study(Path(study).resolve())).values()
    return result


def get_error():
    with pytest.raises(InputError) as error:
        build_wave()
    return str(error.value)


def edit_study(old, new):
    text = Path("study.yaml").read_text()
    assert old in text
    Path("study.yaml").write_text(text.replace(old, new, 1))


def call_command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def draft_wave(survey, outcome, *options):
    call_command("init", survey, "--outcome", outcome, "--out", "draft.yaml", *options)
    return build_wave("draft.yaml").wave


def get_joined_values(result, column="value"):
    return dict(result.tables["regions"][["region", column]].to_numpy())


def count_levels(wave, name):
    return wave.answers[name].value_counts().to_dict()


def count_raw_values(name, file="survey.csv", **options):
    return pd.read_csv(file, dtype=str, **options)[name].value_counts().to_dict()


def test_south_east_among_british_regions_is_british(enter_case):
    enter_case("region-name-south-east")
    joined = get_joined_values(build_wave())
    assert (joined["South East"], joined["South West"]) == (80, 40)


def test_cantons_are_not_countries(enter_case):
    enter_case("region-abbreviations")
    expected = {"BE": 92, "FR": 92, "GR": 95, "LU": 96, "TI": 97, "VD": 91, "ZH": 94}
    assert get_joined_values(build_wave()) == expected
    assert re.search(
        "not look like country codes.*BE as CH021", call_command("check", "study.yaml")
    )
    edit_study("region: region", "region: region\n  regions: {TI: CH07, VD: CH01, ZH: CH04}")
    assert get_joined_values(build_wave()) == expected


def test_itl_codes_are_british_regions(enter_case):
    enter_case("uk-itl-codes")
    assert get_joined_values(build_wave()) == {"UKC": 21, "UKD": 31, "UKI": 91, "UKL": 26}


def test_check_names_the_malformed_feature(enter_case):
    enter_case("boundary-feature-skipped")
    assert re.search(r"b\.geojson has malformed .*: DE\.", call_command("check", "study.yaml"))


def test_surveymonkey_second_header_is_not_a_data_row(enter_case):
    enter_case("second-header-surveymonkey")
    expected = count_raw_values("Would you ride again?", skiprows=[1])
    assert count_levels(build_wave().wave, "again") == expected
    wave = draft_wave("survey.csv", "Would you ride again?")
    raw_names = {"Seats": "Rate the tram", "Noise": "Unnamed: 4", "Price": "Unnamed: 5"}
    for item, raw_name in raw_names.items():
        expected = count_raw_values(raw_name, skiprows=[1])
        assert count_levels(wave, f"Rate the tram - {item}") == expected


def test_thousands_points_in_a_tab_separated_table_need_decimal(enter_case):
    enter_case("thousands-points")
    assert "'1.250' could mean 1.25 or 1250" in get_error()
    edit_study("file: x.txt", 'file: x.txt, decimal: ","')
    joined = get_joined_values(build_wave())
    assert (joined["AT"], joined["DE"]) == (1250, 12300)


def test_code_lists_are_not_decimals(enter_case):
    enter_case("multiselect-codes-as-decimals")
    assert count_levels(build_wave().wave, "lines") == count_raw_values("lines")
    assert count_levels(draft_wave("survey.csv", "happy"), "lines") == count_raw_values("lines")
    assert "cuts" not in Path("draft.yaml").read_text()
    edit_study("lines: {}", "modes: {cuts: [3]}")
    assert "look like lists of codes" in get_error()


def test_na_is_no_answer_among_numbers_only(enter_case):
    enter_case("r-missing-values")
    wave = build_wave().wave
    assert count_levels(wave, "sat") == count_raw_values("sat")
    assert "NA" in wave.variables["gender"].levels


@pytest.mark.parametrize(("key", "missing_codes"), [("missing", ["-9", "999"]), ("recode", [])])
def test_reserved_codes_are_rejected_until_declared(enter_case, key, missing_codes):
    enter_case("missing-codes-in-cuts")
    line = re.search(f"`({key}: .*?)`", get_error())[1]
    assert "-9" in line and "999" in line
    edit_study("    cuts:", f"    {line}\n    cuts:")
    expected = sum(count_raw_values("years")[code] for code in missing_codes)
    assert build_wave().wave.answers["years"].isna().sum() == expected


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("study.yaml", {"AT11": (10, 2021, ""), "AT12": (20, 2021, "")}),
        ("german.yaml", {"AT11": (10.5, 2021, "")}),
        ("bracket.yaml", {"AT11": (11.5, 2022, "u")}),
    ],
)
def test_official_markers_give_the_value_year_and_flags(enter_case, study, expected):
    enter_case("official-no-value-marks")
    regions = build_wave(study).tables["regions"].set_index("region")[["value", "year", "flags"]]
    assert {code: tuple(regions.loc[code]) for code in expected} == expected


@pytest.mark.parametrize(("study", "flags"), [("study.yaml", "p"), ("footnotes.yaml", "")])
def test_marked_year_header_is_used(enter_case, study, flags):
    enter_case("year-header-with-mark")
    result = build_wave(study)
    assert get_joined_values(result) == {"AT11": 81, "AT12": 71, "AT13": 21, "AT21": 11}
    assert set(get_joined_values(result, "flags").values()) == {flags}


# Bayern (DE2) has the quarterly values 80, 82, 84 and 86.
@pytest.mark.parametrize(("method", "expected"), [("mean", 83), ("sum", 332), ("last", 86)])
def test_subannual_dates_error_suggests_a_working_annual_key(enter_case, method, expected):
    enter_case("several-dates-in-a-year")
    assert re.search(f"4 values a year for each region.*`annual: {method}`", get_error())
    edit_study("file: table.csv", f"file: table.csv, annual: {method}")
    assert get_joined_values(build_wave())["DE2"] == expected


def test_code_page_must_be_named(enter_case):
    enter_case("central-european-code-page")
    assert "`encoding: cp1250`" in get_error()
    edit_study("file: survey.csv", "file: survey.csv, encoding: cp1250")
    expected = count_raw_values("town", encoding="cp1250")
    assert "Łódź" in expected and count_levels(build_wave().wave, "town") == expected
    assert count_levels(draft_wave("survey.csv", "sat", "--encoding", "cp1250"), "town") == expected


def test_out_of_range_date_in_an_unused_column_is_ignored(enter_case):
    enter_case("date-out-of-range-crash")
    assert list(draft_wave("survey.dta", "happy").variables) == ["sex", "happy"]


@pytest.mark.parametrize("survey", ["survey.xpt", "survey.por"])
def test_sas_transport_and_spss_portable_files_are_read(enter_case, survey):
    enter_case("sas-and-portable-files")
    raw, _ = pyreadstat.read_xport("survey.xpt")
    expected = raw["HAPPY"].astype(int).astype(str).value_counts().to_dict()
    assert count_levels(draft_wave(survey, "HAPPY"), "HAPPY") == expected


def test_hint_does_not_recode_to_another_country(enter_case):
    enter_case("hint-recodes-to-another-country")
    assert "`recode: {area: {GB: VALUE}}`" in get_error()
