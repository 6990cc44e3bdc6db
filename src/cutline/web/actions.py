"""What a reviewer can do to a record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from cutline.errors import CutlineError
from cutline.language.edits import reworded
from cutline.outputs.plain import captions_fingerprint, chosen, is_retyped, one_line
from cutline.outputs.report.status import current_captions
from cutline.outputs.spreadsheet import split_keywords
from cutline.photos.fingerprint import Fingerprint
from cutline.photos.tags import branch
from cutline.record import ACCEPTED, Caption, Concept, Record
from cutline.web.fixes import replaced, spliced

Text = Annotated[str, Field(max_length=10_000)]


@dataclass(frozen=True)
class Decide:
    action: Literal["decide"]
    review: Literal["pending", "accepted", "rejected"]

    def apply(self, record: Record) -> Record:
        if not record.captions:
            raise CutlineError("this photo has no caption to review")
        return _accepted(record) if self.review == "accepted" else replace(record, review=self.review)


@dataclass(frozen=True)
class Edit:
    """Choose and accept a caption, in these words. A picture without one gets one. Empty alt text is a decoration."""

    action: Literal["edit"]
    caption: int
    text: Text

    def apply(self, record: Record) -> Record:
        if is_first := not record.captions:
            record = replace(record, captions=(Caption("", style="alt" if record.spot else "caption"),), error=None)
        old = _caption(record, self.caption)
        text = "\n".join(filter(None, map(one_line, self.text.splitlines() if old.style == "text" else [self.text])))
        if not text and old.style != "alt" and (old.text or is_first):
            raise CutlineError("a caption cannot be empty; reject it instead")
        if old.text in (text, self.text) and not is_first:
            return _accepted(_with_chosen(record, self.caption, old))
        swapped = tuple(old.text if it == text else it for it in old.runners_up) if text in old.runners_up else ()
        new = replace(reworded(old, text), warnings=(), runners_up=swapped)
        return replace(_with_chosen(record if is_first else _remembering(record), self.caption, new), review="edited")


@dataclass(frozen=True)
class Fix:
    """Put `text` in the place of some of a caption's words."""

    action: Literal["fix"]
    caption: int
    start: Annotated[int, Field(ge=0)]
    end: Annotated[int, Field(ge=0)]
    text: Text

    def apply(self, record: Record) -> Record:
        fixed = spliced(_caption(record, self.caption).text, (self.start, self.end), self.text)
        return Edit("edit", self.caption, fixed).apply(record)


@dataclass(frozen=True)
class Replace:
    """Find and replace in the chosen captions. It accepts none, since the person has not seen their photos."""

    action: Literal["replace"]
    find: Text
    by: Text

    def apply(self, record: Record) -> Record:
        leading = chosen(record.captions)
        captions = tuple(self._in(it) if it in leading else it for it in record.captions)
        if captions == record.captions:
            return record
        review = "edited" if record.review == "accepted" else record.review
        return replace(_remembering(record), captions=captions, review=review)

    def _in(self, caption: Caption) -> Caption:
        text = replaced(caption.text, self.find, one_line(self.by))
        if text == caption.text or not any(map(str.isalnum, text)):
            return caption
        verified = caption.verified_text and replaced(caption.verified_text, self.find, one_line(self.by))
        return replace(reworded(caption, text), verified_text=verified)


@dataclass(frozen=True)
class Keywords:
    """Each is a list as in a run's CSV: "Lisbon, Sport|Luge"."""

    action: Literal["keywords"]
    add: Text = ""
    remove: Text = ""

    def apply(self, record: Record) -> Record:
        unwanted = {concept.name.casefold(): concept.name for concept in _concepts(self.remove)}
        kept = {_leaf(it).casefold(): it for it in record.concepts if _leaf(it).casefold() not in unwanted}
        for concept in _concepts(self.add):
            if concept.parents or concept.name.casefold() not in kept:
                kept[concept.name.casefold()] = concept
        names = (*record.dropped_keywords, *unwanted.values())
        dropped = tuple(dict.fromkeys(name for name in names if name.casefold() not in kept))
        return replace(record, concepts=tuple(kept.values()), dropped_keywords=dropped)


@dataclass(frozen=True)
class Revert:
    """Back to the captions as they were made, with no decision."""

    action: Literal["revert"]

    def apply(self, record: Record) -> Record:
        captions = record.original_captions or record.captions
        return replace(record, captions=captions, original_captions=(), review="pending")


Action = Annotated[Decide | Edit | Fix | Replace | Keywords | Revert, Field(discriminator="action")]


def revise(record: Record, change: Action, sees: Iterable[str] = ()) -> Record:
    """Accepting a record lets it replace the old texts that the person `sees`, given by their digests."""
    revised = change.apply(replace(record, captions=current_captions(record)))
    # Until someone decides on them, the old digest is all that shows that captions were retyped in a text editor.
    if record.captions_fingerprint and (revised.review != "pending" or not is_retyped(record)):
        revised = replace(revised, captions_fingerprint=captions_fingerprint(revised))
    if accepts(change) and (then := Fingerprint.parse(record.file_fingerprint)) and (seen := frozenset(sees)):
        revised = replace(revised, file_fingerprint=str(replace(then, texts=seen.union(then.texts or ()))))
    return revised


def accepts(change: Action) -> bool:
    return change.review == "accepted" if isinstance(change, Decide) else isinstance(change, Edit | Fix)


def _caption(record: Record, number: int) -> Caption:
    if not 0 <= number < len(record.captions):
        raise CutlineError(f"this photo has no caption number {number + 1}")
    return record.captions[number]


def _with_chosen(record: Record, number: int, caption: Caption) -> Record:
    """Outputs take the first caption of each style."""
    captions = list(record.captions)
    front = [other.style for other in captions].index(caption.style)
    del captions[number]
    captions.insert(front, caption)
    return replace(record, captions=tuple(captions))


def _remembering(record: Record) -> Record:
    return replace(record, original_captions=record.original_captions or record.captions)


def _accepted(record: Record) -> Record:
    if record.review in ACCEPTED:
        return record
    return replace(record, review="edited" if record.original_captions else "accepted")


def _concepts(listed: str) -> list[Concept]:
    branches = filter(None, (branch(one_line(keyword)) for keyword in split_keywords(listed)))
    return [Concept(levels[-1], 1.0, parents=levels[:-1]) for levels in branches]


def _leaf(concept: Concept) -> str:
    return (branch(concept.name) or (concept.name,))[-1]
