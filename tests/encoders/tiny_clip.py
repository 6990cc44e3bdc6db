"""A CLIP with random weights, and what transformers computes with it."""

import pytest
from PIL import Image
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["<unk>", "a", "photo", "depicts", "red", "blue", "dog", "bus", "<start>", "<end>"]
POSITIONS = 8


def noise(width, height, seed=0):
    pixels = torch.randint(256, (3, 4, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(seed))
    return Image.fromarray(pixels.numpy()).resize((width, height))


def save_tiny_clip(folder, agreeing=True):
    """With this seed, photos and texts have positive cosines, or negative ones if not `agreeing`."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    text = sizes | {"vocab_size": 10, "max_position_embeddings": POSITIONS, "bos_token_id": 8, "eos_token_id": 9}
    vision = sizes | {"image_size": 24, "patch_size": 8}
    model = transformers.CLIPModel(transformers.CLIPConfig(text_config=text, vision_config=vision, projection_dim=6))
    for name, parameter in model.named_parameters():
        torch.nn.init.normal_(parameter, mean=float("norm.weight" in name), std=0.3)
    model.text_projection.weight.data *= -1 if agreeing else 1
    model.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("<end>", 9), ("<start>", 8))
    tokenizer.save(str(folder / "tokenizer.json"))
    return model.eval()


def expected_vectors(model, photo, text):
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": 24}, crop_size=24)
    tokens = [8, *map(WORDS.index, text.split()[: POSITIONS - 2]), 9]
    with torch.no_grad():
        output = model(input_ids=torch.tensor([tokens]), **processor(photo, return_tensors="pt"))
    return output.image_embeds[0].numpy(), output.text_embeds[0].numpy()
