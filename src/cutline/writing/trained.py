"""A trained model's bare words as a caption for people, with the evidence still on the right ones."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from cutline.errors import CutlineError, PhotoError
from cutline.language.casing import readable
from cutline.language.sentences import close
from cutline.language.shorten import Limit, shorten
from cutline.options import MAX_WORDS, Options
from cutline.record import Caption, Evidence, Style
from cutline.writing.omit import without_omitted

ALT_CHARACTERS = 250


def refuse_instructions(options: Options) -> None:
    """A trained model takes no prompt, and has learnt one kind of sentence."""
    asked = {
        "--style long": "long" in (options.style, *options.also),
        "--article": options.article is not None or options.article_text is not None,
        **{
            f"--{name}": getattr(options, name)
            for name in ("focus", "context", "prompt", "language", "index", "guided")
        },
    }
    if flag := next((flag for flag, given in asked.items() if given), None):
        raise CutlineError(f"{flag} needs a pretrained model, and --model names a training run")


def finish_all(captions: Sequence[Caption], options: Options) -> tuple[Caption, ...]:
    finished = [_finish(caption, options.style, options) for caption in captions]
    kept = [
        caption for at, caption in enumerate(finished) if caption.text not in ("", *(c.text for c in finished[:at]))
    ]
    if not kept:
        raise PhotoError("nothing is left of the caption without the words to omit")
    return *kept, *(_finish(kept[0], style, options) for style in dict.fromkeys(options.also) if style != options.style)


def _finish(caption: Caption, style: Style, options: Options) -> Caption:
    limit = Limit(options.words or MAX_WORDS, *[ALT_CHARACTERS] * (style == "alt"))
    cased = caption.text
    for piece in (piece for piece in caption.evidence if piece.source == "text"):
        if len(word := readable(cased[piece.start : piece.end])) == piece.end - piece.start:
            cased = cased[: piece.start] + word + cased[piece.end :]
    text = shorten(close(without_omitted(close(cased), options.omit)), limit)
    evidence = _followed(caption.evidence, cased, text)
    is_quoted = any(text[piece.start : piece.end].lower() == (caption.anchor or "").lower() for piece in evidence)
    return Caption(text, caption.anchor if is_quoted else None, evidence, style, caption.warnings)


def _followed(evidence: Sequence[Evidence], before: str, after: str) -> tuple[Evidence, ...]:
    """The evidence for the words that are still there, at their new places."""
    old_letters, new_letters = ([letter.lower() for letter in text] for text in (before, after))
    blocks = SequenceMatcher(None, old_letters, new_letters, autojunk=False).get_matching_blocks()
    return tuple(
        replace(piece, start=piece.start - old + new, end=piece.end - old + new)
        for piece in evidence
        for old, new, length in blocks
        if old <= piece.start and piece.end <= old + length
    )
