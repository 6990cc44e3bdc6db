"""How many of the CPU's cores a model takes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from cutline.errors import CutlineError


def threads() -> int:
    """0 leaves it to ONNX Runtime, which takes one for each physical core."""
    setting = os.environ.get("CUTLINE_THREADS") or "0"
    if not setting.isdecimal():
        raise CutlineError(f"CUTLINE_THREADS must be a whole number, not {setting!r}")
    return int(setting)


@contextmanager
def half_the_cores() -> Iterator[bool]:
    """Whether models loaded meanwhile take half of the cores: not if the user set a number, nor of an odd count."""
    if os.environ.get("CUTLINE_THREADS") or (cores := physical_cores()) % 2:
        yield False
        return
    os.environ["CUTLINE_THREADS"] = str(cores // 2)
    try:
        yield True
    finally:
        del os.environ["CUTLINE_THREADS"]


def physical_cores() -> int:
    cores: int = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores
