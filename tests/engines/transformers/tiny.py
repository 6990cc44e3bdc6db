"""Checkpoints of several architectures, with random weights and a token for each byte."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEXT = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = TEXT | {"num_hidden_layers": 1, "image_size": 32, "patch_size": 8}
SQUARE = {"height": 32, "width": 32}


def template(photo, reply):
    turn = "{% for part in messages[0].content %}{{ part.text if part.type == 'text' else 'PHOTO' }}{% endfor %}"
    return f"<|im_start|>User:{turn}<end_of_utterance>{{{{ '{reply}' }}}}".replace("PHOTO", photo)


def tokenizer(**named):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    marks = {"bos_token": "<|im_start|>", "eos_token": "<end_of_utterance>", "pad_token": "<pad>"}
    return hf.TokenizersBackend(tokenizer_object=backend, **marks, **named)


def text_config(words, **more):
    ids = {f"{mark}_token_id": getattr(words, f"{mark}_token_id") for mark in ("bos", "eos", "pad")}
    return TEXT | ids | {"vocab_size": len(words), "num_key_value_heads": 2} | more


def idefics3():
    words = tokenizer(extra_special_tokens=["<global-img>"])
    images = hf.Idefics3ImageProcessorPil(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    chat = template("<image>", "\\nAssistant:")
    processor = hf.Idefics3Processor(images, words, image_seq_len=4, chat_template=chat)
    text = text_config(words, model_type="llama", max_position_embeddings=8192)
    ids = {"image_token_id": processor.image_token_id, "pad_token_id": words.pad_token_id}
    return hf.Idefics3Config(vision_config=VISION, text_config=text, **ids), processor


def llava():
    words = tokenizer(extra_special_tokens={"image_token": "<image>"})
    images = hf.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=SQUARE)
    shape = {"patch_size": 8, "vision_feature_select_strategy": "default", "num_additional_image_tokens": 1}
    processor = hf.LlavaProcessor(images, words, chat_template=template("<image>", "assistant\\n"), **shape)
    parts = {"vision_config": VISION, "text_config": text_config(words)}
    return hf.LlavaConfig(**parts, image_token_index=words.image_token_id, vision_feature_layer=-1), processor


def gemma3():
    words = tokenizer(extra_special_tokens={"image_token": "<soft>", "boi_token": "<boi>", "eoi_token": "<eoi>"})
    chat = template("<boi>", "model\\n")
    processor = hf.Gemma3Processor(hf.Gemma3ImageProcessorPil(size=SQUARE), words, chat, image_seq_length=4)
    parts = {"vision_config": VISION, "text_config": text_config(words, head_dim=16)}
    ids = {f"{mark}_token_index": getattr(words, f"{mark}_token_id") for mark in ("image", "boi", "eoi")}
    return hf.Gemma3Config(**parts, **ids, mm_tokens_per_image=4, tie_word_embeddings=False), processor


def blip():
    """A plain captioner: no chat template, and an end mark of its own."""
    words = tokenizer(sep_token="[SEP]")
    text = text_config(words, sep_token_id=words.sep_token_id, encoder_hidden_size=32)
    config = hf.BlipConfig(vision_config=VISION, text_config=text)
    return config, hf.BlipProcessor(hf.BlipImageProcessorPil(size=SQUARE), words)


def vit_gpt2():
    """A plain captioner with an encoder and a decoder, and no processor that joins them."""
    words = tokenizer()
    decoder = hf.GPT2Config(**text_config(words), add_cross_attention=True)
    config = hf.VisionEncoderDecoderConfig.from_encoder_decoder_configs(hf.ViTConfig(**VISION), decoder)
    config.decoder_start_token_id = words.bos_token_id
    return config, hf.ViTImageProcessorPil(size=SQUARE), words


CHAT_MODELS = {"idefics3": idefics3, "llava": llava, "gemma3": gemma3}
ARCHITECTURES = CHAT_MODELS | {"blip": blip, "vit_gpt2": vit_gpt2}


def save(architecture, folder, **saving):
    config, *processors = ARCHITECTURES[architecture]()
    torch.manual_seed(0)
    model = hf.AutoModelForImageTextToText.from_config(config)
    for weights in model.parameters():
        if weights.ndim > 1:  # wide enough that the photo and the prompt both change the reply
            torch.nn.init.normal_(weights, std=0.3)
    model.generation_config.update(do_sample=True, repetition_penalty=5.0)  # as chat models ship
    model.save_pretrained(folder, **saving)
    for processor in processors:
        processor.save_pretrained(folder)
    return str(folder)
