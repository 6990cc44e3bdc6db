"""Doing jobs in this process, as many at once as the engine can take."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import cached_property
from itertools import chain
from pathlib import Path

from cutline.batch.jobs import Captioning, Job, perform
from cutline.errors import PhotoError
from cutline.photos.fingerprint import Fingerprint
from cutline.record import Record


class LocalWorkers:
    """Makes its captioner when the first sound photo comes, and keeps it."""

    def __init__(self, make_captioner: Callable[[], Captioning]) -> None:
        self._make_captioner = make_captioner

    @cached_property
    def _captioner(self) -> Captioning:
        return self._make_captioner()

    def __call__(self, jobs: Iterator[Job]) -> Iterator[Record]:
        """The records in the jobs' order."""
        for first in jobs:
            try:
                Fingerprint.take(Path(first.image), None)
                break
            except PhotoError as error:  # a mistyped name should not have to wait for a model's download
                yield Record(image=first.image, error=str(error))
        else:
            return
        if self._captioner.concurrency == 1:
            yield from (perform(self._captioner, job) for job in chain([first], jobs))
        else:
            yield from _on_threads(self._captioner, chain([first], jobs))


def _on_threads(captioner: Captioning, jobs: Iterator[Job]) -> Iterator[Record]:
    turns = threading.Semaphore(captioner.concurrency)
    ahead: deque[Future[Record]] = deque()

    def work(job: Job, result: Future[Record]) -> None:
        with turns:
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(perform(captioner, job))
                except BaseException as error:
                    result.set_exception(error)

    try:
        for job in jobs:
            ahead.append(Future())
            # A pool's threads would make Ctrl-C wait for a slow server.
            threading.Thread(target=work, args=(job, ahead[-1]), daemon=True).start()
            while ahead and (ahead[0].done() or len(ahead) >= 2 * captioner.concurrency):
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        for waiting in ahead:
            waiting.cancel()
