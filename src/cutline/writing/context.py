"""Working what the user knows into a caption."""

from cutline.language.sentences import without_full_stop
from cutline.language.words import content_words


def with_context(text: str, context: str) -> str:
    if content_words(context) <= content_words(text):
        return text
    return f"{without_full_stop(text)} ({without_full_stop(context)})."
