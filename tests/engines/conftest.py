import pytest

from cutline.engines import server_client


@pytest.fixture(autouse=True)
def no_key_and_no_backoff(monkeypatch):
    monkeypatch.delenv("CUTLINE_API_KEY", raising=False)
    monkeypatch.setattr(server_client, "BACKOFF_SECONDS", (0, 0, 0))
