"""`cutline review`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutline.cli import flags
from cutline.cli.serve import WEB_MODULES, Browse, Host, Port
from cutline.errors import CutlineError, require_extra

if TYPE_CHECKING:
    from cutline.library.output_config import OutputConfig


@flags.group("outputs", flags.output_config, without=("files", "report", "keep_unverified", "dry_run"))
def review(
    *,
    results: Annotated[Path, typer.Argument(metavar="RESULTS.jsonl", help="A run that -o or --json stored.")],
    outputs: "OutputConfig",
    keywords: Annotated[bool, typer.Option("--keywords", help="Write the keywords too.")] = False,
    host: Host = "127.0.0.1",
    port: Port = 0,
    browse: Browse = True,
) -> None:
    """Look a finished run over in the browser, the doubtful captions first.

    \b
      cutline caption photos/ -o run.jsonl
      cutline review run.jsonl --write xmp

    Each decision is saved in RESULTS at once. A button writes the accepted captions, to the place that you
    choose on the page, or with --write or --for.
    """
    require_extra("web", "cutline review", *WEB_MODULES)
    from cutline.outputs.results import locked
    from cutline.outputs.spreadsheet import TABLE_SUFFIXES
    from cutline.web.listen import open_port, serve_forever, token_for
    from cutline.web.review import review_app
    from cutline.web.reviewed_run import ReviewedRun

    if not results.is_file():
        raise CutlineError(f"cannot read {results}: there is no such file")
    if results.suffix.lower() in TABLE_SUFFIXES:
        raise CutlineError(f"{results} is a table, which has no evidence to review; caption with -o run.jsonl as well")
    outputs = outputs.with_keywords(keywords)
    flags.require_place_for_keywords(outputs)
    token = token_for(host)
    with locked(results), open_port(host, port) as listener:
        serve_forever(review_app(ReviewedRun(results), outputs, token=token), listener, browse=browse)
