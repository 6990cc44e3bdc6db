"""A document's file, the reader for each format, and a record for each use of a picture in it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

from cutline.documents.addresses import host, is_local
from cutline.documents.archive import MARKUP_MEGABYTES, resolved
from cutline.documents.document import Document, DocumentError, PictureUse, Read
from cutline.documents.findings import finding
from cutline.documents.folder import Folder, folder_with
from cutline.documents.formats import asciidoc, components, epub, html, markdown, notebook, pdf, powerpoint, rst, word
from cutline.errors import describe
from cutline.files import MEGABYTE
from cutline.photos.fingerprint import digest
from cutline.record import Record, Spot
from cutline.store.locate import location_of

TEMPLATES = (".jinja", ".jinja2", ".j2", ".njk", ".liquid", ".hbs", ".twig", ".erb", ".ejs", ".gohtml")
TEXTS: Mapping[str, Read] = {
    **dict.fromkeys((".html", ".htm", *TEMPLATES), html.read),
    ".xhtml": html.read_xhtml,
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), markdown.read),
    ".mdx": partial(markdown.read, dialect="mdx"),
    ".qmd": partial(markdown.read, dialect="quarto"),
    ".rmd": partial(markdown.read, dialect="pandoc"),
    **dict.fromkeys((".jsx", ".tsx", ".js"), components.read_jsx),
    ".vue": components.read_vue,
    ".svelte": components.read_svelte,
    ".astro": components.read_astro,
    ".rst": rst.read,
    **dict.fromkeys((".adoc", ".asciidoc"), asciidoc.read),
}
BUNDLES: Mapping[str, Read] = {
    **dict.fromkeys((".docx", ".docm", ".dotx"), word.read),
    **dict.fromkeys((".pptx", ".pptm", ".potx", ".ppsx"), powerpoint.read),
    ".ipynb": notebook.read,
    ".epub": epub.read,
    ".pdf": pdf.read,
}
FORMATS = {**TEXTS, **BUNDLES}
BUNDLE_MEGABYTES = 1000


@dataclass(frozen=True)
class DocumentFile:
    path: Path
    folder: Folder

    @cached_property
    def place(self) -> Path:
        return Path(os.path.realpath(self.path))

    def data(self) -> bytes:
        megabytes = MARKUP_MEGABYTES if self.path.suffix.lower() in TEXTS else BUNDLE_MEGABYTES
        try:
            if self.path.stat().st_size > megabytes * MEGABYTE:
                raise DocumentError(f"it is over the limit of {megabytes:,} MB")
            if not self.path.is_file():
                raise DocumentError("it is not a file")
            return self.path.read_bytes()
        except OSError as error:
            raise DocumentError(f"cannot read it: {describe(error)}") from error

    def read(self, data: bytes) -> Document:
        suffix = self.path.suffix.lower()
        read = _markdown_reader(self.place.parent) if suffix == ".md" else FORMATS[suffix]
        document = read(data, partial(self.folder.follow, self.path))
        uses = [use for use in document.uses if not use.is_computed]
        return Document(uses, document.edited, len(document.uses) - len(uses))

    def locations(self, results_folder: Path) -> tuple[str, str]:
        """A spot's `location` and `root`."""
        return location_of(self.place, results_folder), location_of(self.folder.root.resolve(), results_folder)

    def name_of(self, use: PictureUse) -> str:
        """A picture's path from the working folder, its name in the archive, or its URL."""
        if not use.address:
            return use.name or "(inline)"
        if use.part and is_local(use.address):
            return resolved(use.part, use.address)
        url = use.address if host(use.address) else use.address.partition(",")[0][:100]
        return self.folder.path(self.path, use.address) or url


def survey(file: DocumentFile, data: bytes, uses: Sequence[PictureUse], results_folder: Path) -> list[Record]:
    """A record for each of the `uses` that were read from `data`."""
    location, root = file.locations(results_folder)
    spot = partial(Spot, location=location, root=root, fetch=file.folder.fetch, document_digest=digest(data))
    return [
        Record(
            image=file.name_of(use),
            document=str(file.path),
            finding=finding(use),
            alt_before=use.alt,
            spot=spot(line=use.line, number=number),
        )
        for number, use in enumerate(uses)
    ]


@lru_cache(256)
def _markdown_reader(folder: Path) -> Read:
    """These two generators read .md files in a dialect of their own."""
    if folder_with(folder, "docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs"):
        return partial(markdown.read, dialect="docusaurus")
    return FORMATS[".qmd"] if folder_with(folder, "_quarto.yml") else markdown.read
