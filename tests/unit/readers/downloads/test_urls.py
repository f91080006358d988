"""Waves and indicators that a study names by `url`."""

import gzip
import hashlib
import io
import json
import re
import traceback
import zipfile

import pandas as pd
import pytest

from stagewise.commands.check import check_study
from stagewise.config.loader import load_study, read_study
from stagewise.errors import InputError
from stagewise.readers.downloads.cache import fetch_study_files
from stagewise.readers.downloads.catalog import list_downloads

SURVEY = b"geo,answer\n" + b"AT,Low\nBE,High\nAT,High\n" * 20
CHECKSUM = hashlib.sha256(SURVEY).hexdigest()
LOGIN_PAGE = b"\xef\xbb\xbf\n<!DOCTYPE html><html><body>Sign in<br></body></html>"
# The tests that use this address only load the study, and send no request.
UNREQUESTED_URL = "http://127.0.0.1/rows.csv"


def build_zip(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("survey.csv", data)
    return buffer.getvalue()


def build_workbook(data):
    buffer = io.BytesIO()
    pd.read_csv(io.BytesIO(data)).to_excel(buffer, index=False, engine="xlsxwriter")
    return buffer.getvalue()


@pytest.fixture
def write_study(tmp_path):
    def write(indicator=None, **wave):
        study = {
            "outcome": "answer",
            "survey": {"region": "geo", "waves": {"one": {"year": 2018} | wave}},
            "variables": {"geo": {}, "answer": {"levels": ["Low", "High"]}},
            "downloads": {"cache": "cache"},
        }
        if indicator:
            study["indicators"] = {"income": indicator | {"kind": "per_person"}}
            study["variables"]["income"] = {"indicator": "income", "cuts": [15]}
        (tmp_path / "study.yaml").write_text(json.dumps(study))
        return tmp_path / "study.yaml"

    return write


def fetch_wave(path, **options):
    return fetch_study_files(load_study(path), **options).survey.waves["one"].file


@pytest.mark.parametrize("encode", [bytes, gzip.compress, build_zip, build_workbook])
def test_format_is_detected_without_an_extension(service, write_study, encode):
    service.replies = {
        "/survey": [encode(SURVEY)],
        "/income": [encode(b"geo,year,value\nAT,2018,10\nBE,2018,20\n")],
    }
    path = write_study({"url": f"{service.url}/income"}, url=f"{service.url}/survey?as=DOWNLOAD")
    result = check_study(path)
    assert result.errors == []
    assert result.routes[["route", "respondents"]].to_numpy().tolist() == [["published", 60]]


def test_file_is_fetched_again_only_for_a_new_url_or_checksum(service, write_study):
    revised = SURVEY + b"BE,Low\n"
    service.replies["/rows.csv"] = [SURVEY, revised]
    url, revised_checksum = f"{service.url}/rows.csv", hashlib.sha256(revised).hexdigest()
    for spelling in (CHECKSUM, f" SHA256:{CHECKSUM.upper()} "):
        assert fetch_wave(write_study(url=url, sha256=spelling)).read_bytes() == SURVEY
    assert len(service.requests) == 1
    assert fetch_wave(write_study(url=url, sha256=revised_checksum)).read_bytes() == revised
    fetch_wave(write_study(url=f"{url}?version=2", sha256=revised_checksum))
    assert service.requests == ["/rows.csv", "/rows.csv", "/rows.csv?version=2"]


def test_altered_cached_file_is_replaced(service, write_study):
    service.replies["/rows.csv"] = [SURVEY]
    path = write_study(url=f"{service.url}/rows.csv", sha256=CHECKSUM)
    fetch_wave(path).write_bytes(SURVEY[:-8])
    assert fetch_wave(path).read_bytes() == SURVEY


def test_refresh_with_another_checksum_keeps_the_cached_file(service, write_study):
    service.replies["/rows.csv"] = [SURVEY, SURVEY + b"BE,Low\n"]
    path = write_study(url=f"{service.url}/rows.csv", sha256=CHECKSUM)
    fetch_wave(path)
    with pytest.raises(InputError, match="have the checksum"):
        fetch_wave(path, refresh=True)
    assert fetch_wave(path).read_bytes() == SURVEY


def test_missing_checksum_is_reported_with_the_line_to_add(service, write_study, capsys):
    service.replies["/rows.csv"] = [SURVEY]
    for _ in range(2):
        fetch_wave(write_study(url=f"{service.url}/rows.csv"))
        assert f"add `sha256: {CHECKSUM}`" in capsys.readouterr().err
    fetch_wave(write_study(url=f"{service.url}/rows.csv", sha256=CHECKSUM))
    assert "sha256" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "checksum", "message"),
    [
        (SURVEY, "0" * 64, f"{len(SURVEY)} bytes .* checksum {CHECKSUM}, but `sha256` is 0000"),
        (SURVEY[:-8], CHECKSUM, "changed or is truncated"),
        (LOGIN_PAGE, CHECKSUM, "HTML or XML page"),
        (LOGIN_PAGE, None, "HTML or XML page"),
        (b'<html lang="en"><body>Sign in</body></html>', None, "HTML or XML page"),
        (b"", None, "is empty"),
        (gzip.compress(SURVEY)[:-12], None, "truncated or corrupt"),
        (build_zip(SURVEY)[:-30], None, "truncated or corrupt"),
        ((200, SURVEY[:-8], {"Content-Length": len(SURVEY)}), None, "no complete response"),
        ((200, [b"4\r\ngeo,\r\n"], {"Transfer-Encoding": "chunked"}), None, "no complete"),
        ((200, [SURVEY], {}), None, f"stated no length.* add `sha256: {CHECKSUM}`"),
        ((202, b"Preparing the export", {}), None, "answered 202"),
        ((403, b"", {}), None, "answered 403.*credentials"),
        ((404, b"", {}), None, "answered 404.*may have moved"),
    ],
    ids=range(14),
)
def test_invalid_response_is_an_error_and_is_not_cached(
    service, write_study, tmp_path, reply, checksum, message
):
    service.replies["/rows.csv"] = [reply]
    (error,) = check_study(write_study(url=f"{service.url}/rows.csv", sha256=checksum)).errors
    assert re.match(rf"survey\.waves\.one\.url: .*rows\.csv: .*{message}", error)
    assert list(tmp_path.glob("cache/*/*")) == []


@pytest.mark.parametrize(
    ("reply", "checksum"),
    [
        ((200, [SURVEY], {}), CHECKSUM),
        (
            (
                200,
                [b"%x\r\n%b\r\n0\r\n\r\n" % (len(SURVEY), SURVEY)],
                {"Transfer-Encoding": "chunked"},
            ),
            None,
        ),
        ((200, gzip.compress(SURVEY), {"Content-Encoding": "gzip"}), CHECKSUM),
        ((302, b"", {"Location": "/moved.csv"}), CHECKSUM),
    ],
    ids=["no length", "chunked", "content encoding", "redirect"],
)
def test_complete_response_is_accepted(service, write_study, reply, checksum):
    service.replies = {"/rows.csv": [reply], "/moved.csv": [SURVEY]}
    path = write_study(url=f"{service.url}/rows.csv", sha256=checksum)
    assert fetch_wave(path).read_bytes() == SURVEY


@pytest.mark.parametrize("reply", [(503, b"", {}), (200, b"geo", {"Content-Length": 9})])
def test_messages_omit_credentials_and_query(service, write_study, capsys, reply):
    service.replies["/rows.csv"] = [reply]
    url = service.url.replace("//", "//anna:secret@") + "/rows.csv?token=secret"
    study = load_study(write_study(url=url))
    with pytest.raises(InputError, match=rf"{service.url}/rows\.csv\?\.\.\.: ") as failure:
        fetch_study_files(study)
    assert service.requests[0] == "/rows.csv?token=secret"
    texts = [*traceback.format_exception(failure.value), capsys.readouterr().err, repr(study)]
    assert "secret" not in "".join(texts)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/views/secret/rows.csv?token=secret#secret", "rows (127.0.0.1).csv"),
        ("/wave%201.v2.tsv.gz;session=secret", "wave_1.v2 (127.0.0.1).tsv.gz"),
        ("/share/secret", "download (127.0.0.1)"),
        ("", "download (127.0.0.1)"),
        ("/..%2F%7Bwave%7D.sav", ".._wave_ (127.0.0.1).sav"),
        (f"/{'a' * 300}.csv", f"{'a' * 50} (127.0.0.1).csv"),
    ],
    ids=range(6),
)
def test_file_is_named_after_its_last_segment_and_host(write_study, path, expected):
    study = load_study(write_study(url=f"http://anna:secret@127.0.0.1{path}"))
    (download,) = list_downloads(study).values()
    assert download.name.partition("/")[2] == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "one: has neither `file` nor `url`"),
        ({"file": "study.yaml", "url": UNREQUESTED_URL}, "one: has both `file` and `url`"),
        ({"file": "study.yaml", "sha256": CHECKSUM}, "one: has `sha256` without `url`"),
        ({"file": f"{UNREQUESTED_URL}?secret"}, "one.file: is a URL, not a path"),
        ({"url": "data/secret.csv"}, "one.url: must start with https://"),
        ({"url": "ftp://anna:secret@127.0.0.1/a.csv"}, "one.url: must start with https://"),
        ({"url": "https:///secret.csv"}, "one.url: has no valid host"),
        ({"url": "https://a..b/secret.csv"}, "one.url: has no valid host"),
        ({"url": "https://anna:secret/1@127.0.0.1/"}, "one.url: has no valid host"),
        ({"url": UNREQUESTED_URL, "sha256": "abc"}, "one.sha256: 'abc' is not a SHA-256"),
    ],
    ids=range(10),
)
def test_invalid_keys_of_a_wave_are_reported(write_study, keys, message):
    _, (error,) = read_study(write_study(**keys))
    assert message in error
    assert "secret" not in error


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"url": UNREQUESTED_URL, "file": "study.yaml"}, "needs exactly one of `file`, `url`"),
        ({"url": UNREQUESTED_URL, "eurostat": "tgs00010"}, "needs exactly one of `file`, `url`"),
        ({"eurostat": "tgs00010", "sha256": CHECKSUM}, "has `sha256` without `url`"),
    ],
    ids=range(3),
)
def test_invalid_keys_of_an_indicator_are_reported(write_study, keys, message):
    _, (error,) = read_study(write_study(keys, url=UNREQUESTED_URL))
    assert f"indicators.income: {message}" in error
