from functools import cache

import pytest

from cutline.engines import server_client


@pytest.fixture(autouse=True)
def no_key_and_no_backoff(monkeypatch):
    monkeypatch.delenv("CUTLINE_API_KEY", raising=False)
    monkeypatch.setattr(server_client, "BACKOFF_SECONDS", (0, 0, 0))


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """Gives the folder of a tiny random model of the named architecture."""
    from tests.engines.transformers import tiny

    return cache(lambda architecture: tiny.save(architecture, tmp_path_factory.mktemp(architecture)))
