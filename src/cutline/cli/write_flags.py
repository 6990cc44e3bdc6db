"""The flags that say where captions go, which `caption`, `apply` and `review` share."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cutline.errors import CutlineError

if TYPE_CHECKING:
    from cutline.library.destinations import Destinations


class Kind(StrEnum):
    TXT = "txt"
    XMP = "xmp"
    EMBED = "embed"


class App(StrEnum):
    LIGHTROOM = "lightroom"
    DIGIKAM = "digikam"
    DARKTABLE = "darktable"
    IMMICH = "immich"
    PHOTOPRISM = "photoprism"


class Naming(StrEnum):
    SHORT = "short"
    LONG = "long"


Outputs = Annotated[
    list[Path] | None,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Store the run: NAME.jsonl (records), NAME.csv, NAME.json (COCO) or metadata.jsonl (Hugging Face). "
        "May be repeated.",
    ),
]
Write = Annotated[
    list[Kind] | None,
    Option("--write", help="Write a text sidecar, an XMP sidecar, or into the photo. May be repeated."),
]
For = Annotated[
    App | None, Option("--for", case_sensitive=False, help="Write metadata where this photo manager reads it.")
]
SidecarNames = Annotated[Naming | None, Option("--sidecar-names", help="short: photo.xmp; long: photo.jpg.xmp.")]
TxtExtension = Annotated[str, Option("--txt-extension", metavar="EXT", help="The text sidecars' extension.")]
Trigger = Annotated[str, Option("--trigger", metavar="WORD", help="Open each training caption with this word.")]
Prefix = Annotated[str, Option("--prefix", metavar="TEXT", help="Put this before each training caption.")]
Suffix = Annotated[str, Option("--suffix", metavar="TEXT", help="Put this after each training caption.")]
KeepUnverified = Annotated[
    bool, Option("--keep-unverified", help="Keep unverified claims in outputs that cannot mark them.")
]
Report = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Also write a page that shows the evidence.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace captions that are already there.")]
Replace = Annotated[bool, Option("--overwrite", help="Replace a file that Cutline did not write.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")]


def destinations(flags: Mapping[str, Any]) -> "Destinations":
    """From a command's parsed flags, `context.params`. A flag that the command lacks keeps its default."""
    from cutline.library.destinations import Destinations
    from cutline.outputs.plain import Wording

    tags = flags.get("style") == "tags"
    return Destinations(
        write=tuple(dict.fromkeys(map(_plain, flags.get("write") or ()))),
        app=_plain(flags.get("app")),
        sidecar_names=_plain(flags.get("sidecar_names")),
        txt_extension="." + flags.get("txt_extension", "txt").removeprefix("."),
        keywords=flags.get("keywords", False) or tags,
        overwrite=flags.get("overwrite", False),
        dry_run=flags.get("dry_run", False),
        wording=Wording(
            keep_unverified=flags.get("keep_unverified", False),
            tags=tags,
            trigger=flags.get("trigger", ""),
            prefix=flags.get("prefix", ""),
            suffix=flags.get("suffix", ""),
        ),
    )


def refuse_idle(flags: Mapping[str, Any]) -> None:
    """Stop at a flag that none of the outputs asked for would heed."""
    from cutline.outputs import imagefolder

    to, outputs = destinations(flags), [Path(path) for path in flags.get("outputs") or ()]
    trains = "txt" in to.kinds or any(path.name.lower() == imagefolder.NAME for path in outputs)
    needs = dict.fromkeys(
        ("trigger", "prefix", "suffix"),
        (trains, "shapes training captions, so it needs --write txt or -o metadata.jsonl"),
    )
    needs["sidecar_names"] = bool(to.kinds), "needs --write or --for"
    needs["template"] = not to.wording.tags, "goes round a caption, and --style tags writes none"
    needs["recaption"] = bool(outputs), "resumes a run, so it needs that run's -o"
    if to.txt_extension != ".txt":
        needs["txt_extension"] = "txt" in to.kinds or bool(outputs), "needs --write txt"
    if "paths" not in flags:  # when captioning, it also finds the keywords
        heeded = to.wording.tags or outputs or flags.get("report") or set(to.kinds) - {"txt"}
        needs["keywords"] = bool(heeded), "adds to the metadata, so it needs --write xmp, --write embed or --for"
    for name, (is_heeded, reason) in needs.items():
        if flags.get(name) and not is_heeded:
            raise CutlineError(f"--{name.replace('_', '-')} {reason}")


def _plain(choice: Any) -> Any:
    return getattr(choice, "value", choice)
