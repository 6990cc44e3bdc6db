import pytest

torch = pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def _own_cache(request, tmp_path, monkeypatch):
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(autouse=True, scope="package")
def _one_thread():
    """Tiny models lose time to more."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
