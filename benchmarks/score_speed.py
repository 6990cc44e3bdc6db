"""The cost of BLEU, ROUGE-L and CIDEr-D from raw captions, against pycocoevalcap and at ten times the size.

    python -m benchmarks.score_speed Flickr8k.token.txt

Each run has a new process, and counts imports, tokenizing and child processes. Needs Java, and Linux or macOS.
"""

import json
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

IMAGES, REFERENCES, ROUNDS = 5_000, 5, 3
BATCH_IMAGES, SAMPLES = 50, 5

Images = dict[str, list[str]]


def with_cutline(predictions: Images, references: Images) -> None:
    from cutline.metrics import score

    score(predictions, references)


def with_command(predictions: Images, references: Images) -> None:
    """Writing the two files counts against it. Its memory is a child's, and so does not show."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("predictions.json", "references.json")]
        for file, captions in zip(files, (predictions, references), strict=True):
            file.write_text(json.dumps(captions), "utf-8")
        command = [sys.executable, "-m", "cutline", "score", *files]
        subprocess.run(command, check=True, capture_output=True)


def with_toolkit(predictions: Images, references: Images) -> None:
    from tests.metrics.toolkit import toolkit_scores, toolkit_tokens

    toolkit_scores(toolkit_tokens(predictions), toolkit_tokens(references))


def spliced(references: Images) -> Images:
    """Predictions that overlap their references in part, as real ones do: half of one, then half of another."""
    halves = ((image, first.split(), second.split()) for image, (first, second, *_) in references.items())
    return {image: [" ".join(a[: len(a) // 2] + b[len(b) // 2 :])] for image, a, b in halves}


def invented(real: Images, count: int) -> Images:
    """Random walks over the real captions' word pairs, so that more images bring new n-grams too."""
    following, draw = defaultdict(list), random.Random(0)
    for caption in (caption for captions in real.values() for caption in captions):
        for word, after in pairwise(["", *caption.split(), ""]):
            following[word].append(after)

    def walk() -> str:
        words = [draw.choice(following[""])]
        while words[-1]:
            words.append(draw.choice(following[words[-1]]))
        return " ".join(words[:-1])

    return {str(image): [walk() for _ in range(REFERENCES)] for image in range(count)}


def cost(work: Callable[[Images, Images], None], references: Images, imports: bool) -> tuple[float, float, float]:
    """CPU seconds, seconds by the clock, and the growth of this process's peak memory in MB."""
    if not imports:
        import cutline.metrics  # noqa: F401

    def used() -> tuple[float, float, float]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return sum(os.times()[:4]), time.perf_counter(), peak

    predictions, before = spliced(references), used()
    work(predictions, references)
    cpu, clock, memory = (end - start for start, end in zip(before, used(), strict=True))
    return cpu, clock, memory


def compare(runs: dict[str, tuple[Callable[[Images, Images], None], Images]], *, imports: bool) -> None:
    """Runs take turns, and each figure is the median of the rounds."""
    costs = defaultdict(list)
    for _ in range(ROUNDS):
        for name, (work, references) in runs.items():
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                costs[name].append(pool.apply(cost, (work, references, imports)))
    medians = {name: list(map(statistics.median, zip(*rounds, strict=True))) for name, rounds in costs.items()}
    for name, (cpu, clock, memory) in medians.items():
        print(f"{name:26}{cpu:7.2f} s CPU {clock:7.2f} s clock {memory:7.0f} MB")
    (cpu, clock, _), (other_cpu, other_clock, _) = medians.values()
    print(f"{'ratio':26}{other_cpu / cpu:7.1f} {other_clock / clock:13.1f}\n")


def time_rewards(references: Images) -> None:
    from cutline.metrics import CiderScorer

    scorer = CiderScorer(references.values())
    images, samples = list(references)[:BATCH_IMAGES] * SAMPLES, spliced(references)
    start = time.process_time()
    for _ in range(20):
        scorer.score([samples[image][0] for image in images], [references[image] for image in images])
    print(f"CiderScorer: {(time.process_time() - start) / 20 * 1000:.0f} ms CPU for {len(images)} raw captions")


def main(token_file: str) -> None:
    from cutline.datasets import read_dataset

    real = {entry.image: list(entry.captions[:REFERENCES]) for entry in read_dataset(token_file).entries[:IMAGES]}
    compare({"Cutline": (with_cutline, real), "pycocoevalcap": (with_toolkit, real)}, imports=True)
    compare({"cutline score": (with_command, real), "pycocoevalcap": (with_toolkit, real)}, imports=True)
    sizes = {f"Cutline, {count:,} images": (with_cutline, invented(real, count)) for count in (IMAGES, 10 * IMAGES)}
    compare(sizes, imports=False)
    time_rewards(real)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
