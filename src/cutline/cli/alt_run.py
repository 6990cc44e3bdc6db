"""What `cutline alt` does once its flags are read: go through the documents, and show what comes of each."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import get_args

import typer

from cutline.cli.alt_report import REPORTS, AltProblem, Findings
from cutline.documents.discovery import Selection
from cutline.documents.document import DocumentError, PictureUse, UnsupportedError
from cutline.documents.document_file import DocumentFile, survey
from cutline.documents.proposing import Proposer
from cutline.documents.resume import DocumentRecords
from cutline.documents.writing import document_writer, text_to_write
from cutline.errors import PhotoError, note, printable
from cutline.language.edits import doubted_words
from cutline.outputs.plain import is_reviewed
from cutline.record import Finding, Record
from cutline.store.targets import Outcome

FINDINGS = get_args(Finding)
HELD_BACK = "too little of the proposal is verified to write it; accept or edit it with cutline review"


class AltRun:
    def __init__(self, selection: Selection, stored: DocumentRecords, *, as_json: bool) -> None:
        self._files, self._stored, self._as_json = selection.documents, stored, as_json
        self._counts: Counter[str | None] = Counter()
        self._not_read: list[AltProblem] = []
        for path, reason in selection.unread.items():
            self._skip(path, UnsupportedError(reason))

    def check(self, report: str, *, keep_records: bool) -> bool:
        findings = Findings()
        for file in self._files:
            try:
                data, uses = self._read(file)
            except DocumentError as error:
                self._skip(file.path, error)
                continue
            findings.add(file, uses)
            records = survey(file, data, uses, self._stored.folder) if keep_records or self._as_json else []
            if keep_records:
                self._stored.update(file, records)
            for record in records if self._as_json else ():
                print(record.to_json())
        problems = findings.problems({file.path: at for at, file in enumerate(self._files)})
        for line in () if self._as_json else REPORTS[report]([*problems, *self._not_read]):
            print(line)
        self._counts += findings.sound + Counter(problem.rule for problem in problems)
        return self._summarise(*FINDINGS) and not problems

    def propose(self, proposer: Proposer, results: Path | None, *, overwrite: bool, write: bool) -> bool:
        with document_writer(results, self._files, overwrite=overwrite) if write else nullcontext() as writer:
            for file in self._files:
                try:
                    data, uses = self._read(file)
                    surveyed = survey(file, data, uses, self._stored.folder)
                    records = self._stored.resume(file, uses, surveyed, proposer)
                    for record, found in zip(records, surveyed, strict=True):
                        self._counts[found.finding] += 1
                        self._show(found, record, write)
                    for outcome in writer.write(file, self._stored.of(file.place), unreviewed=True) if writer else ():
                        self._count(file, outcome)
                except PhotoError as error:
                    self._skip(file.path, error)
        self._stored.announce_lost()
        is_sound = self._summarise(*FINDINGS, "written" if write else "proposed")
        if self._counts["proposed"] and not write:
            review = f"cutline review {results} shows each beside its picture, and " if results else ""
            note(f"Nothing was changed: {review}--write writes them.")
        return is_sound

    def _read(self, file: DocumentFile) -> tuple[bytes, Sequence[PictureUse]]:
        document = file.read(data := file.data())
        self._counts.update(read=1, computed=document.computed)
        return data, document.uses

    def _count(self, file: DocumentFile, outcome: Outcome) -> None:
        for change in outcome.changes:
            if outcome.is_withdrawal:
                note(f"taken back: {change.summary()}")
            else:
                self._counts["written"] += 1
        for line in outcome.kept:
            note(line)
        if outcome.error:
            self._fail(f"{file.path}: {outcome.error}")

    def _show(self, found: Record, record: Record, write: bool) -> None:
        text = text_to_write(record)
        is_there = found.finding == "decorative" if text == "" else text is not None and text == found.alt_before
        is_there |= text is None and found.finding == "present" and record.finding != "present"  # written earlier
        is_proposed = bool(record.captions) and record.review != "rejected" and not is_there
        self._counts["proposed"] += is_proposed
        if self._as_json:
            print(record.to_json(), flush=True)
        elif is_proposed:
            _show_diff(record, text)
        if problem := record.error or (HELD_BACK if write and is_proposed and text is None else None):
            self._fail(f"{_place(record)}: {record.image}: {problem}")

    def _fail(self, line: str) -> None:
        self._counts["failed"] += 1
        note(f"cutline: {line}")

    def _skip(self, path: Path, error: PhotoError) -> None:
        if isinstance(error, UnsupportedError):
            self._counts["unread"] += 1
            note(f"{path}: not read: {error}")
            self._not_read.append(AltProblem("unread", str(error), path))
        else:
            self._fail(f"{path}: {error}")
            self._not_read.append(AltProblem("failed", str(error), path))

    def _summarise(self, *names: str) -> bool:
        """Whether the run went well. It did not if there were files to read and none could be."""
        read, unread = self._counts["read"], self._counts["unread"]
        counts = ", ".join(f"{self._counts[name]:,} {name}" for name in (*names, "failed"))
        not_read = f", and {unread:,} not read" if unread else ""
        note(f"Documents: {read:,}{not_read}. Pictures: {counts}")
        if computed := self._counts["computed"]:
            note(f"Left alone: {computed:,} more, whose text is an expression. Check the built site for those.")
        return not self._counts["failed"] and bool(read or not unread)


def _show_diff(record: Record, text: str | None) -> None:
    alt, *others = record.captions
    lines: list[tuple[str, str | None]] = [(f"{_place(record)}: {record.finding}: {record.image}", None)]
    if record.alt_before:
        lines.append((f"- {' '.join(record.alt_before.split())}", "red"))
    if text is not None:
        lines.append((f"+ {text or '(no text: marked as decoration)'}", "green"))
    if not is_reviewed(record):
        remarks = [] if text == alt.text else [f"? with its unverified claims, for a review: {alt.text}"]
        remarks += [f"✗ {words} (doubted: the picture may not show this)" for words in doubted_words(alt)]
        remarks += [f"! {warning}" for warning in alt.warnings]
        lines += [(f"  {remark}", "yellow") for remark in remarks]
    lines += [(f"  long description, for the page: {other.text}", None) for other in others]
    for line, colour in lines:
        typer.secho(printable(line), fg=colour)


def _place(record: Record) -> str:
    return f"{record.document}:{record.spot and record.spot.line}"
