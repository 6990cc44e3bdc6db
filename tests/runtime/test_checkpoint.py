import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from cutline.errors import CutlineError
from cutline.runtime.checkpoint import REVISIONS, Checkpoint


def test_reads_bfloat16_as_float32(tmp_path):
    save_file({"layer.weight": np.array([1.5, -2], ml_dtypes.bfloat16)}, tmp_path / "model.safetensors")
    layer = Checkpoint(str(tmp_path)).weights.under("layer")
    assert (layer["weight"].tolist(), layer["weight"].dtype, layer.get("bias")) == ([1.5, -2], np.float32, None)
    with pytest.raises(CutlineError, match=r"no tensor layer\.bias"):
        layer["bias"]


def test_damaged_and_missing_files_are_named(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"half")
    with pytest.raises(CutlineError, match=r"model\.safetensors is damaged"):
        Checkpoint(str(tmp_path)).weights["x"]
    with pytest.raises(CutlineError, match=r"has no config\.json"):
        Checkpoint(str(tmp_path)).file("config.json")


def test_new_weights_in_a_folder_are_another_model(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    before = Checkpoint(str(tmp_path)).identity
    (tmp_path / "model.safetensors").write_bytes(b"another")
    assert Checkpoint(str(tmp_path)).identity != before


@pytest.mark.parametrize("name", ["./nope", "/no/such/folder", "models/small/v2", "~/nope", r"C:\nope", "nope/"])
def test_a_missing_folder_is_not_looked_for_on_the_hub(name):
    with pytest.raises(CutlineError) as raised:
        Checkpoint(name)
    assert str(raised.value) == f"the model folder {name} does not exist"


def test_a_file_is_no_model_folder(tmp_path):
    (tmp_path / "model.gguf").touch()
    with pytest.raises(CutlineError, match="is a file; give the folder"):
        Checkpoint(str(tmp_path / "model.gguf"))


def test_a_default_model_is_fetched_at_its_pinned_commit_unless_one_is_here(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, revision, **__: f"new/{revision}/{file}")
    name = "google/siglip-base-patch16-224"
    repository = tmp_path / "models--google--siglip-base-patch16-224"
    assert Checkpoint(name).file("config.json").parts == ("new", REVISIONS[name], "config.json")
    assert Checkpoint("other/model").file("config.json").parent.name == "main"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("older")
    for commit in ("older", REVISIONS[name]):
        (snapshot := repository / "snapshots" / commit).mkdir(parents=True)
        (snapshot / "config.json").touch()
        assert (Checkpoint(name).file("config.json").parent, Checkpoint(name).identity) == (snapshot, name)
