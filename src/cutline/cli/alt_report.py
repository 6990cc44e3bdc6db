"""The findings of `cutline alt --check`, as lines of text, as GitHub's annotations, or as SARIF."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cutline import __version__
from cutline.documents.document import PictureUse
from cutline.documents.document_file import TEXTS, DocumentFile
from cutline.documents.findings import FAULTS, finding
from cutline.errors import printable

RULES = {
    "missing": "The picture has no alt text.",
    "placeholder": "The picture's alt text is a program's placeholder.",
    "doubtful": "The picture's alt text says nothing, or looks automatic.",
    "failed": "The document cannot be read.",
    "unread": "The file may hold pictures, and was not read.",
}
TEMPLATE_PAGES = 3
"""A picture that has the same place on this many pages is taken to come from their template."""


@dataclass(frozen=True)
class AltProblem:
    rule: str
    subject: str
    """The picture, or the reason."""
    path: Path
    line: int = 1
    copies: Sequence["AltProblem"] = ()

    @property
    def message(self) -> str:
        return f"{self.subject} (and on {len(self.copies):,} more pages)" if self.copies else self.subject

    @property
    def level(self) -> str:
        return "warning" if self.rule == "unread" else "error"

    @property
    def annotated(self) -> tuple[str, int, str]:
        """The file, line and message for a code host, where a slide or page number goes in the message."""
        is_text = self.path.suffix.lower() in (*TEXTS, ".ipynb")
        where = "" if is_text or self.rule not in FAULTS else f" at {self.line}"
        message = f"{RULES[self.rule][:-1]}{where}: {self.message}"
        return Path(os.path.relpath(self.path)).as_posix(), self.line if is_text else 1, message


class Findings:
    def __init__(self) -> None:
        self.sound: Counter[str] = Counter()
        self._groups: dict[object, list[AltProblem]] = {}

    def add(self, file: DocumentFile, uses: Sequence[PictureUse]) -> None:
        repeats: Counter[object] = Counter()
        for use in uses:
            if (found := finding(use)) not in FAULTS:
                self.sound[found] += 1
                continue
            problem = AltProblem(found, file.name_of(use), file.path, use.line)
            key = (problem.subject, use.alt, file.path if use.layout is None else use.layout)
            repeats[key] += 1
            self._groups.setdefault((key, repeats[key]), []).append(problem)

    def problems(self, order: Mapping[Path, int]) -> list[AltProblem]:
        found: list[AltProblem] = []
        for group in self._groups.values():
            found += [replace(group[0], copies=group[1:])] if len(group) >= TEMPLATE_PAGES else group
        return sorted(found, key=lambda problem: order[problem.path])


def as_text(problems: Sequence[AltProblem]) -> Iterator[str]:
    """Leaves out the documents that were not read, since standard error has already named them."""
    return (printable(f"{it.path}:{it.line}: {it.rule}: {it.message}") for it in problems if it.rule in FAULTS)


def as_github(problems: Sequence[AltProblem]) -> Iterator[str]:
    for problem in problems:
        path, line, message = problem.annotated
        path, message = (printable(text).replace("%", "%25") for text in (path, message))
        file = path.replace(":", "%3A").replace(",", "%2C")
        yield f"::{problem.level} file={file},line={line},title=Alt text ({problem.rule})::{message}"


def as_sarif(problems: Sequence[AltProblem]) -> Iterator[str]:
    def location(problem: AltProblem) -> dict[str, Any]:
        path, line, _ = problem.annotated
        return {
            "physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(path))}, "region": {"startLine": line}}
        }

    results = [
        {
            "ruleId": it.rule,
            "level": it.level,
            "message": {"text": it.annotated[2]},
            "locations": [location(it)],
            "relatedLocations": [{"id": number, **location(copy)} for number, copy in enumerate(it.copies[:100])],
        }
        for it in problems
    ]
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in RULES.items()]
    run = {"tool": {"driver": {"name": "cutline", "version": __version__, "rules": rules}}, "results": results}
    yield json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


REPORTS = {"text": as_text, "github": as_github, "sarif": as_sarif}
