"""What DIRM's reinforcement stage and its refinement are worth, on the val split.

python -m benchmarks.dirm_stages reinforcement DATA RUN
python -m benchmarks.dirm_stages ablations DATA FOLDER [SECTION.KEY=VALUE ...]

The first compares the two stages of a finished RUN. The second trains three runs in FOLDER, with the same batches.
"""

import sys
from pathlib import Path

from benchmarks.runs import captioned, difference, heading, percentages, row, trained
from cutline.concepts.model.method import REINFORCED, SUPERVISED

ABLATIONS = {"DIRM": "scatter", "Without scatter mapping": "dense", "Without refinement": "none"}


def table(systems):
    heading("", "BLEU-4", "ROUGE-L", "CIDEr-D", "BLEU-4 against the first row", "CIDEr-D against the first row")
    first = next(iter(systems.values()))
    for name, results in systems.items():
        gains = ["" if results is first else difference(results, first, score) for score in ("bleu_4", "cider")]
        row(name, *percentages(results, "bleu_4", "rouge_l", "cider"), *gains)


def reinforcement(data, run):
    table({stage: captioned(run, data, stage=stage) for stage in (SUPERVISED, REINFORCED)})


def ablations(data, folder, *assignments):
    runs = {
        name: trained("dirm", data, folder / kind, f"model.refinement={kind}", "reinforcement.steps=0", *assignments)
        for name, kind in ABLATIONS.items()
    }
    table({name: captioned(run, data) for name, run in runs.items()})


if __name__ == "__main__":
    which, data, folder, *assignments = sys.argv[1:]
    {"reinforcement": reinforcement, "ablations": ablations}[which](Path(data), Path(folder), *assignments)
