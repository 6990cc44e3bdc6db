import pytest

from cutline.errors import CutlineError
from cutline.web.listen import open_port, token_for


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_this_machine_needs_no_token(host, monkeypatch):
    monkeypatch.delenv("CUTLINE_TOKEN", raising=False)
    assert token_for(host) is None


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "desk.example"])
def test_any_other_address_needs_one(host, monkeypatch):
    monkeypatch.delenv("CUTLINE_TOKEN", raising=False)
    with pytest.raises(CutlineError, match="needs a token: set CUTLINE_TOKEN"):
        token_for(host)
    monkeypatch.setenv("CUTLINE_TOKEN", "sixteen-letters!")
    assert token_for(host) == "sixteen-letters!"


def test_a_short_token_is_refused(monkeypatch):
    monkeypatch.setenv("CUTLINE_TOKEN", "secret")
    with pytest.raises(CutlineError, match="too short"):
        token_for("127.0.0.1")


def test_a_port_in_use_is_a_clear_error():
    with open_port("127.0.0.1", 0) as taken, pytest.raises(CutlineError, match="in use; choose another with --port"):
        open_port("127.0.0.1", taken.getsockname()[1])
