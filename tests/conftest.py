"""Fixtures that tests of any package may use, and the order of the test files."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.preprocessing import build_study, build_wave  # noqa: F401

from stagewise.preprocessing.wave import Variable, Wave

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"
DESIGN_COLUMNS = ["weight", "count", "cluster", "stratum", "region", "modelled"]
# The directories with the slowest files start first, so that the workers finish together.
SLOWEST_DIRECTORIES = [
    Path(__file__).parent / name
    for name in ("integration/workflow", "integration/report", "integration")
]


@pytest.fixture(scope="session")
def shared():
    """The directory of real data beside the checkout. Without it, the test is skipped."""
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("../shared is absent")
    return SHARED_DIRECTORY


@pytest.fixture(scope="session")
def make_wave():
    def create_wave(columns, name="1", indicators=(), ratings=(), populations=None, imputed=()):
        """Build a wave from answer and design `columns`. The last answer column is the outcome.

        The value of each of `indicators` is its level's index, so it is constant within a region.
        """
        table = pd.DataFrame(columns)
        design = pd.DataFrame({"weight": 1.0, "count": 1, "modelled": True}, table.index)
        design = design.assign(**table.filter(DESIGN_COLUMNS))
        if "region" in design:
            design["region"] = design["region"].astype("str")
            design["country"] = design["region"].str[:2]
        answers = table.drop(columns=DESIGN_COLUMNS, errors="ignore").astype("category")
        answers = answers.apply(lambda column: column.cat.rename_categories(str))
        variables = {
            key: Variable(
                key,
                tuple(column.cat.categories),
                ordered=True,
                indicator=key if key in indicators else None,
                rating=key in ratings,
                composition=key == "age",
                imputed=key in imputed,
                favourable=tuple(column.cat.categories[(len(column.cat.categories) + 1) // 2 :]),
            )
            for key, column in answers.items()
        }
        codes = {key: answers[key].cat.codes.replace(-1, np.nan) for key in indicators}
        values = pd.DataFrame(codes, table.index, dtype=float)
        outcome = answers.columns[-1]
        return Wave(name, 2020, outcome, variables, answers, values, design, populations or {})

    return create_wave


class MockServer(ThreadingHTTPServer):
    """An HTTP server on loopback. `replies` maps a path to its replies in order; the last repeats.

    A reply is a body, a `(status, body, headers)` triple, or a function that returns either.
    The body of a triple may be an iterator of chunks.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = {}
        self.requests = []


class MockRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        replies = self.server.replies.get(self.path.partition("?")[0], [(404, b"", {})])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply() if callable(reply) else reply
        status, body, headers = (200, reply, {}) if isinstance(reply, bytes) else reply
        with suppress(ConnectionError):
            self.send_response(status)
            if isinstance(body, bytes):
                headers, body = {"Content-Length": len(body)} | headers, [body]
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.writelines(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker("external_data")
    items.sort(key=lambda item: [path not in item.path.parents for path in SLOWEST_DIRECTORIES])
