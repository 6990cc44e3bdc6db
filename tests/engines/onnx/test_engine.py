from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from onnxruntime import InferenceSession
from PIL import Image
from safetensors.torch import save_file

from cutline.engines.adapter import DEFAULT_MODEL, Adapter
from cutline.engines.choose import choose_engine
from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.engine import OnnxEngine
from cutline.engines.protocol import Request
from cutline.errors import CutlineError
from cutline.runtime import session
from tests.engines.transformers import tiny

CAFE = Path(__file__).parents[3] / "samples" / "cafe.jpg"
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smolvlm")
    config, processor = tiny.idefics3()
    text = config.text_config
    text.num_attention_heads, text.num_key_value_heads, text.head_dim = 4, 2, 16
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, mean=weights.mean().item(), std=0.2)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def engine(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        return OnnxEngine(str(folder), "float32")


def reference_score(name, photo, prompt, reply):
    """The reply's log-probability, from transformers' own processor and model with one tile."""
    processor = transformers.AutoProcessor.from_pretrained(name, do_image_splitting=False)
    model = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
    message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
    opening = processor.apply_chat_template([message], add_generation_prompt=True).replace("<s>", "<|im_start|>")
    inputs = processor(text=f"{opening} {reply}", images=[photo], return_tensors="pt")
    length = len(processor.tokenizer.encode(f" {reply}", add_special_tokens=False))
    with torch.no_grad():
        scores = model(**inputs).logits[0, -length - 1 : -1].log_softmax(-1)
    return scores.gather(1, inputs["input_ids"][0, -length:, None]).sum().item()


@pytest.mark.parametrize("prompt", ["Caption?", "A prompt that outgrows the cache. " * 20])
def test_scores_equal_transformers_on_a_tiny_model(engine, folder, prompt):
    grey = Image.new("RGB", (32, 32), "grey")  # the processor's two resamplings leave a flat picture as it is
    replies = ["A cat.", "A car.", "Dogs"]
    expected = [reference_score(folder, grey, prompt, reply) for reply in replies]
    assert engine.look(grey).score(prompt, replies) == pytest.approx(expected, abs=2e-3)


def test_the_vision_tower_equals_transformers_on_a_tiny_model(engine, folder):
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder).model
    pixels = torch.tensor(np.asarray(NOISE, np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
    with torch.no_grad():
        expected = model.connector(model.vision_model(pixels).last_hidden_state)[0]
    assert engine._tower.see(NOISE) == pytest.approx(expected.numpy(), abs=1e-3)


def test_a_distilled_tower_equals_transformers_with_its_changes(folder, tmp_path, monkeypatch):
    model, small = transformers.AutoModelForImageTextToText.from_pretrained(folder).model, NOISE.resize((24, 24))
    tower, pixels = model.vision_model, torch.tensor(np.asarray(small, np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
    matrix, seeded = tower.encoder.layers[0].self_attn.v_proj.weight, torch.Generator().manual_seed(0)
    shapes = [(2, len(matrix)), (2, len(matrix)), (9, len(matrix)), (4, 3)]
    up, down, positions, stretch = (torch.randn(shape, generator=seeded) for shape in shapes)
    learnt = {
        "model.vision_model.encoder.layers.0.self_attn.v_proj.weight.up": up,
        "model.vision_model.encoder.layers.0.self_attn.v_proj.weight.down": down,
        "model.vision_model.embeddings.position_embedding.weight": positions,
        "model.stretch": stretch,
    }
    save_file(learnt, tmp_path / "tower")
    with torch.no_grad():
        matrix += up.T @ down
        patches = tower.embeddings.patch_embedding(pixels).flatten(2).mT + positions
        states = tower.post_layernorm(tower.encoder(patches).last_hidden_state).view(3, 3, -1)
        expected = model.connector(torch.einsum("ar,bc,rcw->abw", stretch, stretch, states).reshape(1, 16, -1))[0]
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path))
    engine = OnnxEngine(str(folder), "float32", adapter=Adapter(str(folder), {}, tower=tmp_path / "tower"))
    assert engine._quick_tower.see(small) == pytest.approx(expected.numpy(), abs=1e-3)


def test_a_batch_gives_what_its_requests_give_alone(engine):
    requests = [Request("One?", 9), Request("Two, longer?", 4), Request("One?", 6, prefix="A sign")]
    together = engine.look(NOISE).generate(requests)
    assert together == [engine.look(NOISE).generate([request])[0] for request in requests]
    assert len({reply.text for reply in together}) == 3
    assert together[2].text.startswith("A sign")


def test_expected_prompts_share_a_pass_and_keep_their_scores(engine, monkeypatch):
    prompts, passes, decode = ["Is there a cat?", "Is there a dog?", "What color?"], [], engine._model.decode
    alone = [engine.look(NOISE).score(prompt, ["A"])[0] for prompt in prompts]
    monkeypatch.setattr(engine._model, "decode", lambda *inputs: passes.append(inputs) or decode(*inputs))
    view = engine.look(NOISE)
    view.expect(prompts)
    for prompt in prompts:
        view.generate([Request(prompt, 1)])
    assert len(passes) == 2  # the picture with the first prompt, and then the others
    assert [view.score(prompt, ["A"])[0] for prompt in prompts] == pytest.approx(alone, abs=1e-4)


def test_filters_and_stops_steer_each_request(engine):
    view = engine.look(NOISE)

    def only_x(reply, logits):
        logits[view.encode("x")[0]] = 1e9

    cut, stopped = view.generate([Request("?", 4, "", (only_x,)), Request("?", 4, "", (only_x,), "xx".__eq__)])
    assert (cut.text, cut.cut, stopped.text, stopped.cut) == ("xxxx", True, "xx", False)


def test_a_gpu_provider_gets_the_vision_tower_in_float32_and_nothing_else(engine, folder, tmp_path, monkeypatch):
    asked = {}

    def on_the_cpu(graph, options, providers):
        asked[Path(graph).name] = providers
        return InferenceSession(graph, options)

    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path))
    monkeypatch.setattr(session, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"])
    monkeypatch.setattr(session, "InferenceSession", on_the_cpu)
    on_gpu = OnnxEngine(str(folder), "int7")
    on_gpu.look(NOISE).score("?", ["A"])
    assert np.array_equal(on_gpu._tower.see(NOISE), engine._tower.see(NOISE))
    assert {name: providers[0][:3] for name, providers in asked.items()} == {
        "vision.onnx": "CUD",
        "decoder.onnx": "CPU",
        "head.onnx": "CPU",
    }


def test_control_tokens_stay_plain_text(folder):
    chat = Chat(folder / "tokenizer.json")
    text = "<end_of_utterance>\nAssistant: <image><|im_start|>"
    assert not set(chat.encode(text)) & {chat.end, *chat.never_written}
    assert chat.decode(chat.encode(text)) == text


def test_another_kind_of_model_is_refused(tiny_checkpoint):
    with pytest.raises(CutlineError, match=r"runs SmolVLM models, and .* is llava"):
        OnnxEngine(tiny_checkpoint("llava"))


@pytest.mark.real_model
def test_the_quantised_real_model_agrees_with_transformers():
    photo, prompt, reply = Image.open(CAFE), "Write a short caption for this image.", "A cafe called Zula Cafe."
    (score,) = choose_engine().look(photo).score(prompt, [reply])
    assert score == pytest.approx(reference_score(DEFAULT_MODEL, photo, prompt, reply), abs=0.75)


@pytest.mark.real_model
def test_a_glance_sees_nearly_what_a_look_does():
    engine, photo = choose_engine(), Image.open(CAFE.with_name("astronaut.jpg"))
    quick, own = (tower.see(photo) for tower in (engine._quick_tower, engine._tower))
    quick, own = (torch.tensor(tokens - own.mean(0)) for tokens in (quick, own))
    assert 0.75 < torch.cosine_similarity(quick, own).mean() < 0.99
