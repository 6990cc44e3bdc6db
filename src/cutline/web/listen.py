"""Opening the port, and serving on it until Ctrl-C."""

import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from cutline.errors import CutlineError, describe
from cutline.web.guard import is_loopback

TOKEN_VARIABLE = "CUTLINE_TOKEN"
MIN_TOKEN_CHARACTERS = 16


def token_for(host: str) -> str | None:
    """The token from the environment. Only this machine's own address may go without."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and is_loopback(host):
        return None
    if len(token) < MIN_TOKEN_CHARACTERS:
        needed = f"other machines can reach {host or 'this address'}, so it needs a token"
        reason = "the token is too short" if token else needed
        raise CutlineError(f"{reason}: set {TOKEN_VARIABLE} to a secret of {MIN_TOKEN_CHARACTERS} characters or more")
    return token


def open_port(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "it is in use; choose another with --port" if error.errno == errno.EADDRINUSE else describe(error)
        raise CutlineError(f"cannot listen on {host} port {port}: {cause}") from error


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Ctrl-C stops it at once or, if it is `graceful`, when its requests are answered or at a second Ctrl-C."""

    def __init__(self, app: ASGIApp, *, graceful: bool = True) -> None:
        # Without lifespan events and WebSockets, the guards see nothing but HTTP requests.
        super().__init__(uvicorn.Config(app, lifespan="off", ws="none", log_level="warning", proxy_headers=False))
        self._graceful = graceful

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if sig == signal.SIGINT and (self.should_exit or not self._graceful):
            os._exit(0)  # Python's own exit would wait for a thread that is inside a model, or waiting on one
        super().handle_exit(sig, frame)


def serve_forever(app: ASGIApp, listener: socket.socket, *, browse: bool, graceful: bool = True) -> None:
    print(f"Cutline is at {address(listener)} (Ctrl-C stops it)", file=sys.stderr, flush=True)
    if browse:
        # On a thread, because a text browser or a slow launcher would hold up the page that it waits for.
        threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
    with suppress(KeyboardInterrupt):
        Server(app, graceful=graceful).run([listener])
