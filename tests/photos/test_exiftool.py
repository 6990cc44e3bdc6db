import os
from types import SimpleNamespace

from cutline.photos import exiftool
from tests.photos.samples import needs_exiftool, photo


@needs_exiftool
def test_on_windows_exiftool_is_told_that_names_are_utf8(tmp_path, monkeypatch):
    monkeypatch.setattr(exiftool, "os", SimpleNamespace(name="nt", environ=os.environ))
    photo(path := tmp_path / "Łódź 東京.jpg")
    process = exiftool._Process()
    try:
        assert process.execute([b"-s3", b"-FileName", str(path).encode()]) == ("Łódź 東京.jpg\n", "")
        assert process._children[1].args[-3:] == ["-common_args", "-charset", "filename=utf8"]
    finally:
        process.stop()
