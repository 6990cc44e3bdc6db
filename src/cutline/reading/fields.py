"""A page's fields, as they are printed: a document's sender, date and total, or the titles of a screen or chart."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median

from cutline.language.values import find_dates
from cutline.language.words import count_words
from cutline.reading.axes import upright_titles
from cutline.reading.headings import FAIR_ODDS, Block, find_heading
from cutline.reading.labels import under
from cutline.reading.layout import Cell, Row, row_text
from cutline.reading.total import find_total
from cutline.record import Kind

_OTHER_DAY = re.compile(r"\bdue\b|expir|valid|until|birth|\bby\b|before|since", re.I)
_ENDING = r"\b(?:ltd|limited|inc|llc|llp|plc|corp|co|company|gmbh|ag|s\.?a|b\.?v|ab|pty|pte|sdn|bhd|s/b)\b"
_COMPANY = re.compile(rf"{_ENDING}(?:\W*(?:\(\w+\)|{_ENDING}))*\W*$", re.I)
_HEADING = re.compile(
    r"\b(?:invoice|receipt|bill|statement|quote|ticket|form|copy|order|welcome|thanks?|dear|tel|fax|page)\b"
    r"|www\.|@\w+\.",
    re.I,
)
_CODE_END = re.compile(r"(?<=[A-Z]{2})(?=\d)")
"""In a sentence, a space parts a currency's code from its number."""
HEAD_ROWS = 8
HEADED: tuple[Kind, ...] = ("chart", "diagram", "screenshot")


def fields_of(kind: Kind, rows: Sequence[Row], blocks: Sequence[Block]) -> tuple[tuple[str, str], ...]:
    if kind not in HEADED:
        return document_fields(rows) if kind == "document" else ()
    # A screen can wait to be sure, since a title that it misses is still quoted in its gist.
    found = {"title": find_heading("title", blocks, rows, 0 if kind == "screenshot" else FAIR_ODDS)}
    if kind == "chart":
        found["vertical axis"] = " | ".join(upright_titles(rows))
        found["horizontal axis"] = find_heading("horizontal axis", blocks, rows)
    return tuple((name, value) for name, value in found.items() if value)


def document_fields(rows: Sequence[Row]) -> tuple[tuple[str, str], ...]:
    total, date = find_total(rows), _date(rows)
    # On a page with neither, the first large line is a title.
    sender = _sender(rows, needs_proof=not (total or date))
    found = {"from": sender, "date": date, "total": total and _CODE_END.sub(" ", total.printed)}
    return tuple((name, value) for name, value in found.items() if value)


def _date(rows: Sequence[Row]) -> str | None:
    """The first that is labelled as the date, or else the first that is not labelled as another day."""
    dates = []
    for text in map(row_text, rows):
        start = 0
        for date in find_dates(text):
            label, start = " ".join(text[start : date.span[0]].split()[-3:]), date.span[1]
            if not _OTHER_DAY.search(label):
                dates.append((not re.search("date|datum|issued", label, re.I), text[slice(*date.span)]))
    return min(dates, key=lambda found: found[0])[1] if dates else None


def _sender(rows: Sequence[Row], *, needs_proof: bool) -> str | None:
    """A name at the head of the page: large, high up, with a company's ending, or above an address."""
    names = [(place, cell) for place, row in enumerate(rows[:HEAD_ROWS]) for cell in row if _may_be_a_name(cell)]
    if not names:
        return None
    usual = median(cell.height for row in rows for cell in row)

    def proof(place: int, cell: Cell) -> float:
        after = takewhile(lambda text: not find_dates(text), map(row_text, rows[place + 1 : place + 3]))
        is_above_address = any(re.search(r"\d{4}|\d.*,(?!\d)|,\D.*\d", text) for text in after)
        return 2 * bool(_COMPANY.search(_name(cell))) + is_above_address

    def score(order: int) -> float:
        place, cell = names[order]
        size = min(cell.height / usual, 1.6)
        return proof(place, cell) + size + 10 * (cell.line.confidence - 1) - 0.5 * order + 0.5 * (" " in _name(cell))

    place, cell = names[max(range(len(names)), key=score)]
    if needs_proof and not proof(place, cell):
        return None
    for (_, upper), (_, lower) in pairwise(names):
        if cell in (upper, lower) and under(upper, rows) is lower and _runs_on(upper, lower):
            return f"{_name(upper)} {_name(lower)}"
    return _name(cell)


def _runs_on(upper: Cell, lower: Cell) -> bool:
    """Whether they are one name: the upper line is left open, or the lower one is too little to stand alone."""
    first, second = _name(upper), _name(lower)
    is_ending = bool(_COMPANY.search(second)) and count_words(_COMPANY.sub("", second)) < 2
    return not _COMPANY.search(first) and (first.endswith("&") or second.startswith("&") or is_ending)


def _name(cell: Cell) -> str:
    """The cell's text, without a registration number at its end, or a last few letters that are in doubt."""
    name = re.sub(r"\s*(?:[(（][^()]*\d{4}.*|\b\d{5}.*)$", "", cell.line.text).strip(" *-=:,")
    scraps = [word.text for word in cell.line.words[2:] if word.is_doubtful and len(word.text) < 4]
    head, _, last = name.rpartition(" ")
    return head if last in scraps and not _COMPANY.search(name) else name


def _may_be_a_name(cell: Cell) -> bool:
    name = _name(cell)
    letters, digits = sum(map(str.isalpha, name)), sum(map(str.isdigit, name))
    if letters < 3 or digits > 2 or len(name.split()) > 8 or ":" in name:
        return False
    return not _HEADING.search(name) and not (digits and "," in cell.line.text)
