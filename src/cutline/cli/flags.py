"""The flags that several commands share."""

import inspect
from collections.abc import Callable, Collection
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cutline.errors import CutlineError
from cutline.options import App, LocalEngine, ModelConfig
from cutline.photos.sidecars import Naming

if TYPE_CHECKING:
    from cutline.library.output_config import OutputConfig

Command = Callable[..., None]

Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page that shows the evidence.")]
Results = Annotated[
    Path | None, Option("-o", "--output", metavar="RUN.jsonl", help="Store the run, to resume and review it.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that Cutline did not write.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="A Ray cluster: HOST:PORT or auto.")]

# For training and evaluating.
Data = Annotated[Path, Option("--data", metavar="PATH", help="A data set's folder, or its file of captions.")]
Images = Annotated[Path | None, Option(metavar="FOLDER", help="Where the photos are, if not beside the captions.")]
Features = Annotated[
    Path | None, Option(metavar="PATH", help="Bottom-up .tsv, or MMF's .lmdb or .npy, in place of the photos.")
]
TextFeatures = Annotated[Path | None, Option(metavar="PATH", help="MMF's features of the OCR tokens, for MACap.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of settings.")]
Set = Annotated[list[str] | None, Option("--set", metavar="SECTION.KEY=VALUE", help="One setting. May be repeated.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Leave out the images that lack a photo or a caption.")]


class WriteChoice(StrEnum):
    """Typer 0.29 takes no list of literals."""

    TXT = "txt"
    XMP = "xmp"
    EMBED = "embed"


def group(name: str, build: Callable[..., object], *, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """The command takes `build`'s parameters as flags, and gets what `build` makes of them as its parameter `name`."""
    flags = [flag for flag in inspect.signature(build).parameters.values() if flag.name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            value = build(**{flag.name: given.pop(flag.name) for flag in flags})
            command(**given, **{name: value})

        own = inspect.signature(command).parameters.values()
        parameters = [it.replace(kind=it.KEYWORD_ONLY) for one in own for it in (flags if one.name == name else [one])]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {it.name: it.annotation for it in parameters}
        return run

    return decorate


def model_config(
    model: Annotated[str | None, Option(metavar="NAME|PATH", help="The model that writes. Try: best.")] = None,
    server: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible chat server.")] = None,
    engine: Annotated[LocalEngine | None, Option(help="What runs a local model.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="For a local model: cpu, cuda or mps.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="How long to wait for a server.")] = None,
) -> ModelConfig:
    return ModelConfig(name=model, server=server, engine=engine, device=device, timeout=timeout)


def output_config(
    files: Annotated[
        list[Path] | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Store the run: NAME.jsonl (records), NAME.csv, NAME.json (COCO) or metadata.jsonl (Hugging Face). "
            "May be repeated.",
        ),
    ] = None,
    report: Report = None,
    write: Annotated[
        list[WriteChoice] | None,
        Option(help="Write a text sidecar, an XMP sidecar, or into the photo. May be repeated."),
    ] = None,
    app: Annotated[
        App | None,
        Option("--for", case_sensitive=False, help="Write metadata where this photo manager reads it."),
    ] = None,
    sidecar_names: Annotated[Naming | None, Option(help="short: photo.xmp; long: photo.jpg.xmp.")] = None,
    txt_extension: Annotated[str, Option(metavar="EXT", help="The text sidecars' extension.")] = ".txt",
    trigger: Annotated[str, Option(metavar="WORD", help="Open each training caption with this word.")] = "",
    prefix: Annotated[str, Option(metavar="TEXT", help="Put this before each training caption.")] = "",
    suffix: Annotated[str, Option(metavar="TEXT", help="Put this after each training caption.")] = "",
    keep_unverified: Annotated[
        bool, Option("--keep-unverified", help="Keep unverified claims in outputs that cannot mark them.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace captions that are already there.")] = False,
    dry_run: DryRun = False,
) -> "OutputConfig":
    """Refuses a flag that would have no effect on the outputs that were asked for."""
    from cutline.library.output_config import OutputConfig
    from cutline.outputs import imagefolder
    from cutline.outputs.plain import Wording

    to = OutputConfig(
        files=tuple(files or ()),
        report=report,
        write=tuple(dict.fromkeys(choice.value for choice in write or ())),
        app=app,
        sidecar_names=sidecar_names,
        txt_extension="." + txt_extension.removeprefix("."),
        overwrite=overwrite,
        dry_run=dry_run,
        wording=Wording(keep_unverified=keep_unverified, trigger=trigger, prefix=prefix, suffix=suffix),
    )
    trains = "txt" in to.kinds or any(path.name.lower() == imagefolder.NAME for path in to.files)
    for flag, text in (("--trigger", trigger), ("--prefix", prefix), ("--suffix", suffix)):
        if text and not trains:
            raise CutlineError(f"{flag} shapes training captions, so it needs --write txt or -o metadata.jsonl")
    if sidecar_names and not to.kinds:
        raise CutlineError("--sidecar-names needs --write or --for")
    if to.txt_extension != ".txt" and not ("txt" in to.kinds or to.files):
        raise CutlineError("--txt-extension needs --write txt")
    return to


def require_place_for_keywords(to: "OutputConfig") -> None:
    """Refuse a --keywords that would do nothing. In `cutline caption` it always shows them."""
    if to.keywords and not (to.wording.tags or to.files or to.report or to.writes_tags):
        raise CutlineError("--keywords adds to the metadata, so it needs --write xmp, --write embed or --for")
