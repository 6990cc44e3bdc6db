"""Time Cutline against transformers on the same model and photos, and measure Cutline's peak memory.

python benchmarks/caption_speed.py DATA_FOLDER

Half of the photos are from DATA_FOLDER/svt, which are large and full of text, and half from DATA_FOLDER/coco.
The contenders take turns on each photo, so that a change in the machine's speed falls on all alike.
Needs the "transformers" extra, Linux or macOS, and a quiet machine.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cutline  # first, since it switches the other libraries' telemetry off

# isort: split
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from cutline.engines.onnx.engine import DEFAULT_MODEL
from cutline.runtime.precision import best_precision

PHOTOS_PER_SET = 8
PHOTOS_FOR_MODEL_CARD = 4  # it is too slow for all of them
PROMPT = "Write a short caption for this image."
MAX_NEW_TOKENS = 64
PARTS = (slice(None), slice(0, None, 2), slice(1, None, 2))  # all photos, svt's and coco's


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def faster_float_type():
    def time_product(dtype):
        x, layer = torch.ones(1024, 768, dtype=dtype), torch.nn.Linear(768, 3072, dtype=dtype)
        return min(seconds(layer, x) for _ in range(3))

    return min((torch.float32, torch.bfloat16), key=time_product)


def transformers_captioner(model, **settings):
    processor = AutoProcessor.from_pretrained(DEFAULT_MODEL, **settings)
    message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
    prompt = processor.apply_chat_template([message], add_generation_prompt=True)

    def caption(path):
        inputs = processor(text=prompt, images=[Image.open(path).convert("RGB")], return_tensors="pt")
        return processor.batch_decode(model.generate(**inputs.to(model.dtype), max_new_tokens=MAX_NEW_TOKENS))

    return caption


def peak_gigabytes(photos):
    """Of the whole command, on first use: it builds the graphs and then captions."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "cutline", "caption", "-n", "3", *photos]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _, status, usage = os.wait4(
            subprocess.Popen(command, env=os.environ | {"CUTLINE_CACHE": cache}, **quiet).pid, 0
        )
    if status:
        sys.exit("cutline caption failed")
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main(data):
    folders = [sorted((data / name / "images").iterdir()) for name in ("svt", "coco")]
    samples = [folder[:: len(folder) // PHOTOS_PER_SET][:PHOTOS_PER_SET] for folder in folders]
    photos = [photo for pair in zip(*samples, strict=True) for photo in pair]
    print(f"peak memory: {peak_gigabytes(photos[:4]):.2f} GB")  # before the models make this process large

    model = AutoModelForImageTextToText.from_pretrained(DEFAULT_MODEL, dtype=faster_float_type())
    captioner = cutline.Captioner()
    contenders = {
        "cutline": captioner.caption,
        "cutline -n 5": lambda photo: captioner.caption(photo, n=5),
        "transformers, one tile": transformers_captioner(model, do_image_splitting=False),
    }
    for caption in contenders.values():
        caption(folders[0][-1])
    model_card = {"transformers, model card": transformers_captioner(model)}
    times = defaultdict(list)
    for place, photo in enumerate(photos):
        for name, caption in (contenders | model_card if place < PHOTOS_FOR_MODEL_CARD else contenders).items():
            times[name].append(seconds(caption, photo))

    print(f"{platform.machine()}, {os.cpu_count()} cores; cutline in {best_precision()}, transformers in {model.dtype}")
    for name, taken in times.items():
        ratios = [sum(taken[part]) / sum(times["cutline"][: len(taken)][part]) for part in PARTS]
        print(f"{name:26}{60 * len(taken) / sum(taken):5.1f} photos a minute; time against cutline's: ", end="")
        print("{:.2f} (svt {:.2f}, coco {:.2f})".format(*ratios))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
