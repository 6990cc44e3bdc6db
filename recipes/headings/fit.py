"""Fit the model that chooses a page's title and gist, and a chart's horizontal axis.

python -m recipes.headings.fit PICTURES

recipes.writer.pictures and recipes.forms.programs fill PICTURES. labels.tsv is model-labelled, and a bar parts headings
that are equally right. Drawn charts are added, since few of the real ones have a title.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
from PIL.Image import Image

from cutline.language.words import FUNCTION_WORDS, fold, similarity
from cutline.options import Options
from cutline.pipeline.gather import gather
from cutline.pipeline.loading import Models
from cutline.reading import headings
from cutline.reading.headings import candidates, features, find_blocks
from cutline.reading.layout import Row
from recipes.logistic import fit
from recipes.writer.kinds.charts import chart
from recipes.writer.pictures import open_picture, read_table

ROLES = ("title", "horizontal axis", "gist")
FEWEST_PAGES, FEWEST_MENUS, QUOTED_SHARE, PRIOR_PAGES = 3, 6, 0.3, 3
DRAWN_CHARTS, SAME_TEXT, DECAY = 80, 0.8, 1.0

Page = tuple[Sequence[Row], Image, Mapping[str, str]]


def pages(folder: Path) -> Iterator[Page]:
    models = Models()
    for labels in read_table(Path(__file__).with_name("labels.tsv")):
        picture = open_picture(folder, labels["picture"])
        yield (rows := gather(models, picture, Options()).rows), picture, labels
        if labels["title"] and not labels["picture"].startswith("programs"):  # as if its title bar were cropped off
            yield rows[1:], picture, labels
    for number in range(DRAWN_CHARTS):
        drawn = chart(Random(f"headings {number}"))
        yield drawn.rows, drawn.picture, dict(drawn.fields)


def tally(labelled: Sequence[Page]) -> tuple[Counter[str], Counter[str]]:
    """On how many real pages each word is printed, and on how many it is part of the gist."""
    printed, quoted = Counter[str](), Counter[str]()
    for rows, _, labels in {it[2]["picture"]: it for it in reversed(labelled) if "gist" in it[2]}.values():
        words = {fold(word.text) for row in rows for cell in row for word in cell.line.words}
        printed.update(words)
        quoted.update(words.intersection(map(fold, labels["gist"].split())))
    return printed, quoted


def word_odds(printed: Counter[str], quoted: Counter[str]) -> dict[str, float]:
    """The log of how much more often than most words each is quoted."""
    common = sorted(it for it in printed.keys() - FUNCTION_WORDS if it.isalpha() and printed[it] >= FEWEST_PAGES)
    odds = ((quoted[it] / QUOTED_SHARE + PRIOR_PAGES) / (printed[it] + PRIOR_PAGES) for it in common)
    return {word: round(math.log(it), 1) for word, it in zip(common, odds, strict=True)}


def menu_words(labelled: Sequence[Page]) -> list[str]:
    """Those that are common in the first row of a window without a frame."""
    tops = (rows[0] for rows, _, labels in labelled if rows and labels.get("picture", "").startswith("programs"))
    printed = Counter(
        fold(word.text) for row in tops for cell in row for word in cell.line.words if word.text.istitle()
    )
    return sorted(word for word, count in printed.items() if count >= FEWEST_MENUS and len(word) > 1)


def weights(labelled: Sequence[Page], role: str) -> list[float]:
    described, right, (printed, quoted) = [], [], tally(labelled)
    for page in labelled:
        rows, picture, labels = page
        if (role != "gist" or role in labels) and (blocks := candidates(role, find_blocks(rows, picture))):
            own, own_quoted = tally([page])  # or the words would give its answer away
            described += list(features(blocks, rows, word_odds(printed - own, quoted - own_quoted)))
            wanted = labels.get(role, "").split(" | ")
            right += [any(similarity(block.text, it) >= SAME_TEXT for it in wanted) for block in blocks]
    return fit(np.array(described), np.array(right), DECAY).round(2).tolist()


def main(labelled: Sequence[Page]) -> None:
    path = Path(headings.__file__).with_suffix(".json")
    fitted = {"menus": menu_words(labelled), "words": word_odds(*tally(labelled))}
    path.write_text(json.dumps(fitted))  # the blocks leave menus out
    path.write_text(json.dumps(fitted | {role: weights(labelled, role) for role in ROLES}) + "\n")


if __name__ == "__main__":
    main(list(pages(Path(sys.argv[1]))))
