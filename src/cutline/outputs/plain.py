"""A record's words, for the formats that hold text and nothing else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cutline.language.edits import without_unverified
from cutline.photos.fingerprint import digest
from cutline.photos.tags import Branch, branch
from cutline.record import Caption, Record, Span, Style

UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
"""What XML forbids or UTF-8 cannot hold."""
DOUBTFUL = "[?]"
NOTHING_LEFT = "nothing of the caption is left without its unverified claims (see --keep-unverified)"


@dataclass(frozen=True, kw_only=True)
class Wording:
    """Each field is the flag of the same name; `tags` is `--style tags`, and `also_tags` `--also tags`."""

    keep_unverified: bool = False
    tags: bool = False
    also_tags: bool = False
    trigger: str = ""
    prefix: str = ""
    suffix: str = ""

    def text(self, record: Record, caption: Caption) -> str:
        """The caption on one line, without the claims that neither evidence nor a person vouches for.

        A transcript keeps its lines, and its doubtful words are marked: a gap in it would go unnoticed.
        """
        claims = [(claim.start, claim.end) for claim in caption.evidence if claim.source == "unverified"]
        if self.keep_unverified or record.review == "accepted" or is_edited(record):
            claims = []
        if caption.style == "text":
            return _marked(caption.text, claims)
        return one_line(without_unverified(caption) if claims else caption.text)

    def by_style(self, record: Record) -> dict[Style, str]:
        """The first caption in each style that photos have a tag for."""
        tagged = [caption for caption in chosen(record.captions) if caption.style != "text"]
        return {caption.style: text for caption in tagged if (text := self.text(record, caption))}

    def main(self, record: Record) -> str:
        """The first caption, or the list of tags. Empty if the record has nothing to publish."""
        if not publishable(record):
            return ""
        if self.tags:
            return ", ".join(keywords(record))
        return self.text(record, record.captions[0]) if record.captions else ""

    def leaves_nothing(self, record: Record) -> bool:
        """Whether the record has a caption to publish, but nothing is left of it without its unverified claims."""
        has_words = bool(record.captions and one_line(record.captions[0].text))
        return publishable(record) and has_words and not self.tags and not self.main(record)

    def is_meant_empty(self, record: Record) -> bool:
        """Whether its first caption is a decoration's alt text, or the transcript of a picture with no text."""
        return not self.tags and bool(record.captions) and not record.captions[0].text

    def training_line(self, record: Record) -> str:
        """The main text with its trigger word, prefix and suffix."""
        if not (body := self.main(record)):
            return ""
        if self.tags:
            parts = [self.trigger, self.prefix, body, self.suffix]
            return ", ".join(part for given in parts if (part := one_line(given).strip(", ")))
        body = f"{body} {', '.join(keywords(record))}".strip() if self.also_tags else body
        ending = f"{body.removesuffix('.')}{self.suffix}" if self.suffix.startswith(",") else f"{body} {self.suffix}"
        trigger = self.trigger.strip(", ")
        is_the_subject = not self.prefix and f"{body} ".startswith(f"{trigger} ")
        opening = f"{trigger}, " if trigger and not is_the_subject else ""
        return one_line(f"{opening}{self.prefix} {ending}")


def publishable(record: Record) -> bool:
    return record.error is None and record.review != "rejected"


def chosen(captions: Iterable[Caption]) -> tuple[Caption, ...]:
    """The first caption in each style. The others are alternatives."""
    first: dict[Style, Caption] = {}
    for caption in captions:
        first.setdefault(caption.style, caption)
    return tuple(first.values())


def keywords(record: Record) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for concept in record.concepts if (name := one_line(concept.name))))


def keyword_branches(record: Record) -> tuple[Branch, ...]:
    """Each keyword after those above it in the user's tree."""
    paths = ((*concept.parents, *branch(concept.name)) for concept in record.concepts if one_line(concept.name))
    return tuple(dict.fromkeys(filter(None, (tuple(filter(None, map(one_line, levels))) for levels in paths))))


def captions_fingerprint(record: Record) -> str:
    return digest("\n".join(caption.text for caption in record.captions))


def one_line(text: str) -> str:
    return " ".join(UNPRINTABLE.sub("", text).split())


def _marked(transcript: str, claims: list[Span]) -> str:
    for _, end in sorted(claims, reverse=True):
        transcript = f"{transcript[:end]}{DOUBTFUL}{transcript[end:]}"
    return "\n".join(filter(None, map(one_line, transcript.splitlines())))


def is_edited(record: Record) -> bool:
    """Whether a person changed the text: on the review page, in a table, or in an editor."""
    return record.review == "edited" or is_retyped(record)


def is_retyped(record: Record) -> bool:
    """Whether the text was changed outside the review, so that its marks no longer line up."""
    return record.captions_fingerprint not in (None, captions_fingerprint(record))


def is_reviewed(record: Record) -> bool:
    return record.review != "pending" or is_edited(record)
