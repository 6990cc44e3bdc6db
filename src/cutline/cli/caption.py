"""`cutline caption`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cutline.files import read_text
from cutline.options import Options
from cutline.record import Style


def caption(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos, folders or wildcards.")],
    n: Annotated[int, typer.Option("-n", metavar="K", help="Up to K captions, each about other text.")] = 1,
    style: Annotated[Style, typer.Option(help="One sentence, alt text or a paragraph.")] = "caption",
    words: Annotated[int | None, typer.Option(metavar="N", help="At most N words.")] = None,
    focus: Annotated[str | None, typer.Option(metavar="TEXT", help="Write about this text in the picture.")] = None,
    context: Annotated[str | None, typer.Option(metavar="TEXT", help='What you know: "Maria, Lisbon, 2019".')] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT|@FILE", help="An instruction for the model.")] = None,
    omit: Annotated[list[str] | None, typer.Option(metavar="WORDS", help="Words never to write, with commas.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME|FOLDER", help="The model that writes.")] = None,
    server: Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible chat server.")] = None,
    engine: Annotated[Literal["onnx", "transformers"] | None, typer.Option(help="What runs a local model.")] = None,
    device: Annotated[str | None, typer.Option(metavar="NAME", help="For transformers: cpu, cuda or mps.")] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="How long to wait for a server.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one record a line, with the evidence.")] = False,
) -> None:
    """Caption photos.

    \b
      cutline caption photo.jpg
      cutline caption shopfronts/ -n 3 --json
      cutline caption maria.jpg --style alt --context "Maria, Lisbon, 2019"
    """
    from cutline.captioner import Captioner
    from cutline.outputs.terminal import show
    from cutline.photos.find import find_photos

    options = Options(
        n=n,
        style=style,
        words=words,
        focus=focus,
        context=context,
        prompt=read_text(Path(prompt[1:])).strip() if prompt and prompt.startswith("@") else prompt,
        omit=tuple(omit or ()),
    )
    captioner = Captioner(model, server, engine=engine, device=device, timeout=timeout)
    photos = list(find_photos(paths))
    failed = False
    for photo in photos:
        record = captioner.run(photo, options)
        if as_json:
            print(record.to_json(), flush=True)
        if record.error or not as_json:
            show(record, with_name=photos != paths[:1])
        failed |= record.error is not None
    raise typer.Exit(int(failed))
