import pytest

from tests.released import stored


@pytest.fixture
def released(tmp_path, monkeypatch, _own_history):
    """A folder in which the release was used, with its undo history."""
    root = tmp_path.resolve() / "files"
    stored.unpack(root)
    for name, value in stored.environment(root).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(root)
    return root
