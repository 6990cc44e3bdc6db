"""What the writer learns from: each picture's tokens, and its captions with their cues, made as noisy as real ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from string import ascii_lowercase

import numpy as np
from PIL.Image import Image

from cutline.engines.onnx.chat import Chat
from cutline.engines.onnx.engine import end_graphs, vision_tower
from cutline.files import replacing
from cutline.language.words import count_words, fold
from cutline.pipeline.prompts import Cues
from cutline.record import Span
from cutline.runtime.cache import cache_root
from cutline.runtime.checkpoint import Checkpoint, Floats
from cutline.runtime.precision import best_precision
from cutline.runtime.session import gpu_providers

# How often each thing happens to a caption's cues.
NO_CONCEPTS = 0.1
UNREAD, MISREAD, STRAY_TEXT = 0.07, 0.2, 0.1
STRAY_TAGS = 0.1
TIGHT_LIMIT = 0.15
MAX_STRAY_TAGS = 3


@dataclass(frozen=True)
class CaptionSample:
    cues: Cues
    text: str
    given: str = ""
    """The opening of `text`, where the writer will be given it and so need not learn to choose it."""
    imitated: bool = True
    unchanged: bool | None = None
    """Whether a reader would publish it, if one has labelled it."""
    false: tuple[Span, ...] = ()


@dataclass(frozen=True)
class PictureSample:
    tokens: Floats
    """The vision tower's output, in 16 bits."""
    captions: tuple[CaptionSample, ...]


class CueAugmenter:
    """Drops, misspells and adds cues, so that the writer learns which to leave out."""

    def __init__(self, pictures: Sequence[PictureSample]) -> None:
        cues = [caption.cues for picture in pictures for caption in picture.captions]
        self._texts = sorted({text for it in cues if it.kind == "photo" for text in it.text})
        self._tags = sorted({tag for it in cues for tag in (*it.subjects, *it.concepts)})

    def __call__(self, captions: Sequence[CaptionSample], random: Random) -> Cues:
        """For captions that share their cues."""
        cues, imitated = captions[0].cues, [caption.text for caption in captions if caption.imitated]
        text, subjects = list(cues.text), list(cues.subjects)
        if text and cues.kind == "photo" and not captions[0].given and random.random() < UNREAD:
            del text[0]
        if text and random.random() < MISREAD:
            at = random.randrange(min(len(text), 2))
            text[at] = _misread(text[at], random)
        if self._texts and random.random() < STRAY_TEXT:
            stray = random.choice(self._texts)
            text += [stray] * (fold(stray) not in fold(" ".join(imitated)))
        if self._tags and (subjects or random.random() < STRAY_TAGS):
            pool = [*cues.concepts, *random.choices(self._tags, k=MAX_STRAY_TAGS)]
            subjects += random.sample(pool, random.randint(not subjects, MAX_STRAY_TAGS))
            random.shuffle(subjects)
        is_tight = not cues.about_a_sign and random.random() < TIGHT_LIMIT
        return replace(
            cues,
            concepts=() if random.random() < NO_CONCEPTS else cues.concepts,
            likely_subjects=() if random.random() < NO_CONCEPTS else cues.likely_subjects,
            subjects=tuple(subjects),
            text=tuple(text),
            words=max(map(count_words, imitated)) + random.randrange(3) if is_tight else cues.words,
        )


def _misread(text: str, random: Random) -> str:
    """With a letter changed or dropped, or a space lost."""
    places = [place for place, letter in enumerate(text) if letter.isalpha() or letter == " "]
    if len(places) < 4:
        return text
    place = random.choice(places)
    wrong = random.choice(["", random.choice(ascii_lowercase)]) if text[place].islower() else ""
    return text[:place] + wrong + text[place + 1 :]


class CachedVision:
    """The vision tower stays frozen, so its output for a picture is computed once and kept."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tower = vision_tower(checkpoint, best_precision(), None, gpu=bool(gpu_providers()))
        self.chat = Chat(end_graphs(checkpoint, best_precision()) / "tokenizer.json")
        self._cache = cache_root() / "features" / self._tower.name
        self._cache.mkdir(parents=True, exist_ok=True)

    def see(self, picture: Image) -> Floats:
        pixels = self._tower.pixels(picture)
        path = self._cache / f"{hashlib.sha256(pixels.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            with replacing(path) as partial, partial.open("wb") as stream:
                np.save(stream, self._tower.see(picture).astype(np.float16))
        tokens: Floats = np.load(path)
        return tokens
