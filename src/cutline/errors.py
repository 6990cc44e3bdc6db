"""Errors that users see. Each message is one line that names the cause and, where there is one, the cure."""

import re
import sys
from importlib.util import find_spec

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""What would move a terminal's cursor, colour it or turn its text round."""


class CutlineError(Exception):
    """A wrong call or set-up: nothing can be done until the user mends it."""


class PhotoError(CutlineError):
    """One photo cannot be captioned, and the others can go on. The message leaves out the photo's name."""


class PictureChangedError(PhotoError):
    """Another picture has taken the place of the one that a record describes."""

    def __init__(self, message: str = "the picture has changed since it was captioned") -> None:
        super().__init__(message)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Stop with the command that installs `extra` unless all of `modules` can be imported."""
    if any(find_spec(module) is None for module in modules):
        raise CutlineError(f'{purpose} needs the "{extra}" extra. In Cutline\'s folder, run: pip install ".[{extra}]"')


def describe(error: BaseException) -> str:
    """Any exception as one line, without the path that an OSError repeats."""
    message = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return printable(" ".join(message.split())) or type(error).__name__


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that no file's name, tag or reply can drive the terminal."""
    return CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def note(line: str) -> None:
    """One line on standard error."""
    print(printable(line), file=sys.stderr)
