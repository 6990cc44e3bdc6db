"""The lines that say what a page is: its title, the titles of a chart's axes, and its gist.

Lines are joined into blocks, and a logistic model for each role scores them by their place, print and words.
`python -m recipes.headings.fit` makes the weights, the words of menu bars, and how often each common word is quoted.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from cutline.encoders.reading import ReadWord
from cutline.language.words import FUNCTION_WORDS, fold
from cutline.reading.labels import under
from cutline.reading.layout import Cell, Row
from cutline.reading.lines import as_printed
from cutline.reading.noise import familiarity, is_legible
from cutline.record import Kind
from cutline.runtime.checkpoint import Floats

MAX_LEADING, TIGHT_LEADING, MAX_INDENT = 1.5, 1.1, 1.0
"""In print heights: between the middles of a block's lines, and between their edges."""
SAME_WEIGHT, CORNER, MOSTLY = 1.3, 0.05, 0.7
MAX_WORDS, PASSAGE_WORDS, LABEL_WORDS = 25, 18, 3
FAIR_ODDS = -1.0
"""In log odds, as are all scores here."""


class Quoting(NamedTuple):
    """Passages that are not likely, but score over `least_odds`, fill out a gist of up to `few_words`."""

    least_odds: float
    few_words: int
    most_passages: int


ON_A_SCREEN, IN_A_FIGURE = Quoting(-1.7, 7, 4), Quoting(-3.5, LABEL_WORDS, 6)


@dataclass(frozen=True)
class Block:
    """Lines that are set as one paragraph, or one sentence of them."""

    cells: tuple[Cell, ...]
    words: tuple[ReadWord, ...]
    weight: float

    @property
    def text(self) -> str:
        return as_printed(self.words)


def find_heading(role: str, blocks: Sequence[Block], rows: Sequence[Row], least_odds: float = FAIR_ODDS) -> str | None:
    """The "title" or the "horizontal axis"."""
    likely = (block for score, block in _scored(role, candidates(role, blocks), rows) if score > least_odds)
    # Level with other words, it is a button, or heads only one panel or column.
    return next((it.text for it in likely if role != "title" or (it.cells[0],) in rows), None)


def find_gist(blocks: Sequence[Block], rows: Sequence[Row], *, is_figure: bool = False) -> tuple[str, ...]:
    """The passages that a caption would quote, in reading order. A figure's labels are short, so it gets more."""
    gist, quoting = list[Block](), IN_A_FIGURE if is_figure else ON_A_SCREEN
    for score, block in _scored("gist", passages(blocks), rows):
        others = [it for it in gist if fold(it.text) not in fold(block.text)]
        said = sum(len(it.words) for it in others)
        is_wanted = score > quoting.least_odds * (said <= quoting.few_words)
        is_peer = is_figure and gist and _are_peers(gist[0], block)
        has_room = said + len(block.words) <= PASSAGE_WORDS and len(others) < quoting.most_passages
        if (is_wanted or is_peer) and has_room and not any(fold(block.text) in fold(it.text) for it in gist):
            gist = [*others, block]
    words = [word for row in rows for cell in row for word in cell.line.words]
    return tuple(it.text for it in sorted(gist, key=lambda it: words.index(it.words[0])))


def find_blocks(rows: Sequence[Row], picture: Image, kind: Kind = "screenshot") -> list[Block]:
    """From the top down, without a screen's menus. On a chart, "How Voters View Search Engines" is a title."""
    grey = picture.convert("L")
    weights = {cell: _ink_weight(cell, grey) for row in rows for cell in row if not cell.is_upright}
    bars = (row for row in rows if kind == "screenshot" and is_menu([word for it in row for word in it.line.words]))
    menus = {cell for row in bars for cell in row}
    blocks, left = [], sorted((cell for cell in weights if cell not in menus), key=lambda cell: cell.middle)
    while left:
        cells = [left.pop(0)]
        while (below := under(cells[-1], rows)) and below in left and _goes_on(cells[-1], below, weights):
            if _is_tick(cells[-1], below, rows):
                break
            cells.append(left.pop(left.index(below)))
        words = tuple(word for cell in cells for word in cell.line.words)
        blocks.append(Block(tuple(cells), words, fmean(weights[cell] for cell in cells)))
    return blocks


def candidates(role: str, blocks: Sequence[Block]) -> list[Block]:
    if role == "title":
        return [it for it in blocks if len(it.words) <= MAX_WORDS and all(is_legible(cell.line) for cell in it.cells)]
    return passages(blocks)


def passages(blocks: Sequence[Block]) -> list[Block]:
    """The sentences and labels that were read well enough to quote."""
    legible = (it for block in blocks for it in _split(block) if is_legible(it.cells[0].line) and it.text[2:])
    return [it for it in legible if len(it.words) <= PASSAGE_WORDS and not any(w.is_doubtful for w in it.words)]


def features(blocks: Sequence[Block], rows: Sequence[Row], word_odds: Mapping[str, float]) -> Floats:
    """[block, feature]. Sizes are relative to the rest of the page, whose scale is unknown."""
    cells = [cell for row in rows for cell in row]
    usual_height, usual_weight = median(cell.height for cell in cells), median(block.weight for block in blocks)
    copies, tallest = Counter(fold(block.text) for block in blocks), max(block.cells[0].height for block in blocks)

    def describe(block: Block) -> list[float]:
        first, last = block.cells[0], block.cells[-1]
        left, top, right, _ = first.line.box
        others = [cell for cell in cells if cell not in block.cells and not cell.is_upright]
        above = sum(cell.middle < first.middle - first.height / 2 for cell in others)
        below = sum(cell.middle > last.middle + last.height / 2 for cell in others)
        level = [cell for cell in others if cell.is_level_with(first)]
        ticks = [cell for cell in others if 0 < first.middle - cell.middle < 3 * first.height]
        odds = [word_odds.get(fold(word.text), 0) for word in block.words]
        return [
            1,
            top,
            math.log1p(above),
            math.log1p(below),
            not above,
            math.log1p(len(level)),
            abs(left + right - 1),
            min(abs(left + right - 1), 2 * left),  # off both the centre and the margin
            math.log(first.height / usual_height),
            math.log(block.weight / usual_weight),
            math.log(len(block.words)),
            math.log((first.right - first.left) / first.height / len(first.line.text)),  # menus are set wide
            block.text[0].isupper(),
            block.text.endswith((".", ":")),
            fmean(letter.isalpha() or letter == " " for letter in block.text),
            math.log1p(sum(any(map(str.isdigit, word.text)) for cell in ticks for word in cell.line.words)),
            familiarity(first.line),
            block.words[0] is first.line.words[0],
            math.log(len(list(_split(block)))),
            math.log(first.height / tallest),
            math.log(copies[fold(block.text)]),
            math.sqrt(sum(abs(cell.left - first.left) < cell.height / 2 for cell in others)),  # one entry of a list
            len(odds) == 1,
            len(odds) > 2 and all(word.text.istitle() for word in block.words),
            fmean(word.text.lower() in FUNCTION_WORDS for word in block.words),
            fmean(odds),
            min(odds),
        ]

    return np.array([describe(block) for block in blocks], np.float32)


def is_menu(words: Sequence[ReadWord]) -> bool:
    """Whether it is a row of commands: with two like "File" and "Help", or ending in one from the top left corner."""
    usual = [fold(word.text) in _fitted()["menus"] for word in words]
    is_bar = len(words) > 2 and (sum(usual) > 1 or (usual[-1] and max(words[0].box[:2]) < CORNER))
    return is_bar and fmean(word.text[0].isupper() for word in words) > MOSTLY


def _ink_weight(cell: Cell, grey: Image) -> float:
    """The width of its strokes times their contrast: high for bold black print, and low for thin grey print."""
    left, top, right, bottom = (edge * side for edge, side in zip(cell.line.box, grey.size * 2, strict=True))
    pixels = np.asarray(grey.crop((left, top, max(right, left + 2), max(bottom, top + 2))), np.float32)
    ink = np.abs(pixels - np.median(pixels))
    return float((np.square(ink).sum() + 1) / (np.abs(np.diff(ink)).sum() + 1))


def _goes_on(upper: Cell, lower: Cell, weights: dict[Cell, float]) -> bool:
    height = max(upper.height, lower.height)
    indent = min(abs(upper.left - lower.left), abs(upper.left + upper.right - lower.left - lower.right) / 2)
    light, heavy = sorted((weights[upper], weights[lower]))
    is_close = lower.middle - upper.middle < MAX_LEADING * height and indent < MAX_INDENT * height
    return is_close and heavy < SAME_WEIGHT * light


def _is_tick(upper: Cell, lower: Cell, rows: Sequence[Row]) -> bool:
    """Whether `upper` is the middle one of an axis's ticks, which stands just over the axis's title."""
    is_among_others = any(upper in row[1:-1] for row in rows)
    is_number = not any(map(str.isalpha, upper.line.text))
    return is_among_others and (is_number or ((lower,) in rows and lower.line.text[0].isupper()))


def _split(block: Block) -> Iterator[Block]:
    """Its sentences, or its entries if it is a list. Two lines that are set tight are one label."""
    words = [(cell, word) for cell in block.cells for word in cell.line.words if word in block.words]
    is_label = len(block.cells) == 2 and block.cells[1].middle - words[0][0].middle < TIGHT_LEADING * words[0][0].height
    ends = [
        at
        for at, ((upper, last), (lower, word)) in enumerate(pairwise(words), 1)
        if (last.text.endswith((".", "!", "?")) and len(last.text) > 4 and word.text[0].isupper())
        or (upper is not lower and last.text.endswith((".", ":")))
        or not (upper is lower or is_label or word.text[0].islower() or last.text in FUNCTION_WORDS or "," in last.text)
    ]
    for start, end in pairwise([0, *ends, len(words)]):
        cells, own = zip(*words[start:end], strict=True)
        yield Block(tuple(dict.fromkeys(cells)), own, block.weight)


def _are_peers(first: Block, second: Block) -> bool:
    """Whether they are short labels in one row, as over a figure's panels."""
    return max(len(first.words), len(second.words)) <= LABEL_WORDS and first.cells[0].is_level_with(second.cells[0])


def _scored(role: str, blocks: Sequence[Block], rows: Sequence[Row]) -> list[tuple[float, Block]]:
    scores = features(blocks, rows, _fitted()["words"]) @ _fitted()[role] if blocks else ()
    return sorted(zip(scores, blocks, strict=True), key=lambda scored: -scored[0])


@cache
def _fitted() -> Any:
    return json.loads(files(__package__).joinpath("headings.json").read_bytes())
