"""What stands along a chart's axes: ticks, upright titles, and the names of what it compares."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import groupby, pairwise

from cutline.encoders.reading import ReadWord
from cutline.language.values import find_amounts
from cutline.language.words import fold
from cutline.reading.headings import Block, passages
from cutline.reading.layout import Cell, Row
from cutline.reading.lines import as_printed
from cutline.reading.noise import is_legible

MIN_TICKS = 4
YEARS = range(1800, 2101)
"""An axis of years names what was measured, as a label does."""
MAX_GAP, MAX_INDENT, MAX_LEADING = 1.5, 0.4, 4
"""In print heights: between upright words, and between the edges and the middles of a list's entries."""


def upright_titles(rows: Sequence[Row]) -> list[str]:
    """The titles that run up the side of a chart, from left to right. The detector often finds each word alone."""
    cells = [cell for row in rows for cell in row if cell.is_upright and is_legible(cell.line)]
    titles: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: -cell.middle):
        if below := next((title for title in titles if _goes_up(title[-1], cell)), None):
            below.append(cell)
        else:
            titles.append([cell])
    titles.sort(key=lambda title: title[0].left)
    texts = (as_printed([word for cell in title for word in cell.line.words]) for title in titles)
    return list({fold(text): text for text in texts}.values())


def compared(blocks: Sequence[Block], titles: Collection[str]) -> tuple[str, ...]:
    """The longest row or column of labels. Categories, a legend and panels' titles all name what is compared."""
    taken = set(map(fold, titles))
    labels = [it for it in passages(blocks) if fold(it.text) not in taken]

    def is_above(upper: Cell, lower: Cell) -> bool:
        indent = min(abs(upper.left - lower.left), abs(upper.right - lower.right))
        return indent < MAX_INDENT * upper.height and 0 < lower.middle - upper.middle < MAX_LEADING * upper.height

    groups = []
    for first in labels:
        row, column = [it for it in labels if it.cells[0].is_level_with(first.cells[0])], [first]
        for label in labels:
            column += [label] * is_above(column[-1].cells[-1], label.cells[0])
        groups += [sorted(row, key=lambda it: it.cells[0].left), column]
    longest = max(({fold(it.text): it.text for it in group} for group in groups), key=len, default={})
    return tuple(longest.values()) if len(longest) > 1 else ()


def axis_ticks(rows: Sequence[Row]) -> set[ReadWord]:
    """Numbers in one line, in even steps."""
    across = [[word for cell in row for word in cell.line.words] for row in rows]
    numbers = [cell.line.words[0] for row in rows for cell in row if _value(cell.line.words[0]) is not None]
    down = [[it for it in numbers if word.box[0] < it.box[2] and it.box[0] < word.box[2]] for word in numbers]
    return {word for words in (*across, *down) for word in _in_even_steps(words)}


def _goes_up(lower: Cell, upper: Cell) -> bool:
    gap = lower.middle - upper.middle - (lower.rise + upper.rise) / 2
    return lower.shares_width(upper) and gap < MAX_GAP * lower.height


def _in_even_steps(words: Sequence[ReadWord]) -> list[ReadWord]:
    valued = [(word, value) for word in words if (value := _value(word)) is not None and int(value) not in YEARS]
    ticks = []
    for step, run in groupby(pairwise(valued), lambda pair: pair[1][1] - pair[0][1]):
        if len(pairs := list(run)) >= MIN_TICKS - 1 and step:
            ticks += [word for pair in pairs for word, _ in pair]
    return ticks


def _value(word: ReadWord) -> Decimal | None:
    amounts = find_amounts(word.text)
    return amounts[0].value if [amount.span for amount in amounts] == [(0, len(word.text))] else None
