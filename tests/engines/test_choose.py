import pytest

from cutline import errors
from cutline.engines.choose import choose_engine
from cutline.errors import CutlineError
from tests.engines.transformers import tiny
from tests.mock_server import MockServer


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("architecture", "settings", "chosen"),
    [
        ("idefics3", {}, "OnnxEngine"),
        ("idefics3", {"device": "cpu"}, "OnnxEngine"),
        ("idefics3", {"engine": "transformers"}, "TransformersEngine"),
        ("llava", {}, "TransformersEngine"),
    ],
)
def test_smolvlm_runs_on_onnx_unless_told_otherwise(architecture, settings, chosen, tiny_checkpoint):
    assert type(choose_engine(tiny_checkpoint(architecture), **settings)).__name__ == chosen


def test_weights_in_several_files_go_to_transformers(tmp_path):
    folder = tiny.save("idefics3", tmp_path / "sharded", max_shard_size="50KB")
    assert type(choose_engine(folder)).__name__ == "TransformersEngine"


def test_a_downloaded_model_in_several_files_is_chosen_without_the_hub(tmp_path, monkeypatch):
    repository = tmp_path / "models--some--model"
    tiny.save("idefics3", repository / "snapshots/1", max_shard_size="50KB")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    monkeypatch.setattr("cutline.engines.transformers.engine.TransformersEngine", lambda *given: given)
    assert choose_engine("some/model") == ("some/model", None, None)


def test_on_onnx_too_a_models_size_says_whether_it_is_capable(tiny_checkpoint, monkeypatch):
    assert not choose_engine(tiny_checkpoint("idefics3")).capable
    monkeypatch.setattr("cutline.engines.onnx.engine.CAPABLE_PARAMETERS", 1000)
    assert choose_engine(tiny_checkpoint("idefics3")).capable


def test_with_a_server_the_model_is_the_servers():
    with MockServer() as server:
        assert choose_engine("gemma3:4b", server.url).model == "gemma3:4b"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"server": "unused", "engine": "onnx"}, "--engine is for a model on this machine"),
        ({"server": "unused", "device": "cuda"}, "--device is for a model on this machine"),
        ({"server": "unused", "timeout": 0}, "--timeout must be more than 0"),
        ({"engine": "torch"}, "--engine must be onnx or transformers"),
        ({"engine": "onnx", "device": "cuda"}, "runs on the CPU only"),
        ({"device": "cuda:9"}, "finds no cuda:9 device"),
    ],
)
def test_settings_that_cannot_hold_are_refused(settings, message):
    with pytest.raises(CutlineError, match=message):
        choose_engine(**settings)


def test_without_the_extra_the_install_command_is_given(tiny_checkpoint, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(CutlineError, match=r'pip install "\.\[transformers\]"'):
        choose_engine(tiny_checkpoint("llava"))
