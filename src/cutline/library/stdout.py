"""Keeping standard output for results while a library that prints there is at work."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TextIO, cast


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """Send what other threads and native code print to standard error."""
    original = sys.stdout
    original.flush()
    proxy = _OwnersOnly(original)
    with ExitStack() as stack:
        saved = os.dup(1)
        results = stack.enter_context(open(saved, "w", encoding="utf-8", errors="backslashreplace"))  # noqa: PTH123
        stack.callback(os.dup2, saved, 1)
        os.dup2(2, 1)
        if original is sys.__stdout__:
            proxy.stream = results
            stack.callback(setattr, proxy, "stream", original)  # a progress bar may hold on to the proxy
        stack.enter_context(redirect_stdout(cast(TextIO, proxy)))
        yield


class _OwnersOnly:
    def __init__(self, stream: TextIO) -> None:
        self.stream, self._owner = stream, threading.current_thread()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream if threading.current_thread() is self._owner else sys.stderr, name)
