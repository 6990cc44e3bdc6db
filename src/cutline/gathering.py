"""The first stage: from a picture, and what the user knows of it, to its `Facts`."""

from collections.abc import Sequence

from PIL.Image import Image

from cutline.loading import Models
from cutline.options import Options
from cutline.record import Concept
from cutline.signs.flat import is_blank, picture_warnings
from cutline.writing.facts import Facts
from cutline.writing.fitting import omitted_spans
from cutline.writing.readings import tidy_lines


def gather(models: Models, picture: Image, options: Options) -> Facts:
    (vector,) = models.siglip().embed_images([picture])
    lines = tidy_lines(models.reader().read(picture)) if not models.trained or models.trained().reads_text else ()

    def find(vocabulary: Sequence[str]) -> tuple[Concept, ...]:
        found = () if is_blank(picture) else models.concepts().find(vector, vocabulary)
        return tuple(concept for concept in found if not omitted_spans(concept.name, options.omit))

    concepts, own = find(()), find(options.vocabulary) if options.vocabulary else ()
    return Facts(
        vector=vector,
        lines=lines,
        concepts=concepts,
        keywords=own if options.vocabulary else concepts if options.keywords or options.guided else (),
        context=options.context or "",
        tagged="" if options.is_news else options.tagged or "",  # the news desk reads the tags itself
        subjects=(*options.tagged_keywords, *(concept.name for concept in own)),
        warnings=picture_warnings(picture, lines),
    )
