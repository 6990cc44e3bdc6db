import numpy as np
import pytest
from PIL import Image, ImageDraw
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from cutline.encoders.siglip import DEFAULT_SIGLIP, Siglip

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def disc(colour):
    picture = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(picture).ellipse((80, 30, 220, 170), colour)
    return picture


def reference(model, picture, tokens):
    side = model.config.vision_config.image_size
    pixels = np.asarray(picture.resize((side, side), Image.Resampling.BICUBIC), np.float32) / 127.5 - 1
    with torch.no_grad():
        return model(input_ids=torch.tensor(tokens), pixel_values=torch.tensor(pixels).permute(2, 0, 1)[None])


def test_both_towers_equal_transformers_on_a_tiny_model(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    text = sizes | {"vocab_size": 4, "max_position_embeddings": 5, "bos_token_id": None, "eos_token_id": 1}
    config = transformers.SiglipConfig(text_config=text, vision_config=sizes | {"image_size": 24, "patch_size": 8})
    model = transformers.SiglipModel(config).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(tmp_path / "model")
    tokenizer = Tokenizer(models.WordLevel({"<unk>": 0, "</s>": 1, "red": 2, "disc": 3}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer.save(str(tmp_path / "model" / "tokenizer.json"))

    siglip = Siglip(str(tmp_path / "model"), "float32")
    expected = reference(model, disc("red"), [[2, 3, 1, 1, 1], [3, 3, 3, 3, 1]])
    vector, patches = siglip.see(disc("red"))

    assert siglip.dimensions == 32
    assert vector == pytest.approx(expected.image_embeds[0].numpy(), abs=1e-4)
    assert patches == pytest.approx(expected.vision_model_output.last_hidden_state[0].numpy(), abs=1e-4)
    assert siglip.embed_texts(["red disc", "disc " * 9]) == pytest.approx(expected.text_embeds.numpy(), abs=1e-4)


@pytest.mark.real_model
def test_the_quantised_real_model_agrees_with_transformers():
    siglip, texts = Siglip(), ["A red circle.", "A blue circle."]
    pictures, words = siglip.embed_images([disc("red"), disc("blue")]), siglip.embed_texts(texts)
    tokenizer = Tokenizer.from_pretrained(DEFAULT_SIGLIP)
    tokens = [(tokenizer.encode(texts[0]).ids + [1] * 64)[:64]]
    expected = reference(transformers.SiglipModel.from_pretrained(DEFAULT_SIGLIP), disc("red"), tokens)

    assert pictures[0] @ expected.image_embeds[0].numpy() > 0.99
    assert words[0] @ expected.text_embeds[0].numpy() > 0.99
    assert (pictures @ words.T).argmax(axis=1).tolist() == [0, 1]
