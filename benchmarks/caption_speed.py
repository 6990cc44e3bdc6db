"""Time Cutline against transformers and llama.cpp on the same model and photos, and score each one's captions.

python -m benchmarks.caption_speed DATA_FOLDER [--gguf FOLDER]

Half of the photos are from DATA_FOLDER/svt, which are large and full of text, and half from DATA_FOLDER/coco.
The contenders take turns on each photo, so that a change in the machine's speed falls on all alike.
Needs the "test" extra, Linux or macOS, a quiet machine, and measure.py beside DATA_FOLDER.
docs/figures.md says how to build llama.cpp and make the files for --gguf.
"""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cutline  # first, since it switches the other libraries' telemetry off

# isort: split
from benchmarks import peers
from cutline.engines.onnx.engine import OnnxEngine
from cutline.metrics import Settings, score
from cutline.runtime.precision import best_precision

OURS = "Cutline"
SETS = ("svt", "coco")
ALONE = 4  # photos that also get a process of their own


def sample(data, count):
    """Photos spread evenly over each set, the sets in turn."""
    folders = [sorted((data / name / "images").iterdir()) for name in SETS]
    samples = [folder[:: len(folder) // (count // 2)][: count // 2] for folder in folders]
    return [photo for pair in zip(*samples, strict=True) for photo in pair]


def whole_process(*arguments, **variables):
    """The seconds and the peak gigabytes of one `cutline caption`."""
    command = [sys.executable, "-m", "cutline", "caption", *arguments]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def race(contenders, photos):
    """Each contender's seconds and caption for each of its photos."""
    times, captions = defaultdict(dict), defaultdict(dict)
    for place, photo in enumerate(photos):
        for name, (caption, count) in contenders.items():
            if place < count:
                start = time.perf_counter()
                captions[name][photo] = caption(photo)
                times[name][photo] = time.perf_counter() - start
    return times, captions


def quality(captions, data):
    """Sign recall and misspellings on the street photos, and CIDEr-D on COCO's with the whole set's word weights."""
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{name}.jsonl") for name in SETS}
        for name, file in files.items():
            records = (
                cutline.Record(image=photo.name, captions=(cutline.Caption(text),))
                for photo, text in captions.items()
                if photo.is_relative_to(data / name)
            )
            file.write_text("".join(f"{record.to_json()}\n" for record in records), encoding="utf-8")
        command = [sys.executable, data.parent / "measure.py", "signs", files["svt"], data / "svt"]
        signs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        references = data / "coco" / "captions.json"
        cider = score(files["coco"], references, Settings(frequencies=references))["cider"]
    words = statistics.mean(len(text.split()) for text in captions.values())
    return f"{signs['recall']:.2f} | {signs['misspelt']:.2f} | {cider:.2f} | {words:.0f}"


def print_race(times, captions, data):
    print("| | Photos | A minute | Time against Cutline's | street, COCO | Sign recall | Misspelt | CIDEr-D | Words |")
    print("| --- " * 9 + "|")
    for name, taken in times.items():
        parts = [list(taken), *([photo for photo in taken if photo.is_relative_to(data / part)] for part in SETS)]
        ratios = [sum(map(taken.get, part)) / sum(map(times[OURS].get, part)) for part in parts]
        pace = 60 * len(taken) / sum(taken.values())
        figures = "{:.2f} | {:.2f}, {:.2f}".format(*ratios)
        print(f"| {name} | {len(taken)} | {pace:.1f} | {figures} | {quality(captions[name], data)} |", flush=True)


def cpu_name():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor()


def main(data, photos, model_card_photos, gguf):
    chosen = sample(data, photos)
    spare = max((data / "coco" / "images").iterdir())
    # These go first: a child's peak memory starts from that of its parent.
    with tempfile.TemporaryDirectory() as cache:
        _, first_peak = whole_process(chosen[0], "-n", "3", CUTLINE_CACHE=cache)
        alone = {photo: whole_process(photo, CUTLINE_CACHE=cache) for photo in chosen[:ALONE]}

    captioner, model = cutline.Captioner(engine=OnnxEngine(gpu=False)), peers.load_transformers()
    written = []

    def ours(photo):
        return captioner.caption(photo).captions[0].text

    def ours_five(photo):
        captions = captioner.caption(photo, n=5).captions
        written.append(len(captions))
        return captions[0].text

    one_tile = peers.with_transformers(model, do_image_splitting=False)
    ours(spare)
    one_tile(spare)
    contenders = {OURS: (ours, photos), "Cutline, `-n 5`": (ours_five, photos)}
    if gguf:
        contenders["llama.cpp, Q8_0"] = (peers.with_llama_cpp_at_its_best(gguf, spare), photos)
    contenders["transformers, one tile"] = (one_tile, photos)
    contenders["transformers, as the model card has it"] = (peers.with_transformers(model), model_card_photos)
    times, captions = race(contenders, chosen)
    print(f"{cpu_name()}, {peers.threads()} threads; Cutline in {best_precision()}, transformers in {model.dtype}.\n")
    print_race(times, captions, data)

    whole, loaded = sum(taken for taken, _ in alone.values()), sum(times[OURS][photo] for photo in alone)
    street, coco = (statistics.mean(written[start::2]) for start in range(2))
    print(f"\nCaptions with -n 5: {street:.1f} for a street photo, {coco:.1f} for one of COCO's.")
    print(f"One photo, whole process: {whole / len(alone):.1f} s, {whole / loaded:.2f} times its time above.")
    print(f"Peak memory: {max(peak for _, peak in alone.values()):.2f} GB; on first use {first_peak:.2f} GB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", type=int, default=16, choices=range(2, 201, 2), metavar="EVEN_NUMBER")
    parser.add_argument("--model-card-photos", type=int, default=4, choices=range(0, 201, 2), metavar="EVEN_NUMBER")
    parser.add_argument("--gguf", type=Path, metavar="FOLDER", help="with model.gguf and mmproj.gguf for llama.cpp")
    main(**vars(parser.parse_args()))
