"""Doing jobs on a Ray cluster, with the models loaded once a worker."""

import logging
import os
import pickle
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import urlsplit

from cutline import __version__
from cutline.batch.stdout import reserved_stdout
from cutline.errors import CutlineError, describe, require_extra

Job = TypeVar("Job")
Done = TypeVar("Done")
Work = Callable[[Iterator[Job]], Iterable[Done]]

CPUS_A_WORKER = 4
"""Decoding is bound by memory, so more cores do better as more workers."""
MAX_JOBS_A_BLOCK = 8
"""The most work that a dying worker loses."""


@dataclass(frozen=True)
class Cluster:
    address: str
    gpus: bool = False
    """Whether to run one worker on each GPU instead of on each few cores."""

    def __post_init__(self) -> None:
        require_extra("ray", "--ray", "ray", "pyarrow", "pandas")
        if "://" in self.address:
            raise CutlineError(f"--ray takes the head's HOST:PORT or auto, not {self.address}: Ray Data has no client")

    def map(self, make_work: Callable[[], Work[Job, Done]], jobs: Iterable[Job]) -> Iterator[Done]:
        """Each job's result once, in any order. Each worker calls `make_work` once, and feeds jobs to what it makes."""
        waiting = iter(jobs)
        if (first := next(waiting, None)) is None:
            return
        with reserved_stdout(), self._connected() as ray:  # Ray's warnings would spoil --json
            rows = [{"job": pickle.dumps(job)} for job in chain([first], waiting)]
            count, resources = self._workers(ray.nodes())
            count = min(count, len(rows))
            blocks = max(len(rows) // MAX_JOBS_A_BLOCK, min(len(rows), 4 * count))
            results = ray.data.from_items(rows, override_num_blocks=blocks).map_batches(
                Worker,
                fn_constructor_args=(make_work, os.getcwd(), resources["num_cpus"], __version__),  # noqa: PTH109
                compute=ray.data.ActorPoolStrategy(size=count, max_tasks_in_flight_per_actor=2),
                batch_size=None,
                batch_format="pyarrow",
                **resources,
            )
            for batch in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for result in map(pickle.loads, batch["result"].to_pylist()):
                    if isinstance(result, CutlineError):
                        raise result
                    yield result

    def _workers(self, nodes: list[dict[str, Any]]) -> tuple[int, dict[str, int]]:
        """How many workers fit, and what each one reserves."""
        kind = "GPU" if self.gpus else "CPU"
        sizes = [size for node in nodes if node["Alive"] and (size := int(node["Resources"].get(kind, 0)))]
        if not sizes:
            raise CutlineError(f"the Ray cluster at {self.address} has no {kind}s to work on")
        if self.gpus:
            return sum(sizes), {"num_cpus": 1, "num_gpus": 1}
        each = min(CPUS_A_WORKER, *sizes)
        return sum(size // each for size in sizes), {"num_cpus": each}

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        self._require_an_answer()
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it logs errors of its own in runs that go well
        import ray.data

        try:
            ray.init(self.address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise CutlineError(f"cannot join the Ray cluster at {self.address}: {describe(error)}") from error
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        try:
            yield ray
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise CutlineError(f"the Ray cluster at {self.address} gave up: {cause}") from error
        finally:
            with redirect_stdout(sys.stderr):
                ray.shutdown()

    def _require_an_answer(self) -> None:
        """Ray itself would try a dead address for minutes."""
        if self.address in ("auto", "local"):
            return
        try:
            head = urlsplit(f"//{self.address}")
            if head.hostname is None or head.port is None:
                raise ValueError("give the head as HOST:PORT")
            socket.create_connection((head.hostname, head.port), timeout=10).close()
        except (OSError, ValueError) as error:
            raise CutlineError(f"cannot join the Ray cluster at {self.address}: {describe(error)}") from error


class Worker:
    """One Ray actor. Jobs and results travel pickled, so they come back exactly as they were made."""

    def __init__(self, make_work: Callable[[], Work[Any, Any]], folder: str, threads: int, version: str) -> None:
        self._make_work, self._version = make_work, version
        os.environ["CUTLINE_THREADS"] = str(threads)
        with suppress(OSError):  # absolute paths work without it
            os.chdir(folder)

    @cached_property
    def _work(self) -> Work[Any, Any]:
        if self._version != __version__:
            raise CutlineError(f"it has Cutline {__version__}, and this machine has {self._version}")
        return self._make_work()

    def __call__(self, batch: Any) -> Any:
        import pyarrow

        results: list[object] = []
        try:
            results.extend(self._work(map(pickle.loads, batch["job"].to_pylist())))
        except CutlineError as error:
            results.append(CutlineError(f"on the Ray worker {socket.gethostname()}: {error}"))
        return pyarrow.table({"result": [pickle.dumps(result) for result in results]})
