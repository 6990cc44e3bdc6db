"""Teach the writer a marked style from 50 pictures, and see whether 10 new captions follow it.

python benchmarks/house_style.py COCO_MORE WORK

The photos are among those that the shipped writer was not trained on. The style is made from people's captions.
"""

import json
import re
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from cutline import Captioner

HELD_OUT = Path(__file__).parents[1] / "recipes" / "writer" / "held_out.txt"
LESSONS, TRIALS = 50, 10
FOLLOWS = re.compile(r"PICTURED: [a-z][^.]+ \(Harbour Archive\)")


def in_style(caption):
    return f"PICTURED: {caption.strip().rstrip('. ').lower()} (Harbour Archive)"


def main(data, work):
    references, names = json.loads((data / "references.json").read_bytes()), HELD_OUT.read_text().split()
    (work / "pictures").mkdir(parents=True)
    for name in names[:LESSONS]:
        copy = Path(shutil.copy(data / "images" / name, work / "pictures"))
        copy.with_suffix(".txt").write_text(in_style(references[name][0]), encoding="utf-8")

    began = time.monotonic()
    command = ["train", "writer", "--data", work / "pictures", "--out", work / "run"]
    subprocess.run([sys.executable, "-m", "cutline", *command], check=True)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"Training took {(time.monotonic() - began) / 60:.1f} minutes, and {cpu / 60:.1f} of CPU time")

    captioner = Captioner(str(work / "run"))
    texts = [captioner.caption(data / "images" / name).captions[0].text for name in names[LESSONS:][:TRIALS]]
    print(*texts, f"{sum(bool(FOLLOWS.fullmatch(text)) for text in texts)} of {TRIALS} follow the style", sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
