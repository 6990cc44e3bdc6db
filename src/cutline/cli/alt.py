"""`cutline alt`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cutline.cli import flags
from cutline.errors import CutlineError
from cutline.files import text_or_file
from cutline.options import ModelConfig, Options


@flags.group("model", flags.model_config)
def alt(
    *,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="A site's folder, or pages, notebooks, DOCX, PPTX, EPUB or PDF."),
    ],
    check: Annotated[bool, typer.Option("--check", help="Only list what is missing, and exit 1 if any is.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Write the proposals into the documents.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace what people wrote, or marked as decoration.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one record for each use of a picture.")] = False,
    report: Annotated[
        Literal["text", "github", "sarif"], typer.Option("--format", help="How --check prints its findings.")
    ] = "text",
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out these files, as in .gitignore. Repeatable.")
    ] = None,
    output: flags.Results = None,
    root: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The site's top folder.", show_default="the folder given")
    ] = None,
    fetch: Annotated[bool, typer.Option("--fetch", help="Download the pictures that are on the web.")] = False,
    context: Annotated[str | None, typer.Option(metavar="TEXT", help="What you know of all the pictures.")] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT|@FILE", help="An instruction for the model.")] = None,
    model: ModelConfig,
) -> None:
    """Fix the alt text in a site, a book or a slide deck.

    \b
      cutline alt site/ --check          what is missing; needs no model
      cutline alt site/ -o alt.jsonl     proposals, for cutline review; changes nothing
      cutline alt talk.pptx --write      write at once; cutline undo takes it back
    """
    from cutline.cli.alt_run import AltRun
    from cutline.documents.discovery import find_documents
    from cutline.documents.proposing import Proposer
    from cutline.documents.resume import open_document_records

    if check and (write or overwrite):
        raise CutlineError("--check changes nothing, so it does not go with --write or --overwrite")
    if report != "text" and (as_json or write or overwrite):
        raise CutlineError(f"--format {report} reports a check, so it does not go with --json, --write or --overwrite")
    check = check or report != "text"
    if check and output and output.exists():
        raise CutlineError(f"--check would replace the proposals in {output}; name another file")
    options = Options(style="alt", context=context, prompt=text_or_file(prompt))
    proposer = Proposer(model, options, overwrite=overwrite)
    selection = find_documents(paths, root, fetch=fetch, exclude=exclude or ())
    with open_document_records(output, selection.documents) as stored:
        run = AltRun(selection, stored, as_json=as_json)
        if check:
            is_sound = run.check(report, keep_records=bool(output))
        else:
            is_sound = run.propose(proposer, output, overwrite=overwrite, write=write)
    if not is_sound:
        raise typer.Exit(1)
