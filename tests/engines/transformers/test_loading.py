import json
import shutil
from importlib.util import find_spec

import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

from cutline.engines.transformers.loading import choose_device, load
from cutline.errors import CutlineError

CPU = torch.device("cpu")


def refusal(folder):
    with pytest.raises(CutlineError) as raised:
        load(str(folder), CPU)
    return str(raised.value).replace(str(folder), "MODEL")


@pytest.mark.parametrize(("gpus", "mps", "best"), [(2, False, "cuda"), (0, True, "mps"), (0, False, "cpu")])
def test_the_best_device_is_the_default(gpus, mps, best, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert (choose_device(None), choose_device("cpu")) == (torch.device(best), CPU)


@pytest.mark.parametrize(("name", "message"), [("cuda:1", "finds no cuda:1 device"), ("gpu", "must be cpu, mps")])
def test_a_device_that_is_not_here_is_refused(name, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(CutlineError, match=message):
        choose_device(name)


def test_a_checkpoints_own_code_is_not_run(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert refusal(tmp_path) == "MODEL brings its own code, which Cutline does not run; try --server"
    assert not (tmp_path / "ran").exists()


def test_a_model_of_another_kind_is_named_as_such(tmp_path):
    hf.BertConfig().save_pretrained(tmp_path)
    assert refusal(tmp_path) == "MODEL is a bert model, which does not write text about images"


@pytest.mark.skipif(find_spec("torchvision") is not None, reason="torchvision is installed")
def test_a_missing_package_is_named(tmp_path, tiny_checkpoint):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(f"{tiny_checkpoint('llava')}/{name}", tmp_path)
    hf.Qwen2VLConfig().save_pretrained(tmp_path)
    settings = {"processor_class": "Qwen2VLProcessor", "image_processor_type": "Qwen2VLImageProcessor"}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    assert refusal(tmp_path) == "MODEL needs another package. Run: pip install torchvision"


def test_missing_or_damaged_weights_are_not_replaced_by_random_ones(tmp_path, tiny_checkpoint):
    weights = shutil.copytree(tiny_checkpoint("llava"), tmp_path / "model") / "model.safetensors"
    kept = {name: tensor.clone() for name, tensor in load_file(weights).items() if "lm_head" not in name}
    save_file(kept, weights)
    assert refusal(weights.parent) == "the checkpoint MODEL lacks 1 of its weights, such as lm_head.weight"
    weights.write_bytes(weights.read_bytes()[:1000])
    assert refusal(weights.parent).startswith("cannot load MODEL: ")
