"""Whether a server's model sees pictures. One that does not would make up a caption from the prompt."""

import re
from collections.abc import Callable

from PIL import Image

from cutline.engines.chat_habits import misses_picture

QUESTION = "What is the colour of this picture? Answer in one word."
COLOURS = ("green", "yellow")
"""Unusual choices, so that a model that cannot see is unlikely to guess right."""
COLOUR_NAMES = frozenset("black white gray grey red orange yellow green blue purple pink brown".split())
NO_VISION = re.compile(
    r"image input is not supported"  # llama.cpp without a projector, and Ollama
    r"|not a multimodal model"  # vLLM
    r"|image_url is only supported by"  # OpenAI
    r"|no endpoints found that support image"  # OpenRouter
    r"|(?:does not|doesn't) support (?:image|vision|multimodal)|missing data required for image input",
    re.IGNORECASE,
)
BLIND = "the server's model cannot see pictures: {}. Choose a vision model; llama.cpp also needs its --mmproj"


def card(colour: str) -> Image.Image:
    return Image.new("RGB", (224, 224), colour)


def sign_of_blindness(ask: Callable[[Image.Image], str]) -> str | None:
    """What shows that the model does not see, given a way to put QUESTION. It must fail on every card."""
    for colour in COLOURS:
        answer = ask(card(colour))
        words = re.findall(r"\w+", answer.lower())
        is_wrong = colour not in words and len(words) <= 6 and COLOUR_NAMES.intersection(words[-1:])
        if not (is_wrong or misses_picture(answer)):
            return None
    return f'asked the colour of a {colour} card, it said "{" ".join(answer.split())[:120]}"'
