"""Reading an article from a text, Markdown or HTML file, or from a URL."""

import itertools
import re
import time
import tomllib
import warnings
from pathlib import Path

from cutline import __version__
from cutline.errors import describe, require_extra
from cutline.files import decode_text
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


def read_article(source: str | Path, *, id: str = "") -> Article:
    """The article in a file, or at an http or https address."""
    name = f"the article {source}"
    data = _fetch(source) if isinstance(source, str) and URL.match(source) else _read(Path(source))
    try:
        text = decode_text(data, str(source))
    except UnicodeError as error:
        raise ArticleError(f"{name} is not text, Markdown or HTML in a known encoding") from error
    if str(source).lower().endswith(MARKDOWN_SUFFIXES):
        title, text = _from_markdown(*_front_matter(text, name))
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


def _fetch(url: str) -> bytes:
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
            return data
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ArticleError(f"cannot fetch the article {url}: {describe(error)}") from error


def _within_limit(data: bytes, source: str | Path) -> bytes:
    if len(data) > MAX_BYTES:
        raise ArticleError(f"the article {source} is over the limit of {MAX_BYTES // 10**6} MB")
    return data


def _front_matter(text: str, name: str) -> tuple[str, str | None]:
    """The text below the front matter, and the title that it gives."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    is_toml = text.startswith("+++")
    handler = YAMLHandler(re.compile(r"^\+{3}$", re.MULTILINE) if is_toml else None)
    if not handler.detect(text):
        return text, None
    try:
        front, below = handler.split(text)
        fields = tomllib.loads(front) if is_toml else handler.load(front, Loader=yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise ArticleError(f"{name} has front matter that cannot be read: {describe(error)}") from error
    title = fields.get("title") if isinstance(fields, dict) else None
    return below, title if isinstance(title, str) else None


def _from_markdown(text: str, title: str | None = None) -> tuple[str | None, str]:
    """The title and the prose. Code, pictures, link targets and subheadings are left out."""
    from markdown_it import MarkdownIt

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
