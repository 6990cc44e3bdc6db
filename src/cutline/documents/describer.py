"""Alt text for one use of a picture. A picture is described again only if its text took words from another page."""

from dataclasses import dataclass, field, replace
from functools import cache

from cutline.documents.context import PageContext, PictureClassifier, background
from cutline.documents.document import Surroundings
from cutline.documents.purpose import text_for_purpose, with_link_target
from cutline.errors import PhotoError
from cutline.language.shorten import shorten
from cutline.options import LANGUAGE, ModelConfig, Options
from cutline.photos.decode import decode
from cutline.photos.fingerprint import digest
from cutline.pipeline.brief import DEFAULT_LIMITS, Brief
from cutline.pipeline.captioner import write_and_check
from cutline.pipeline.check import check
from cutline.pipeline.facts import Facts
from cutline.pipeline.gather import gather
from cutline.pipeline.loading import Models
from cutline.pipeline.writers.plain import write_plainly
from cutline.reading.flat import is_blank
from cutline.record import Record

OTHER_LANGUAGE = "the page is not in English, and this text is"


@dataclass
class _Analysis:
    facts: Facts
    words: str
    """The text of a picture that holds little else."""
    descriptions: dict[tuple[object, ...], Record] = field(default_factory=dict)
    """By language, and for one that took words from its page, by what that page told."""


class Describer:
    def __init__(self, config: ModelConfig, options: Options) -> None:
        self._models, self._options = Models(config), options
        self._classifier = PictureClassifier(self._models.siglip)
        self._context = PageContext(self._classifier)
        self._seen: dict[str, _Analysis] = {}

    def propose(self, data: bytes, address: str, surroundings: Surroundings) -> Record:
        """Raises PhotoError."""
        picture = cache(lambda: decode(data))
        self._models.require(self._options)
        if (seen := self._seen.get(key := digest(data))) is None:
            facts = gather(self._models, picture(), self._options, data)
            facts = replace(facts, kind="decoration") if is_blank(picture()) and not facts.lines else facts
            plain = write_plainly(picture(), facts, Brief(style="alt")) if facts.kind != "unclear" else None
            seen = self._seen[key] = _Analysis(facts, plain[0].text if plain else "")
        facts = seen.facts
        if caption := text_for_purpose(facts.kind, seen.words, address, surroundings, lambda: self._action(facts)):
            limit = DEFAULT_LIMITS["alt"]
            text = caption.text if limit.allows(caption.text) else shorten(caption.text, limit)
            # This text was copied from the picture or the page, so it is its own evidence.
            vouched = replace(facts, context=text, warnings=())
            return facts.record(address, [check(replace(caption, text=text, style="alt"), vouched)])
        is_large = not self._models.trained_run and self._models.pretrained().follows_instructions
        options = replace(self._options, also=("long",) if facts.kind == "chart" else ())
        if is_large and LANGUAGE.fullmatch(surroundings.language):
            options = replace(options, language=surroundings.language)
        language = options.foreign_language
        if not (record := seen.descriptions.get((language,))):
            informed = self._context.inform(facts, surroundings, address)
            informed = replace(informed, background=background(surroundings) if is_large else ())
            told = (language, informed.context, informed.background)
            record = seen.descriptions.get(told) or write_and_check(self._models, picture(), informed, options, address)
            # One portrait may stand in for several people, so a name holds only where its page gives it.
            cites_page = any(it.source == "context" for caption in record.captions for it in caption.evidence)
            seen.descriptions[told if cites_page else (language,)] = record
        alt, *others = record.captions
        if not alt.text or facts.kind == "unclear":
            raise PhotoError("nothing can be made out in the picture")
        alt = with_link_target(alt, surroundings.control)
        if not language and surroundings.language[:2].lower() not in ("", "en"):
            alt = replace(alt, warnings=(*alt.warnings, OTHER_LANGUAGE))
        return replace(record, captions=(alt, *others))

    def _action(self, facts: Facts) -> str | None:
        return None if facts.vector is None else self._classifier.action(facts.vector)
