import gzip
import json
import subprocess
import sys
import threading
import time

import geopandas
import pytest
import shapely

from stagewise.config.loader import load_study
from stagewise.errors import InputError
from stagewise.geography.boundaries import build_region_shapes
from stagewise.geography.crosswalk import NutsCrosswalk, build_empty_links
from stagewise.readers.downloads import client, services, validation
from stagewise.readers.downloads.cache import fetch_download, fetch_study_files
from stagewise.readers.downloads.catalog import list_downloads

TIMEOUT_SECONDS = 30
DATA_PATH = "/sdmx/2.1/data/demo_r_d3dens"
STATUS_PATH = "/1.0/async/status/request-1"
BOUNDARIES_PATH = "/nuts/geojson/NUTS_RG_20M_2016_4326.geojson"
TABLE = b"freq,unit,geo\\TIME_PERIOD\t2017 \t2018 \nA,PER_KM2,AT\t106.8 \t107.1 p\n"
GZIPPED = gzip.compress(TABLE)
FEATURES = json.dumps({"type": "FeatureCollection", "features": [{"type": "Feature"}]}).encode()
OUTAGE_PAGE = b"<!DOCTYPE html><html><body><p>Server temporarily unavailable<br></body></html>"


def build_envelope(content):
    return (
        '<env:Envelope xmlns:env="http://schemas.xmlsoap.org/soap/envelope/"><env:Header/>'
        f"<env:Body>{content}</env:Body></env:Envelope>"
    ).encode()


QUEUED = build_envelope(
    "<syncResponse><queued><id>request-1</id><status>SUBMITTED</status></queued></syncResponse>"
)


def build_status(status):
    inner = f"<key>request-1</key><status>{status}</status>"
    return build_envelope(f"<asyncResponse><status>{inner}</status></asyncResponse>")


def build_fault(code, text):
    return (
        '<S:Fault xmlns:S="http://schemas.xmlsoap.org/soap/envelope/">'
        f"<faultcode>{code}</faultcode><faultstring>{text}</faultstring></S:Fault>"
    ).encode()


@pytest.fixture(autouse=True)
def shorten_queue_timeout(monkeypatch):
    monkeypatch.setattr(services, "MAX_QUEUE_SECONDS", TIMEOUT_SECONDS)


@pytest.fixture
def build_study(tmp_path, service):
    def write(codes=("DEMO_R_D3DENS",), boundaries=(), timeout=TIMEOUT_SECONDS, edition=2016):
        (tmp_path / "survey.csv").write_text("geo,answer\nAT,1\n")
        names = [f"x{index}" for index in range(len(codes))]
        study = {
            "outcome": "answer",
            "survey": {
                "region": "geo",
                "nuts": edition,
                "waves": {"one": {"file": "survey.csv", "year": 2018}},
            },
            "variables": {name: {"indicator": name, "quantiles": 2} for name in names}
            | {"answer": {}},
            "indicators": {
                name: {"eurostat": code, "kind": "per_area"}
                for name, code in zip(names, codes, strict=True)
            },
            "geography": {"boundaries": boundaries},
            "downloads": {
                "cache": "cache",
                "eurostat_url": service.url,
                "gisco_url": service.url,
                "timeout": timeout,
            },
        }
        (tmp_path / "study.yaml").write_text(json.dumps(study))
        return load_study(tmp_path / "study.yaml")

    return write


def fetch_table(study, **options):
    return gzip.decompress(fetch_study_files(study, **options).indicators["x0"].file.read_bytes())


def list_cached_files(study):
    return [file.name for file in study.downloads.cache.glob("*/*")]


def test_table_is_fetched_once_for_all_its_indicators(service, build_study):
    service.replies[DATA_PATH] = [GZIPPED]
    study = build_study(["DEMO_R_D3DENS", "demo_r_d3dens"])
    assert fetch_table(study) == fetch_table(study) == TABLE
    assert service.requests == [f"{DATA_PATH}?format=TSV&compressed=true"]


def test_gzip_content_encoding_gives_the_same_table(service, build_study):
    service.replies[DATA_PATH] = [(200, GZIPPED, {"Content-Encoding": "gzip"})]
    assert fetch_table(build_study()) == TABLE


def test_only_a_refresh_replaces_a_cached_table(service, build_study):
    revised = TABLE.replace(b"107.1 p", b"107.2 ")
    service.replies[DATA_PATH] = [GZIPPED, gzip.compress(revised)]
    study = build_study()
    assert fetch_table(study) == fetch_table(study) == TABLE
    assert fetch_table(study, refresh=True) == revised


def test_failed_refresh_keeps_the_cached_table(service, build_study):
    service.replies[DATA_PATH] = [GZIPPED, OUTAGE_PAGE]
    study = build_study()
    fetch_study_files(study)
    with pytest.raises(InputError):
        fetch_study_files(study, refresh=True)
    assert fetch_table(study) == TABLE


def test_queued_request_is_polled_until_available(service, build_study):
    service.replies = {
        DATA_PATH: [QUEUED],
        STATUS_PATH: [build_status("PROCESSING"), build_status("AVAILABLE")],
        "/1.0/async/data/request-1": [GZIPPED],
    }
    assert fetch_table(build_study()) == TABLE
    assert service.requests[1:] == [STATUS_PATH, STATUS_PATH, "/1.0/async/data/request-1"]


@pytest.mark.parametrize("final_status", ["EXPIRED", "UNKNOWN_REQUEST", "ERROR"])
def test_failed_queued_request_reports_its_status(service, build_study, final_status):
    service.replies = {DATA_PATH: [QUEUED], STATUS_PATH: [build_status(final_status)]}
    with pytest.raises(InputError, match=final_status):
        fetch_study_files(build_study())


def test_queued_request_times_out(service, build_study, monkeypatch):
    monkeypatch.setattr(services, "MAX_QUEUE_SECONDS", 0.1)
    service.replies = {DATA_PATH: [QUEUED], STATUS_PATH: [build_status("SUBMITTED")]}
    with pytest.raises(InputError, match="still queued"):
        fetch_study_files(build_study())


def test_transient_server_error_is_retried(service, build_study):
    service.replies[DATA_PATH] = [
        (503, OUTAGE_PAGE, {}),
        (500, build_fault(500, "Internal error"), {}),
        GZIPPED,
    ]
    assert fetch_table(build_study()) == TABLE


@pytest.mark.parametrize(
    ("reply", "message", "request_count"),
    [
        ((404, build_fault(100, "ERR_NOT_FOUND_4"), {}), "fault 100.*Check the table's code", 1),
        ((413, build_fault(413, "EXTRACTION_TOO_BIG"), {}), "fault 413.*Export the series", 1),
        (build_fault(150, "INVALID_QUERY"), "fault 150, 'INVALID_QUERY'", 1),
        ((503, OUTAGE_PAGE, {}), "answered 503", 4),
        (OUTAGE_PAGE, "outage page", 1),
        (b"<html><body>Well-formed, and no table</body></html>", "outage page", 1),
        ((302, b"", {"Location": "/sorry.html"}), "outage page", 2),
        (b"", "not a table", 1),
        (GZIPPED[:-12], "truncated", 1),
        ((200, GZIPPED[:-12], {"Content-Length": len(GZIPPED)}), "no complete response", 4),
        (build_fault(100, "NO_RESULTS: The query did not return any results"), "holds no data", 1),
        (build_fault(100, "DATA_NOT_YET_AVAILABLE"), "still preparing", 1),
        ((429, b"", {"Retry-After": "21600"}), "Retry-After: 21600.* 60 seconds", 1),
        ((503, b"", {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}), "60 seconds", 1),
        ((503, b"", {"Retry-After": "soon"}), "answered 503", 4),
        (TABLE[:-6], "truncated", 1),
    ],
    ids=range(16),
)
def test_invalid_response_is_an_error_and_is_not_cached(
    service, build_study, reply, message, request_count
):
    service.replies = {DATA_PATH: [reply], "/sorry.html": [OUTAGE_PAGE]}
    study = build_study()
    with pytest.raises(InputError, match=rf"indicators\.x0\.eurostat: .*demo_r_d3dens.*{message}"):
        fetch_study_files(study)
    assert len(service.requests) == request_count
    assert list_cached_files(study) == []


def test_retry_after_is_respected_and_logged(service, build_study, monkeypatch, capsys):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    service.replies[DATA_PATH] = [(429, b"", {"Retry-After": "45"}), GZIPPED]
    assert fetch_table(build_study()) == TABLE
    assert delays == [45]
    assert "status 429. Retrying in 45 s." in capsys.readouterr().err


def test_stall_in_mid_body_is_retried(service, build_study):
    is_finished = threading.Event()

    def stall_after_first_chunk():
        yield GZIPPED[:20]
        is_finished.wait(TIMEOUT_SECONDS)

    service.replies[DATA_PATH] = [
        (200, stall_after_first_chunk(), {"Content-Length": len(GZIPPED)}),
        GZIPPED,
    ]
    assert fetch_table(build_study(timeout=0.5)) == TABLE
    is_finished.set()


def test_data_that_lag_behind_the_queue_status_are_polled(service, build_study):
    service.replies = {
        DATA_PATH: [QUEUED],
        STATUS_PATH: [build_status("AVAILABLE")],
        "/1.0/async/data/request-1": [
            (404, build_fault(100, "DATA_NOT_YET_AVAILABLE"), {}),
            GZIPPED,
        ],
    }
    assert fetch_table(build_study()) == TABLE


def test_discarded_request_is_not_reported_as_an_unknown_table(service, build_study):
    service.replies = {
        DATA_PATH: [QUEUED],
        STATUS_PATH: [(404, build_fault(100, "UNKNOWN_REQUEST: x"), {})],
    }
    with pytest.raises(InputError, match="discarded the queued request") as error:
        fetch_study_files(build_study())
    assert "table's code" not in str(error.value)


@pytest.mark.parametrize("edition", [None, 2024, 2027])
def test_gisco_boundaries_include_the_united_kingdom(service, build_study, edition):
    def build_reply(code):
        shapes = geopandas.GeoDataFrame({"NUTS_ID": [code]}, geometry=[shapely.box(0, 50, 1, 51)])
        return [shapes.to_json().encode()]

    service.replies = {
        BOUNDARIES_PATH.replace("2016", "2024"): build_reply("AT"),
        BOUNDARIES_PATH.replace("2016", "2021"): build_reply("UKJ"),
    }
    files = fetch_study_files(build_study([], "gisco", edition=edition)).geography.boundaries
    shapes = build_region_shapes(
        {"AT", "UKJ"}, files, NutsCrosswalk(build_empty_links(), 2018), pytest.fail
    )
    assert {"AT", "UKJ"} <= set(shapes["code"])


def test_unresponsive_server_times_out(service, build_study):
    is_finished = threading.Event()
    service.replies[DATA_PATH] = [lambda: is_finished.wait(TIMEOUT_SECONDS) and GZIPPED]
    with pytest.raises(InputError, match=r"downloads\.timeout"):
        fetch_study_files(build_study(timeout=0.05))
    is_finished.set()


@pytest.mark.parametrize(
    ("module", "limit"),
    [(client, "MAX_FILE_BYTES"), (validation, "MAX_UNPACKED_BYTES")],
)
def test_oversized_download_is_an_error(service, build_study, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 50)
    service.replies[DATA_PATH] = [GZIPPED]
    with pytest.raises(InputError, match="exceeds the limit of 50 bytes"):
        fetch_study_files(build_study())


def test_all_failures_are_reported_together(service, build_study):
    with pytest.raises(InputError) as failure:
        fetch_study_files(build_study(["first", "second"], boundaries="gisco"))
    assert [message.partition(":")[0] for message in failure.value.messages] == [
        "indicators.x0.eurostat",
        "indicators.x1.eurostat",
        "geography.boundaries",
    ]


def test_parallel_jobs_send_one_request_at_a_time(service, build_study):
    open_requests, concurrent_counts = [], []

    def reply_slowly():
        open_requests.append(None)
        time.sleep(0.05)
        concurrent_counts.append(len(open_requests))
        open_requests.pop()
        return GZIPPED

    codes = ["a", "b", "c"]
    service.replies = {f"/sdmx/2.1/data/{code}": [reply_slowly] for code in codes}
    # Daemon threads, unlike an executor's, cannot block the exit if the lock is never released.
    threads = [
        threading.Thread(target=fetch_download, args=(download, print), daemon=True)
        for download in [*list_downloads(build_study(codes)).values()] * 2
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(TIMEOUT_SECONDS)
        assert not thread.is_alive()
    assert concurrent_counts == [1, 1, 1]


def test_catalog_imports_no_heavy_library():
    script = "import sys, stagewise.readers.downloads.catalog; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)
    assert not {"requests", "filelock", "numpy", "pandas"} & set(output.split())


def test_boundaries_are_fetched_in_the_survey_edition(service, build_study):
    service.replies = {DATA_PATH: [GZIPPED], BOUNDARIES_PATH: [FEATURES]}
    (file,) = fetch_study_files(build_study(boundaries="gisco")).geography.boundaries
    assert file.read_bytes() == FEATURES


@pytest.mark.parametrize(
    "reply", [OUTAGE_PAGE, FEATURES[:-5], b"{}"], ids=["page", "truncated", "empty"]
)
def test_invalid_boundaries_are_not_cached(service, build_study, reply):
    service.replies = {DATA_PATH: [GZIPPED], BOUNDARIES_PATH: [reply]}
    study = build_study(boundaries="gisco")
    with pytest.raises(InputError, match=r"geography\.boundaries"):
        fetch_study_files(study)
    assert list_cached_files(study) == ["demo_r_d3dens.tsv.gz"]
