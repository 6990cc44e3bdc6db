"""A house style such as "{caption} {city}, {date}. Photo: {creator}". It is only ever parsed, never evaluated."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter

from cutline.errors import CutlineError
from cutline.language.words import WORD

PLACE_FIELDS = ("place", "location", "city", "state", "country")
TAG_FIELDS = ("title", "headline", "people", "event", "date", *PLACE_FIELDS, "creator", "credit", "copyright")
FIELDS = ("caption", "keywords", "kind", *TAG_FIELDS, "folder", "file")
DATE_FORMAT = re.compile(r"(?:[^%{}]|%-?[dmj]|%[aAbByY%])*")
MAX_CHARACTERS = 1000

# While punctuation is settled, a private-use character stands for each field, so that no value is ever parsed.
CAPTION, FILLED, EMPTY = MARKS = "\ue000\ue001\ue002"
SEPARATORS = ",;|/–—·•"
BRACKETED = re.compile(r'([(\[“‘"])([^()\[\]“”‘’"]*)([)\]”’"])')
SENTENCE = re.compile(rf" ?.*?(?:[.!?](?= |$)|{CAPTION}(?= [A-Z©{FILLED}{EMPTY}])|$)")
PART = re.compile(
    rf"""(?P<lead>[^{MARKS}]*) (?P<mark>[{MARKS}])
    (?P<trail> [^{MARKS}]*[)\]”] | " | [^{MARKS}{SEPARATORS}]*?(?=\ ?[{SEPARATORS}]|\ -\ |$) | )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Slot:
    field: str
    format: str


@dataclass(frozen=True)
class Template:
    parts: tuple[str | Slot, ...]

    @staticmethod
    def parse(text: str) -> "Template":
        if len(text) > MAX_CHARACTERS:
            raise CutlineError(f"the template has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
        parts: list[str | Slot] = []
        try:
            for literal, field, form, conversion in Formatter().parse(" ".join(re.sub(f"[{MARKS}]", "", text).split())):
                parts.append(literal)
                if field is not None:
                    parts.append(_slot(field + (f"!{conversion}" if conversion else ""), form or ""))
        except ValueError:
            raise CutlineError("the template has a brace without its partner; for a brace itself, write two") from None
        if all(isinstance(part, str) for part in parts):
            raise CutlineError("the template has no field, such as {caption}; to read it from a file, write @FILE")
        return Template(tuple(parts))

    @property
    def slots(self) -> list[Slot]:
        return [part for part in self.parts if isinstance(part, Slot)]

    def uses(self, *fields: str) -> bool:
        return any(slot.field in fields for slot in self.slots)

    def fill(self, values: Mapping[Slot, str]) -> list[tuple[str, Slot | None]]:
        """The text in pieces, each with the slot that it fills. An empty one takes its punctuation and label along."""
        skeleton = "".join(part if isinstance(part, str) else _mark(part, values[part]) for part in self.parts)
        first, *literals = re.split(f"[{MARKS}]", _pruned(skeleton))
        pieces: list[tuple[str, Slot | None]] = [(first, None)]
        for slot, after in zip((slot for slot in self.slots if values[slot]), literals, strict=True):
            value = values[slot]
            if slot.field == "caption" and re.match(
                r"[,;:.!?]| [a-z]", after
            ):  # the template goes on with its sentence
                value = value.removesuffix(".")
            pieces += [(value, slot), (after.removeprefix(".") if value.endswith((".", "!", "?")) else after, None)]
        return pieces


def _slot(name: str, form: str) -> Slot:
    if (field := name.strip().lower()) not in FIELDS:
        raise CutlineError(f"the template has no field {{{name}}}; the fields are {', '.join(FIELDS)}")
    if field == "date" and not (DATE_FORMAT.fullmatch(form) and "%" in (form or "%")):
        raise CutlineError(
            f"{{date:{form}}} is no format for a day; it takes %d, %-d, %m, %-m, %b, %B, %y, %Y, %a or %A"
        )
    if field != "date" and form not in (("",) if field == "caption" else ("", "upper")):
        raise CutlineError(
            f"{{{field}}} takes no format {form!r}; a tag's field takes only upper, as in {{city:upper}}"
        )
    return Slot(field, form)


def _mark(slot: Slot, value: str) -> str:
    return EMPTY if not value else CAPTION if slot.field == "caption" else FILLED


def _pruned(skeleton: str) -> str:
    def bracket(match: re.Match[str]) -> str:
        inside = _phrase(match[2])
        return match[1] + inside + match[3] if inside or not match[2] else EMPTY

    def sentence(text: str) -> str:
        body = text.strip().rstrip(".!?")
        return phrase + text.strip().removeprefix(body) if (phrase := _phrase(body)) else ""

    return " ".join(filter(None, map(sentence, SENTENCE.findall(BRACKETED.sub(bracket, skeleton)))))


def _phrase(text: str) -> str:
    """Without its empty fields. Its opening words pass to the first that is filled, if that has none of its own."""
    if EMPTY not in text:
        return text
    parts = list(PART.finditer(text))
    kept = [(part["lead"], part["mark"] + part["trail"]) for part in parts if part["mark"] != EMPTY]
    rest = text[parts[-1].end() :]  # such as "/City Archive"
    if WORD.search(rest):
        words = rest.lstrip(f" -{SEPARATORS}")
        kept.append((rest.removesuffix(words), words))
    if kept and parts[0]["mark"] == EMPTY:
        lead, body = kept[0]
        lead = lead.lstrip(f" -:{SEPARATORS}")
        kept[0] = lead[0].upper() + lead[1:] if WORD.search(lead) else parts[0]["lead"] + lead, body
    return "".join(lead + body for lead, body in kept)
