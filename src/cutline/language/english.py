"""Whether a text is in English."""

from functools import cache
from typing import Any

SAMPLE_CHARACTERS = 5000
LEAST_PROBABILITY = 0.001
"""A headline alone may score as little as 0.02, and rank another language first. A foreign sentence scores far less."""


def is_english(text: str) -> bool:
    return bool(dict(_identifier().rank(text[:SAMPLE_CHARACTERS]))["en"] >= LEAST_PROBABILITY)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
