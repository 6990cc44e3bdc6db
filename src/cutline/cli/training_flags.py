"""The flags that `cutline train` and `cutline evaluate` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Data = Annotated[Path, Option("--data", metavar="PATH", help="A data set's folder, or its file of captions.")]
Images = Annotated[Path | None, Option(metavar="FOLDER", help="Where the photos are, if not beside the captions.")]
Features = Annotated[
    Path | None, Option(metavar="PATH", help="Bottom-up .tsv, or MMF's .lmdb or .npy, in place of the photos.")
]
TextFeatures = Annotated[Path | None, Option(metavar="PATH", help="MMF's features of the OCR tokens, for MACap.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of settings.")]
Set = Annotated[list[str] | None, Option("--set", metavar="SECTION.KEY=VALUE", help="One setting. May be repeated.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Leave out the images that lack a photo or a caption.")]
