from pathlib import Path

import pytest

from tests.photos.samples import photo


@pytest.fixture
def album(tmp_path, monkeypatch):
    """The folder "album" in the working folder, with a.jpg, b.jpg and c.jpg."""
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        photo(Path("album", f"{name}.jpg"))
    return Path("album")
