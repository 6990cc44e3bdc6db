"""Names that a small model makes up. It writes them readily, but its own scores show that it is far from sure."""

import math
import re
from collections.abc import Sequence

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import SteerableView, View
from cutline.language.claims import names, quoted_spans
from cutline.record import Span
from cutline.writing.readings import mentions

SURE_OF_SIGN = math.log(1 / 7)
SURE_OF_PLACE = math.log(1 / 2)
"""A sign could say anything, but the model picks among few cities, so even a blind guess gets a fair chance."""
_CLOSING_PLACE = re.compile(r",? in (?P<place>[A-Z][\w'’-]+(?:,? [A-Z][\w'’-]+)*)(?=\.$)")


def is_sure_of_a_name(view: View, prompt: str, text: str) -> bool:
    """Asked to read a photo that has nothing to read, the model makes up a sign."""
    return _is_sure_of_any(view, prompt, text, names(text), SURE_OF_SIGN)


def without_guessed_place(view: View, prompt: str, text: str, lines: Sequence[ReadLine]) -> str:
    """A street tempts the model to end with "in Dallas". The place stays if a sign has it, or if the model is sure."""
    ending = _CLOSING_PLACE.search(text)
    if not ending or mentions(ending["place"], lines) or any(end > ending.start() for _, end in quoted_spans(text)):
        return text
    is_sure = _is_sure_of_any(view, prompt, text, [ending.span("place")], SURE_OF_PLACE)
    return text if is_sure else f"{text[: ending.start()]}."


def _is_sure_of_any(view: View, prompt: str, text: str, spans: Sequence[Span], least: float) -> bool:
    if not spans or not isinstance(view, SteerableView):
        return bool(spans)
    scores = view.score(prompt, [text[:edge].rstrip() for span in spans for edge in span])
    return any(after - before >= least for before, after in zip(scores[::2], scores[1::2], strict=True))
