"""The `cutline` command: its subcommands, and the one place where errors become exit statuses."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from cutline import __version__
from cutline.cli import flags, index
from cutline.cli.alt import alt
from cutline.cli.apply import apply
from cutline.cli.caption import caption
from cutline.cli.check import check
from cutline.cli.evaluate import evaluate
from cutline.cli.review import review
from cutline.cli.score import score
from cutline.cli.serve import serve
from cutline.cli.train import train
from cutline.cli.undo import undo
from cutline.errors import CutlineError, describe, note

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def show_version(asked: bool) -> None:
    if asked:
        print(f"cutline {__version__}")
        raise typer.Exit


@app.callback()
def cutline(
    version: Annotated[bool, typer.Option("--version", callback=show_version, help="Show the version.")] = False,
) -> None:
    """Image captions that a person can check.

    \b
      cutline caption photo.jpg
    """


COMMANDS: tuple[flags.Command, ...] = (caption, alt, check, apply, undo, review, serve, score, train, evaluate)
for command in COMMANDS:
    app.command()(command)
app.add_typer(index.app, name="index")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def main() -> None:
    logging.lastResort = _Notes(logging.WARNING)
    atexit.register(gc.freeze)  # saves half a second of freeing word lists and models at exit
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="cutline")
    except SystemExit as stop:
        if isinstance(stop.code, int) and stop.code:
            _fail(stop.code)
        raise
    except Exception as error:
        if os.environ.get("CUTLINE_DEBUG"):
            raise
        message = describe(error)
        if isinstance(error, MemoryError):
            message = "there is not enough memory for this input"
        elif not isinstance(error, CutlineError):
            message = f"unexpected {type(error).__name__}: {message} (set CUTLINE_DEBUG=1 for the traceback)"
        note(f"cutline: {message}")
        _fail(2)


def _fail(status: int) -> NoReturn:
    from cutline.library.local import is_busy

    if is_busy():  # an orderly exit would wait for those photos
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(status)
    sys.exit(status)
