"""Compare captions with and without --guided, by a paired bootstrap.

python benchmarks/concept_gate.py COCO_FOLDER RESULTS_FOLDER [--photos N]

COCO_FOLDER holds captions.json and images/. A run that is stopped goes on where it was.
"""

import argparse
import statistics
from pathlib import Path

from cutline import Captioner, Record
from cutline.metrics import Settings, score


def captions_in(file):
    records = map(Record.from_json, file.read_text("utf-8").splitlines() if file.exists() else ())
    return {Path(record.image).name: record.captions[0].text for record in records}


def caption_both_ways(photos, plain, guided):
    captioner = Captioner()
    done = {file: captions_in(file) for file in (plain, guided)}
    for photo in photos:
        for file in (file for file in done if photo.name not in done[file]):
            with file.open("a", encoding="utf-8") as stream:
                print(captioner.caption(photo, guided=file == guided).to_json(), file=stream)


def compare(plain, guided, references):
    differences = score(guided, references, Settings(frequencies=references), compare=plain).comparison.scores
    print("| | Plain | `--guided` | Difference (95% interval) | p |\n| --- | --- | --- | --- | --- |")
    for name in ("cider", "bleu_4", "rouge_l"):
        found = differences[name]
        difference = "{:+.3f} ({:+.3f} to {:+.3f})".format(found.difference, *found.interval)
        print(f"| {name} | {found.other:.3f} | {found.score:.3f} | {difference} | {found.p_value:.2f} |")
    before, after = captions_in(plain), captions_in(guided)
    words = (statistics.mean(len(text.split()) for text in texts.values()) for texts in (before, after))
    print("| Words | {:.1f} | {:.1f} | | |".format(*words))
    print(f"{sum(before[name] != after[name] for name in before)} of {len(before)} captions changed", flush=True)


def main(coco, results, photos):
    results.mkdir(parents=True, exist_ok=True)
    chosen = sorted((coco / "images").iterdir())[:photos]
    plain, guided = results / "plain.jsonl", results / "guided.jsonl"
    caption_both_ways(chosen, plain, guided)
    compare(plain, guided, coco / "captions.json")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("coco", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--photos", type=int, help="take only the first so many, by name")
    main(**vars(parser.parse_args()))
