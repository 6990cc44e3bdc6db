import pytest

from cutline.errors import CutlineError
from cutline.files import read_text, replacing, write_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_reads_the_usual_encodings(tmp_path, encoding):
    (tmp_path / "note").write_bytes("Café “x”\r\nnext".encode(encoding))
    assert read_text(tmp_path / "note") == "Café “x”\nnext"


def test_binary_data_is_not_text(tmp_path):
    (tmp_path / "note").write_bytes(b"\xff\xd8\x00\x10")
    with pytest.raises(CutlineError, match="save it as UTF-8"):
        read_text(tmp_path / "note")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with replacing(tmp_path / "note") as partial:
            partial.write_text("ha")
            raise OSError(28, "No space left on device")

    write_text(tmp_path / "note", "old")
    with pytest.raises(CutlineError, match="note: No space left on device"):
        write_half()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"note": "old"}
