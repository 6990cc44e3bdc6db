"""Errors that users see. Each message is one line that names the cause and, where there is one, the cure."""

from importlib.util import find_spec


class CutlineError(Exception):
    """A wrong call or set-up: nothing can be done until the user mends it."""


class PhotoError(CutlineError):
    """One photo cannot be captioned, and the others can go on. The message leaves out the photo's name."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Stop with the command that installs `extra` unless all of `modules` can be imported."""
    if any(find_spec(module) is None for module in modules):
        raise CutlineError(f'{purpose} needs the "{extra}" extra. In Cutline\'s folder, run: pip install ".[{extra}]"')


def describe(error: BaseException) -> str:
    """Any exception as one line, without the path that an OSError repeats."""
    message = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return " ".join(message.split()) or type(error).__name__
