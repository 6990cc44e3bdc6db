"""The settings that the models share, and how a TOML file or a flag changes a preset."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cutline.errors import CutlineError
from cutline.files import NOTE_MEGABYTES, read_text

MOST_LISTED = 8

Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Weight = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Reduction = Literal["mean", "sum"]
Changes = dict[str, dict[str, Any]]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Data(Section):
    encoder: str = "google/siglip-base-patch16-224"
    """The SigLIP model that gives the regions of photos."""
    colours: bool = False
    """Add to each region and OCR token of a photo the shares of the colours in its box."""
    fraction: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the training images to use."""
    held_out: Annotated[int, Field(ge=2)] = 500
    """The most images that early stopping looks at."""
    min_count: Count = 5
    """How often a word must occur to be learnt. It is lowered until the vocabulary covers 95% of the words."""
    vocabulary: str = ""
    """A file with a word a line, in place of counting."""
    max_words: Count = 30
    """Longer training captions are cut off."""


class LayerSizes(Section):
    width: Count
    heads: Count
    feed_forward: Count
    dropout: Dropout = 0.1

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads do not divide a width of {self.width}")
        return self


class Training(Section):
    seed: Natural = 0
    steps: Count
    batch_size: Count
    """Images in a step, over all processes."""
    captions: Count = 5
    """The most captions of one image in a step."""
    optimiser: Literal["adam", "adamax"] = "adam"
    """Adamax remembers the first large gradients for a thousand steps, which stalls a short run."""
    learning_rate: Positive
    warmup: Share = 0.05
    """The share of the steps in which the rate rises. It then falls as a cosine."""
    weight_decay: Weight = 0.0
    max_gradient: Positive = 1.0
    check_every: Natural = 0
    """Steps between validations. 0 is once an epoch."""
    patience: Count = 5
    """Stop after this many validations without a better CIDEr."""
    save_every: Count = 100


class Decoding(Section):
    beam: Count = 5
    length_power: Weight = 0.0
    """Finished beams are ranked by log-probability / length ** this."""


class Stress(Section):
    """Damage to the inputs, for `cutline evaluate` (MACap, section 4.7)."""

    ocr_noise: Share = 0.0
    """The chance that a letter is swapped, added, dropped or changed in case, and that a space is lost."""
    box_jitter: Weight = 0.0
    """The deviation of each edge of a region's or token's box, as a share of that box."""
    blur: Weight = 0.0
    """The radius, as a share of the photo's longer side."""
    contrast: Weight = 1.0
    jpeg_quality: Annotated[int, Field(ge=1, le=100)] = 100

    def of_the_photo(self) -> dict[str, Any]:
        """The damage that is asked for and has to be done before features are extracted."""
        return self.model_dump(include={"blur", "contrast", "jpeg_quality"}, exclude_defaults=True)


class RunSettings(Section):
    data: Data = Data()
    training: Training
    decoding: Decoding = Decoding()
    stress: Stress = Stress()


AnySettings = TypeVar("AnySettings", bound=RunSettings)
Sections = TypeVar("Sections", bound=Section)


def read_changes(config: Path | None, assignments: Sequence[str]) -> Changes:
    """A TOML file's tables, and then each `section.key=value`."""
    try:
        tables = {} if config is None else tomllib.loads(read_text(config, NOTE_MEGABYTES))
    except tomllib.TOMLDecodeError as error:
        raise CutlineError(f"{config} is not valid TOML: {error}") from error
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise CutlineError(f"{config}: the setting {name} needs a section above it, such as [training]")
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        section, dot, key = name.strip().partition(".")
        if not (equals and dot):
            raise CutlineError(f"--set takes section.key=value, such as training.steps=500, not {assignment!r}")
        tables.setdefault(section, {})[key] = _value(value.strip())
    return tables


def changed(settings: Sections, changes: Mapping[str, Mapping[str, Any]]) -> Sections:
    tables, known = settings.model_dump(), flattened(settings)
    for section, table in changes.items():
        for name in [f"{section}.{key}" for key in table] or ([] if section in tables else [section]):
            if name not in known:
                raise CutlineError(f"unknown setting {name}{_hint(name, known)}")
        tables[section].update(table)
    return validated(type(settings), tables)


def validated(kind: type[Sections], tables: Changes) -> Sections:
    try:
        return kind.model_validate(tables)
    except ValidationError as error:
        first = error.errors()[0]
        given = "" if isinstance(first["input"], dict) else f", not {first['input']!r}"
        cause = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise CutlineError(f"the setting {'.'.join(map(str, first['loc']))}: {cause}{given}") from error


def flattened(settings: Section) -> dict[str, Any]:
    return {f"{name}.{key}": value for name, table in settings.model_dump().items() for key, value in table.items()}


def _hint(name: str, known: Collection[str]) -> str:
    if len(known) <= MOST_LISTED:
        return f" (there are: {', '.join(known)})"
    same_key = [other for other in known if other.partition(".")[2] == name.partition(".")[2]]
    return "".join(f"; did you mean {near}?" for near in (same_key or get_close_matches(name, known))[:1])


def _value(text: str) -> Any:
    """A TOML value, or else the text itself, which spares quotes inside the shell's quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
