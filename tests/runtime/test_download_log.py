import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from cutline.runtime.checkpoint import Checkpoint
from cutline.runtime.download_log import download_log

FILES = {"model.safetensors": bytes(25_000_000), "config.json": b"{}"}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.content = FILES[self.path.rpartition("/")[2]]
        self.send_response(200)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", hashlib.sha256(self.content).hexdigest())
        self.send_header("Content-Length", str(len(self.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def model(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000_000)
        monkeypatch.setattr("cutline.runtime.download_log.are_progress_bars_disabled", lambda: False)
        yield Checkpoint("some/model")
        hub.shutdown()


@pytest.mark.parametrize(("seconds", "megabytes"), [(0, [0, 10, 20, 25]), (3600, [0, 25])])
def test_off_a_terminal_a_large_download_is_logged(model, monkeypatch, caplog, seconds, megabytes):
    monkeypatch.setattr("cutline.runtime.download_log.LOG_SECONDS", seconds)
    for name in 2 * [*FILES]:
        assert model.file(name).read_bytes() == FILES[name]
    logged = [record.message for record in caplog.records if record.name.startswith("cutline")]
    assert logged == [f"Downloading some/model: {done} of 25 MB" for done in megabytes]


def test_a_terminal_keeps_the_hubs_bar(monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert download_log("some/model") is None
