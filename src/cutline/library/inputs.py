"""What to caption: photos, folders, wildcards, and tables that give each photo its own context and article."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import ARTICLE_MEGABYTES, read_bytes
from cutline.options import WEIGHTS, ModelConfig, Options, is_run
from cutline.outputs.spreadsheet import IMAGE_HEADINGS, TABLE_SUFFIXES
from cutline.photos.find import OnSkip, find_photos
from cutline.photos.fingerprint import digest, stamp
from cutline.tables import read_table

OPTIONAL_COLUMNS = {"context": ("context",), "article": ("article", "article_url", "article_path", "article_file")}


@dataclass(frozen=True, slots=True)
class Item:
    image: str
    context: str = ""
    article: str = ""
    given: tuple[str, ...] = ()
    """The captions to check, in a run that writes none."""

    def options(self, shared: Options) -> Options:
        """Its context is added to the run's, and its article takes the place of the run's."""
        if self.context:
            shared = replace(shared, context=", ".join(filter(None, (shared.context, self.context))))
        return replace(shared, article=self.article) if self.article else shared

    def fingerprint(self, shared: str) -> str:
        """The run's settings and, after a "+", this photo's own."""
        if self.given:
            return f"{shared}+{digest(repr(self.given))}"
        own = self.context or self.article
        return f"{shared}+{digest(repr((self.context, _content(self.article))))}" if own else shared


def list_items(paths: Sequence[str], on_skip: OnSkip = lambda *_: None) -> Iterator[Item]:
    for is_table, group in groupby(paths, key=lambda path: path.lower().endswith(TABLE_SUFFIXES)):
        if is_table:
            yield from (item for path in group for item in _read_items(Path(path)))
        else:
            yield from map(Item, find_photos(group, on_skip))


def settings_fingerprint(model: ModelConfig | None, options: Options, weights: str | None = None) -> str:
    """A digest of all that was asked for. Defaults are left out, so that a new option strands no old run.

    `weights` is the stamp that a training run's weights had, if not today's.
    """
    defaults = asdict(Options())
    chosen = {name: value for name, value in asdict(options).items() if value != defaults[name]}
    if options.article:
        chosen["article"] = _content(options.article)
    named = {"model": model.name, "server": model.server, "engine": model.engine} if model else {"task": "check"}
    given = {name: value for name, value in named.items() if value is not None}
    if is_run(run := str(model and model.name)):  # training on, or again, gives other words under the same name
        given["weights"] = weights or stamp(Path(run) / WEIGHTS)
    return digest(json.dumps([given, chosen], sort_keys=True, default=str))


def _read_items(table: Path) -> Iterator[Item]:
    first: dict[str, tuple[int, Item]] = {}
    for row in read_table(table, {"image": IMAGE_HEADINGS}, OPTIONAL_COLUMNS):
        image, article = row.cells["image"], row.cells.get("article", "")
        if not image:
            raise CutlineError(f"{table}, line {row.line}: the image cell is empty")
        if article and not re.match("https?://", article, re.IGNORECASE):
            article = _resolved(article, table)
        item = Item(_resolved(image, table), row.cells.get("context", ""), article)
        line, earlier = first.setdefault(item.image, (row.line, item))
        if item != earlier:
            raise CutlineError(f"{table}, line {row.line}: line {line} gives {image} another context or article")
        yield item


def _resolved(image: str, listed_in: Path) -> str:
    """A relative path starts from the working folder or, if there is no such file, from the file that lists it."""
    if not os.path.lexists(image) and os.path.lexists(beside := listed_in.parent / image):
        return str(beside)
    return image


def _content(article: str) -> str:
    """What identifies an article: a file's bytes, or else its address."""
    try:
        return digest(read_bytes(Path(article), ARTICLE_MEGABYTES)) if os.path.isfile(article) else article  # noqa: PTH113
    except CutlineError:  # reading the article will say why
        return article
