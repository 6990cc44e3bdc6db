"""Whether each of MACap's mechanisms learns, on made-up signs and on real OCR tokens.

python -m benchmarks.macap_mechanisms signs SIGNS_FOLDER FOLDER [SECTION.KEY=VALUE ...]
python -m benchmarks.macap_mechanisms ablations SIGNS_FOLDER FOLDER [SECTION.KEY=VALUE ...]
python -m benchmarks.macap_mechanisms tokens val_text_only.jsonl FOLDER [SECTION.KEY=VALUE ...]

benchmarks/signs.py makes SIGNS_FOLDER. The runs are trained in FOLDER, and go on there if they were stopped.
"""

import json
import re
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.runs import captioned, difference, heading, loaded, percentages, row, trained
from cutline.record import Caption

TIMED_IMAGES = 40
RULES = [
    ("learned", "learned"),
    *((anchor, graph) for anchor in ("largest", "central") for graph in ("learned", "around")),
    ("none", "all"),
    ("oracle", "around"),
    ("oracle", "oracle"),
]
ABLATIONS = {
    "full": [],
    "no-coverage": ["loss.coverage=0"],
    "no-diversity": ["loss.diversity=0"],
    # With the layers of both stages.
    "single-stage": ["model.drafts=false", "model.refiner_layers=3"],
}
OF_SEVERAL = {
    "cider": "CIDEr-D, first",
    "cider_best": "CIDEr-D, best",
    "cover_ratio": "Cover Ratio",
    "div_2": "Div-2",
    "self_cider": "SelfCIDEr",
}


def signs(data, folder, *assignments):
    run = trained("macap", data, folder / "full", *assignments)
    truth = {
        row["image_path"]: row["signs"] for row in json.loads((data / "TextCaps_0.1_val.json").read_bytes())["data"]
    }
    learned = captioned(run, data)
    copying(learned, truth)

    heading("Anchor", "Graph", "CIDEr-D", "Against learned", "Anchor accuracy", "Graph F1")
    for anchor, graph in RULES:
        results = captioned(run, data, f"decoding.anchor={anchor}", f"decoding.graph={graph}", "decoding.neighbours=2")
        cider, *choices = percentages(results, "cider", "anchor_accuracy", "graph_f1")
        row(anchor, graph, cider, "" if anchor == "learned" else difference(results, learned), *choices)

    largest = {image: max((sign for sign in signs if sign["colour"]), key=area) for image, signs in truth.items()}
    against_draft(run, data, learned, lambda result: largest[result.example.image]["text"])

    heading("", *OF_SEVERAL.values(), "Captions", "Time")
    times = relative_times(run, data, (1, 3, 5))
    for name, n, vary in [*((f"K = {n}", n, "anchors") for n in times), ("5 beams on one anchor", 5, "beams")]:
        results = captioned(run, data, f"decoding.vary={vary}", n=n)
        count = fmean(len(result.record.captions) for result in results)
        row(name, *percentages(results, *OF_SEVERAL), f"{count:.1f}", f"{times[n]:.2f}" * (vary == "anchors"))

    heading("Decoding", "CIDEr-D", "Against the plain one")
    for setting in (
        *(f"stress.ocr_noise={rate}" for rate in (0.05, 0.1, 0.2)),
        "stress.box_jitter=0.2",
        "decoding.rerank=5",
    ):
        results = captioned(run, data, setting)
        row(f"`{setting}`", *percentages(results, "cider"), difference(results, learned))


def ablations(data, folder, *assignments):
    heading("", *OF_SEVERAL.values(), "First against full", "Copied twice")
    full = None
    for name, own in ABLATIONS.items():
        results = captioned(trained("macap", data, folder / name, *assignments, *own), data, n=5)
        full = full or results
        twice = fmean(len({e.box for e in c.evidence}) < len(c.evidence) for r in results for c in r.record.captions)
        row(
            name,
            *percentages(results, *OF_SEVERAL),
            "" if results is full else difference(results, full),
            f"{twice:.1%}",
        )


def tokens(file, folder, *assignments):
    """Every fifth image is held out."""
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    lines = (json.dumps(row | {"split": "train" if index % 5 else "val"}) for index, row in enumerate(rows))
    folder.mkdir(parents=True, exist_ok=True)
    (data := folder / "tokens.jsonl").write_text("\n".join(lines), "utf-8")
    run = trained("macap", data, folder / "tokens", *assignments)
    refined = captioned(run, data)
    against_draft(run, data, refined, lambda result: next((line.text for line in result.record.text), ""))
    print("\nAnchor accuracy {}, graph F1 {}".format(*percentages(refined, "anchor_accuracy", "graph_f1")))


def copying(results, truth):
    def share(has_copied):
        return f"{fmean(has_copied(r.record.captions[0], truth[r.example.image]) for r in results):.1%}"

    def says(caption, text):
        return f" {text} " in f" {caption.text} "

    def own_sign(caption, signs):
        return next(sign["text"] for sign in signs if caption.anchor in sign["text"].split())

    heading("The first caption has, letter for letter", "Images")
    row("its anchor", share(lambda caption, _: says(caption, caption.anchor)))
    row("its anchor's whole sign, in order", share(lambda caption, signs: says(caption, own_sign(caption, signs))))
    row("the whole sign that matters", share(lambda caption, signs: says(caption, signs[0]["text"])))


def against_draft(run, data, refined, filler):
    def filled(result):
        text = re.sub(r"<text>(?: <text>)*", lambda _: filler(result), result.record.captions[0].text)
        return replace(result, record=replace(result.record, captions=(Caption(text),)))

    drafts = list(map(filled, captioned(run, data, "decoding.refine=false")))
    heading("Draft, gaps filled", "Refined", "Difference")
    row(*percentages(drafts, "cider"), *percentages(refined, "cider"), difference(refined, drafts))


def relative_times(run, data, counts):
    """CPU time from features to captions, an image at a time, with the counts taking turns."""
    (model, samples), seconds = loaded(run, data), dict.fromkeys(counts, 0.0)
    for features in (sample.features() for sample in samples[:TIMED_IMAGES]):
        model.write([features])  # so that no count pays for spelling out the words
        for n in counts:
            start = time.process_time()
            model.write([features], n)
            seconds[n] += time.process_time() - start
    return {n: spent / seconds[1] for n, spent in seconds.items()}


def area(sign):
    left, top, right, bottom = sign["board"]
    return (right - left) * (bottom - top)


if __name__ == "__main__":
    which, data, folder, *assignments = sys.argv[1:]
    {"signs": signs, "ablations": ablations, "tokens": tokens}[which](Path(data), Path(folder), *assignments)
