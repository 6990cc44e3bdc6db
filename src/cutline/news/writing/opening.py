"""The sentence on what is seen: the editor's, or the writer's. It names only what is settled for this picture."""

import re

from cutline.language.edits import is_covered, reworded
from cutline.language.sentences import sentences, without_full_stop, without_sentences
from cutline.language.shorten import Limit, cuts, shorten
from cutline.language.words import content_words, count_words
from cutline.news.mentions import name_key
from cutline.news.photo_notes import PhotoNotes
from cutline.news.selection import Gate
from cutline.news.writing.length import Length
from cutline.news.writing.story import with_full_stop
from cutline.record import Caption, Span

ROOM_FOR_CONTEXT, LABEL_WORDS = 15, 3
DOUBTED_ENDING, SHORTEST_HEAD = 0.8, 5


def editors_opening(notes: PhotoNotes, gate: Gate, length: Length) -> str:
    """The editor's caption if there is one that fits, with what the photo's tags add to it."""
    if not (kept := _editors_sentences(notes.caption, gate, length)):
        return ""
    for addition in (_with_people, _with_place, _with_date):
        longer = addition(kept, notes)
        if count_words(" ".join(longer)) <= length.words and not gate.rejected(" ".join(longer)):
            kept = longer
    return " ".join(kept)


def writers_opening(scene: Caption, gate: Gate) -> str:
    """The model's sentences, but for any with an unsettled name."""
    scene = _verified(scene)
    return without_sentences(scene.text, _unsettled(scene, gate))


def without_doubted_ending(scene: Caption) -> Caption:
    """Drop a last phrase that the judge doubts. A news caption gets its detail from the story."""
    head = next(cuts(scene.text), "")
    is_doubted = any(it.start >= len(head) and it.score < DOUBTED_ENDING for it in scene.doubts)
    can_go = count_words(head) >= SHORTEST_HEAD and all(it.end <= len(head) for it in scene.evidence)
    return reworded(scene, head) if is_doubted and can_go and not scene.verified_text else scene


def unsettled_names(scene: Caption, gate: Gate) -> list[str]:
    """The words that `writers_opening` would drop a sentence for."""
    scene = _verified(scene)
    return [scene.text[start:end] for start, end in _unsettled(scene, gate)]


def _verified(scene: Caption) -> Caption:
    return reworded(scene, scene.verified_text or scene.text)


def _unsettled(scene: Caption, gate: Gate) -> list[Span]:
    """The rejected names, and the names and quotations that only the model vouches for."""
    guesses = [(it.start, it.end) for it in scene.evidence if it.source == "unverified"]
    vouched = [it for it in scene.evidence if it.source != "unverified"]
    for mention in gate.mentions(scene.text):
        is_common = mention.start == 0 and mention.name.type != "PERSON" and " " not in scene.text[: mention.end]
        if not is_common and not is_covered(mention.span, vouched):
            guesses.append(mention.span)
    return [*guesses, *(mention.span for mention in gate.rejected(scene.text))]


def _editors_sentences(caption: str, gate: Gate, length: Length) -> list[str]:
    kept: list[str] = []
    for sentence in (with_full_stop(it[0].upper() + it[1:]) for it in sentences(caption)):
        used = count_words(" ".join(kept))
        room = length.words - used - ROOM_FOR_CONTEXT * (used > LABEL_WORDS)
        if not kept:  # a wire caption says who first, so its beginning is worth more than the model's
            sentence = shorten(sentence, Limit(room))
        has_open_bracket = sentence.count("(") > sentence.count(")")
        if not 0 < count_words(sentence) <= room or gate.rejected(sentence) or has_open_bracket:
            break
        kept.append(sentence)
    return kept


def _with_people(kept: list[str], notes: PhotoNotes) -> list[str]:
    said = set(name_key(" ".join(kept)))
    missing = [person for person in notes.people if not said.issuperset(name_key(person)[-1:])]
    if not missing:
        return kept
    listed = " and ".join(filter(None, [", ".join(missing[:-1]), missing[-1]]))
    return [*kept, f"{listed} {'is' if len(missing) == 1 else 'are'} in the picture."]


def _with_place(kept: list[str], notes: PhotoNotes) -> list[str]:
    if not notes.place or content_words(notes.place) & content_words(" ".join(kept)):
        return kept
    return [_extended(kept[0], f"in {notes.place}"), *kept[1:]]


def _with_date(kept: list[str], notes: PhotoNotes) -> list[str]:
    if not notes.date or re.search(r"\b(?:1[89]|20)\d\d\b", " ".join(kept)):
        return kept
    return [_extended(kept[0], f"on {notes.date}"), *kept[1:]]


def _extended(sentence: str, phrase: str) -> str:
    """A comma keeps the phrase from attaching itself to the last noun."""
    return f"{without_full_stop(sentence)}, {phrase}."
