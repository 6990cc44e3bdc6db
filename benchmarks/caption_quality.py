"""Caption Street View Text and COCO with the default settings, and measure the captions.

python benchmarks/caption_quality.py DATA_FOLDER RESULTS_FOLDER

DATA_FOLDER holds svt/ and coco/, and measure.py lies beside it. A run that is stopped goes on where it was.
"""

import json
import subprocess
import sys
from pathlib import Path

from cutline import Record
from cutline.language.claims import quoted_spans


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


def main(data, results):
    results.mkdir(parents=True, exist_ok=True)
    coco, svt = results / "coco.jsonl", results / "svt.jsonl"
    run("-m", "cutline", "caption", data / "coco" / "images", "-o", coco)
    # The first of several captions is the one that -n 1 gives, so one run serves every measure.
    run("-m", "cutline", "caption", data / "svt" / "images", "-n", 3, "-o", svt)

    print("svt", run(data.parent / "measure.py", "signs", svt, data / "svt").decode().strip())
    scores = json.loads(run("-m", "cutline", "score", coco, data / "coco" / "captions.json", "--json"))
    print("coco", {name: round(scores[name], 3) for name in ("cider", "bleu_4", "rouge_l")})
    records = [Record.from_json(line) for line in coco.read_text(encoding="utf-8").splitlines()]
    first_captions = [record.captions[0].text for record in records if not record.text]
    quoting = sum(bool(quoted_spans(text)) for text in first_captions)
    print(f"coco: {quoting} of the {len(first_captions)} photos in which no text was read got a quotation")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
