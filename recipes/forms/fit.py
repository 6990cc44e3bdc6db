"""Fit the corrections to SigLIP's odds for the forms of charts and screens.

python -m recipes.forms.fit PICTURES

recipes.writer.pictures and recipes.forms.programs fill PICTURES. labels.tsv is model-labelled. A form that forms.toml
lacks counts as none. Drawn charts are added, since few of the real ones are bar charts or box plots.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from PIL.Image import Image

from cutline.encoders.siglip import Siglip
from cutline.reading.kinds import LEARNT_FORMS, TRUST_IN_PROMPTS, FormFinder, form_names
from cutline.runtime.checkpoint import Floats
from recipes.writer.kinds.charts import chart
from recipes.writer.pictures import open_picture, read_table

DRAWN_CHARTS = 300
STEPS, RATE, MOMENTUM, DECAY = 600, 8, 0.95, 5e-5


def examples(folder: Path, kind: str) -> Iterator[tuple[Image, str, str]]:
    """Each picture, its form and its source."""
    for row in read_table(Path(__file__).with_name("labels.tsv")):
        if row["kind"] == kind:
            yield open_picture(folder, row["picture"]), row["form"], row["picture"].partition("/")[0]
    for number in range(DRAWN_CHARTS * (kind == "chart")):
        drawn = chart(Random(f"forms chart {number}"))
        yield drawn.picture, drawn.form[0], "drawn"


def fit(vectors: Floats, odds: Floats, right: Sequence[int], weights: Floats) -> Floats:
    """Softmax regression on top of `odds`."""
    wanted = np.eye(odds.shape[1])[right]
    correction = velocity = np.zeros((vectors.shape[1], odds.shape[1]))
    for _ in range(STEPS):
        corrected = odds + vectors @ correction
        errors = wanted - np.exp(corrected - np.logaddexp.reduce(corrected, axis=1, keepdims=True))
        velocity = MOMENTUM * velocity + vectors.T * weights @ errors / weights.sum() - DECAY * correction
        correction = correction + RATE * velocity
    return correction.astype(np.float16)


def main(folder: Path) -> None:
    siglip, learnt = Siglip(), {}
    for kind in ("chart", "screenshot"):
        names, finder = form_names(kind), FormFinder(siglip)
        seen = [(siglip.see(picture)[0], (form, source)) for picture, form, source in examples(folder, kind)]
        vectors, groups = zip(*seen, strict=True)
        odds = TRUST_IN_PROMPTS * np.array([finder.odds(kind, it) for it in vectors])
        right = [names.index(form) if form in names else len(names) for form, _ in groups]
        weights = np.array([groups.count(it) for it in groups]) ** -0.5  # or one manual's dialogs would drown the rest
        learnt[kind] = fit(np.array(vectors), odds, right, weights)
    np.savez(LEARNT_FORMS, **learnt)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
