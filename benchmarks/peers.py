"""The other ways to run Cutline's default model. Each gives a function from a photo's path to its caption."""

import base64
import os
import time

from PIL import Image

from cutline.engines.adapter import DEFAULT_MODEL

PROMPT = "Write a short caption for this image."
MAX_NEW_TOKENS = 64


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def threads():
    """As many as Cutline takes."""
    import psutil

    return int(os.environ.get("CUTLINE_THREADS") or 0) or psutil.cpu_count(logical=False)


def load_transformers():
    """The model in whichever of float32 and bfloat16 is faster on this CPU."""
    import torch
    from transformers import AutoModelForImageTextToText

    def time_product(dtype):
        x, layer = torch.ones(256, 768, dtype=dtype), torch.nn.Linear(768, 3072, dtype=dtype)
        return min(seconds(layer, x) for _ in range(3))

    torch.set_num_threads(threads())
    dtype = min((torch.float32, torch.bfloat16), key=time_product)
    return AutoModelForImageTextToText.from_pretrained(DEFAULT_MODEL, dtype=dtype)


def with_transformers(model, **settings):
    from transformers import AutoProcessor

    processor = AutoProcessor.from_pretrained(DEFAULT_MODEL, **settings)
    message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
    prompt = processor.apply_chat_template([message], add_generation_prompt=True)

    def caption(path):
        inputs = processor(text=prompt, images=[Image.open(path).convert("RGB")], return_tensors="pt")
        tokens = model.generate(**inputs.to(model.dtype), max_new_tokens=MAX_NEW_TOKENS)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()

    return caption


def with_llama_cpp(folder, *, flash_attention):
    """`folder` holds model.gguf and mmproj.gguf. Calling the library directly leaves out a server's overhead."""
    from llama_cpp import Llama, _logger, mtmd_cpp
    from llama_cpp.llama_chat_format import MTMDChatHandler

    class WithPhoto(MTMDChatHandler):
        def _get_chat_template(self, _):
            photo = self._mtmd_cpp.mtmd_default_marker().decode()
            return f"<|im_start|>User:{photo}{PROMPT}<end_of_utterance>\nAssistant:"

    mtmd_cpp.mtmd_helper_log_set(_logger.llama_log_callback, None)  # or it prints lines for each photo
    model = Llama(
        str(folder / "model.gguf"),
        chat_handler=WithPhoto(str(folder / "mmproj.gguf"), verbose=False, use_gpu=False),
        n_ctx=1024,
        n_threads=threads(),
        n_threads_batch=threads(),
        flash_attn=flash_attention,
        verbose=False,
    )

    def caption(path):
        url = f"data:image/jpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"
        message = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}
        answer = model.create_chat_completion([message], temperature=0, repeat_penalty=1, max_tokens=MAX_NEW_TOKENS)
        return answer["choices"][0]["message"]["content"].strip()

    return caption


def with_llama_cpp_at_its_best(folder, photo):
    """With or without flash attention, whichever captions `photo` faster on this CPU."""
    ways = [with_llama_cpp(folder, flash_attention=flash) for flash in (True, False)]
    for caption in ways:
        caption(photo)  # loads the vision tower
    return min(ways, key=lambda caption: seconds(caption, photo))
