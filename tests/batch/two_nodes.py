"""Runs inside a network namespace: starts two Ray nodes, captions on them, kills a worker, and prints what it saw."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

from cutline.batch.cluster import Cluster
from cutline.batch.local import LocalWorkers
from tests.batch.trivial import Trivial, run

HEAD = "127.0.0.2:6379"
SMALL = ("--num-cpus=1", "--object-store-memory=100000000", "--include-log-monitor=false")
# Ray's defaults give its processes too little time to start on a busy machine.
SETTINGS = {
    "RAY_worker_niceness": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_worker_register_timeout_seconds": "300",
    "RAY_agent_register_timeout_ms": "300000",
}


def start(*flags):
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--disable-usage-stats", *SMALL, *flags]
    subprocess.run(command, check=True, stdout=sys.stderr)


class NotesItsNode(Trivial):
    def __init__(self, log):
        import ray

        super().__init__(log, pause=0.2)
        self.note(f"node-{ray.get_runtime_context().get_node_id()}")

    def run(self, source, options):
        while len(events(self.log, "node-")) < 2:  # or one worker might finish before the other has started
            time.sleep(0.1)
        return super().run(source, options)


def events(log, kind):
    return [line.split() for line in log.read_text().splitlines() if line.startswith(kind)]


def kill_a_worker(log):
    while len(events(log, "began")) < 6:
        time.sleep(0.02)
    os.kill(int(events(log, "began")[-1][1]), signal.SIGKILL)


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this must run in a network namespace of its own"
    os.environ.update(SETTINGS)
    start("--head", "--node-ip-address=127.0.0.2", "--port=6379", "--include-dashboard=false", "--no-monitor")
    start(f"--address={HEAD}", "--node-ip-address=127.0.0.3", "--dashboard-agent-listen-port=52366")
    log = Path("workers.log").absolute()
    log.touch()
    threading.Thread(target=kill_a_worker, args=(log,), daemon=True).start()
    workers = partial(Cluster(HEAD).map, partial(LocalWorkers, partial(NotesItsNode, log)))
    run("album", outputs=["ray.jsonl"], workers=workers, write=("txt",))
    seen = {"loads": len(events(log, "loaded")), "nodes": len({node for node, _ in events(log, "node-")})}
    print(json.dumps(seen))


if __name__ == "__main__":
    from tests.batch import two_nodes  # under its own name, so that workers can import its classes

    two_nodes.main()
