"""Reading an article from a text, Markdown or HTML file, or from a URL."""

import codecs
import itertools
import re
import time
import warnings
from pathlib import Path

from cutline import __version__
from cutline.errors import describe, require_extra
from cutline.files import BYTE_ORDER_MARKS, decode_text
from cutline.news.article import Article, ArticleError, clean_article

MAX_BYTES = 20_000_000
TIMEOUT_SECONDS = 30
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
ARTICLE_SUFFIXES = (".txt", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES)

URL = re.compile(r"https?://", re.IGNORECASE)
HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype html|html|head|body|article|div|h1|p)\b", re.I | re.S
)
DECLARED_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)=["']?([\w-]+)""", re.IGNORECASE)
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n(.*?)\n\1\n", re.DOTALL)


def read_article(source: str | Path, *, id: str = "") -> Article:
    """The article in a file, or at an http or https address."""
    name = f"the article {source}"
    data, charset = _fetch(source) if isinstance(source, str) and URL.match(source) else (_read(Path(source)), None)
    try:
        text = _decode(data, charset)
    except UnicodeError as error:
        raise ArticleError(f"{name} is not text, Markdown or HTML in a known encoding") from error
    if str(source).lower().endswith(MARKDOWN_SUFFIXES):
        title, text = _from_markdown(text)
    elif str(source).lower().endswith(HTML_SUFFIXES) or HTML.match(text):
        title, text = _from_html(text)
    else:
        return parse_article(text, id=id, name=name)
    return clean_article(text, title, id=id, name=name)


def parse_article(text: str, *, id: str = "", name: str = "the article") -> Article:
    """An article given as text: plain, or Markdown if it opens with a heading."""
    title = None
    if text.lstrip().startswith("# "):
        title, text = _from_markdown(text)
    return clean_article(text, title, id=id, name=name)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _within_limit(file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise ArticleError(f"cannot read the article {path}: {describe(error)}") from error


def _fetch(url: str) -> tuple[bytes, str | None]:
    """The page's bytes, and the encoding that the server declares."""
    import httpx

    headers = {"User-Agent": f"cutline/{__version__}", "Accept": "text/html, text/*;q=0.8"}
    deadline = time.monotonic() + 2 * TIMEOUT_SECONDS
    data = b""
    try:
        with httpx.stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True) as response:
            if not response.is_success:
                raise httpx.HTTPError(f"the server answered {response.status_code} {response.reason_phrase}")
            for chunk in response.iter_bytes():
                data = _within_limit(data + chunk, url)
                if time.monotonic() > deadline:
                    raise httpx.HTTPError("the server is too slow")
            return data, response.charset_encoding
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ArticleError(f"cannot fetch the article {url}: {describe(error)}") from error


def _within_limit(data: bytes, source: str | Path) -> bytes:
    if len(data) > MAX_BYTES:
        raise ArticleError(f"the article {source} is over the limit of {MAX_BYTES // 10**6} MB")
    return data


def _decode(data: bytes, charset: str | None) -> str:
    """Bytes that are valid UTF-8 or marked are read so, since saved pages often keep a declaration that is stale."""
    if data.startswith(b"%PDF"):
        raise UnicodeError("a PDF")
    if not data.startswith(tuple(mark for mark, _ in BYTE_ORDER_MARKS)):
        if len(data) > 3 and b"\0" in data[:2] and data[:2] != b"\0\0":  # UTF-16 without its mark
            return decode_text((codecs.BOM_UTF16_BE if data[0] == 0 else codecs.BOM_UTF16_LE) + data)
        declared = DECLARED_CHARSET.search(data[:4096])
        charset = charset or (declared[1].decode() if declared else None)
        # As in browsers, Latin-1 means Windows-1252, which is `decode_text`'s own last resort.
        if charset and not _is_utf8(data) and not re.fullmatch(r"(?i)iso-?8859-1|latin-?1|(us-)?ascii|utf-?8", charset):
            try:
                data = data.decode(charset, "replace").encode()
            except LookupError as error:
                raise UnicodeError(f"unknown encoding {charset}") from error
    return decode_text(data)


def _is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode() == data


def _from_markdown(text: str) -> tuple[str | None, str]:
    """The title and the prose. Code, pictures, link targets and subheadings are left out."""
    from markdown_it import MarkdownIt

    title = None
    if front := FRONT_MATTER.match(text):
        field = re.search(r"^title ?[:=] *(.+)$", front[2], re.MULTILINE)
        title, text = field[1].strip("\"' ") if field else None, text[front.end() :]
    paragraphs: list[str] = []
    tokens = MarkdownIt().enable("table").parse(text)
    for opening, token in itertools.pairwise(tokens):
        parts = (part for part in token.children or () if part.type not in ("image", "html_inline"))
        line = "".join(" " if part.type.endswith("break") else part.content for part in parts)
        if opening.type == "heading_open" and not title and not paragraphs:
            title = line
        elif opening.type == "paragraph_open":
            paragraphs.append(line)
    return title, "\n\n".join(paragraphs)


def _from_html(text: str) -> tuple[str | None, str]:
    """The title and the story. Figure captions are left out: nothing says that they are this photo's."""
    require_extra("news", "Reading an HTML article", "trafilatura")
    with warnings.catch_warnings(action="ignore"):  # it probes for SOCKS support, which warns if there is none
        import trafilatura

    unwanted = ["//figure", "//nav", "//aside", "//footer"]
    story = trafilatura.extract(text, include_comments=False, include_tables=False, prune_xpath=unwanted)
    if not story:
        return None, ""
    return trafilatura.extract_metadata(text).title, story.replace("\n", "\n\n")
