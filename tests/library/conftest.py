from pathlib import Path

import pytest

from tests.library.commands import Shell, shoot
from tests.photos.samples import photo


@pytest.fixture
def album(tmp_path, monkeypatch):
    """The folder "album" in the working folder, with a.jpg, b.jpg and c.jpg."""
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        photo(Path("album", f"{name}.jpg"))
    return Path("album")


@pytest.fixture
def cutline(tmp_path, monkeypatch):
    """A shell in the folder "trip", whose "photos" are a red a.jpg and a green b.jpg."""
    shoot(tmp_path / "home" / "trip" / "photos", a="red", b="green")
    monkeypatch.chdir(tmp_path / "home" / "trip")
    return Shell(monkeypatch)
