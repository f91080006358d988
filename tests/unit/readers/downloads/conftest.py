import pytest

from stagewise.readers.downloads import client


@pytest.fixture(autouse=True)
def _skip_retry_delays(monkeypatch):
    monkeypatch.setattr(client, "RETRY_DELAY_SECONDS", (0, 0, 0))
