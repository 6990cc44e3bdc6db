"""What further captions and starting up cost, and how near each stage is to the CPU's limits, for docs/figures.md.

python -m benchmarks.caption_costs PHOTO...

It counts CPU time on one thread, which other work on the machine disturbs less than the clock. Needs Linux or macOS.
"""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import cutline  # first, since it switches the other libraries' telemetry off

# isort: split
from benchmarks import cpu_limits
from cutline.engines.onnx.engine import OnnxEngine

SAMPLE = Path(__file__).parents[1] / "samples" / "astronaut.jpg"


def whole_processes(photos):
    """The seconds of one `cutline caption` for each photo, in all, and the peak gigabytes of any."""
    for photo in photos:
        subprocess.run([sys.executable, "-m", "cutline", "caption", photo], check=True, capture_output=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main(photos):
    os.environ["CUTLINE_THREADS"] = "1"
    whole, peak = whole_processes(photos[:2])  # first: a child's peak memory starts from that of its parent
    engine = OnnxEngine(gpu=False)
    captioner = cutline.Captioner(engine=engine)
    captioner.caption(SAMPLE)
    times = [[cpu_limits.seconds(partial(captioner.caption, photo, n=n)) for n in (1, 5)] for photo in photos]
    one, five = zip(*times, strict=True)
    print(f"A photo, model loaded: {sum(one) / len(one):.1f} s.")
    print(f"-n 5 against -n 1: {sum(five) / sum(one):.2f}; by photo", *(f"{b / a:.2f}" for a, b in times))
    print(f"Whole process against model loaded: {whole / sum(one[:2]):.2f}. Peak memory: {peak:.2f} GB.\n", flush=True)
    cpu_limits.report(photos[0], engine)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(list(map(Path, sys.argv[1:])))
