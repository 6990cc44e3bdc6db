"""HTTP to a model server: the address, the key, limits and retries."""

import json
import os
import random
import re
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

import httpx

from cutline import __version__
from cutline.engines.server_sight import BLIND, NO_VISION
from cutline.errors import CutlineError, PhotoError, describe

KEY_VARIABLE = "CUTLINE_API_KEY"
SHORTEST_SECRET = 6
BACKOFF_SECONDS = (0.5, 2.0, 6.0)
"""The wait before each retry, where the server names none."""
LONGEST_WAIT_SECONDS = 300
CONNECT_SECONDS = 10
MAX_RESPONSE_BYTES = 8 << 20
PASSING_FAULTS = {408, 409, 425, 429, 500, 502, 503, 504, 529}
MODERATED = re.compile(rb"moderation|flagged|content[ _](?:policy|filter)|refusal", re.IGNORECASE)


class RejectedError(PhotoError):
    """The server found fault with this request."""


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    retry_after: float | None


class Client:
    """Safe to share between threads, of which at most `concurrency` have a request in flight."""

    def __init__(self, url: str, timeout: float, concurrency: int, key: str | None = None) -> None:
        self._base = api_root(url)
        self.address = str(self._base.copy_with(userinfo=b"", query=None))
        self._key = key or api_key(self._base.host)
        self._timeout, self._concurrency = timeout, concurrency
        self._slots = threading.BoundedSemaphore(concurrency)
        self._in_flight: list[None] = []  # a counter that needs no lock, as append and pop are atomic
        self._resume_at = 0.0
        self._reached = False
        headers = {"User-Agent": f"cutline/{__version__}", "Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._http = httpx.Client(
            headers=headers,
            # Photos meant for this machine must not leave it through a proxy.
            mounts={f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")},
        )
        weakref.finalize(self, self._http.close)

    def models(self) -> list[dict[str, Any]]:
        """The models that the server lists. Not every server does."""
        try:
            response = self._exchange("GET", "models", None)
            if response.status == HTTPStatus.UNAUTHORIZED:
                raise self._error(response)
            return [model for model in json.loads(response.body)["data"] if isinstance(model["id"], str)]
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise self._unreachable(error) from None
        except (httpx.RequestError, PhotoError, ValueError, LookupError, TypeError):
            return []

    def complete(self, request: dict[str, Any], *, retry: bool = True) -> Any:
        """The JSON answer to a chat request. Faults that may pass are retried."""
        body = json.dumps(request).encode()
        for backoff in (*(BACKOFF_SECONDS if retry else ()), None):
            try:
                response = self._exchange("POST", "chat/completions", body)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = self._unreachable(error)
                if not self._reached:  # a wrong address, rather than a restart
                    raise failure from None
            except httpx.TimeoutException:
                failure = PhotoError(f"the server gave no answer in {self._timeout:g} s; raise --timeout")
            except httpx.RequestError as error:
                failure = PhotoError(f"the connection to the server broke: {self.quote(describe(error))}")
            else:
                if response.status == HTTPStatus.OK:
                    answer = self._json(response)
                    if not (inner := error_inside(answer)):
                        return answer
                    response = replace(inner, retry_after=response.retry_after)
                failure = self._error(response)
                if response.status not in PASSING_FAULTS or not isinstance(failure, PhotoError):
                    raise failure
                if response.retry_after is not None and backoff is not None:
                    self._hold_every_request(response.retry_after, failure)
                    continue
            if backoff is not None:
                time.sleep(backoff * random.uniform(1, 1.25))
        raise failure

    def redact(self, text: str) -> str:
        """Hide the key, unless it is a placeholder such as "EMPTY", which may well be a word of the caption."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text

    def quote(self, text: object) -> str:
        """The server's own words, fit for a one-line message. Some servers repeat the key in theirs."""
        printable = "".join(character if character.isprintable() else " " for character in self.redact(str(text)))
        return " ".join(printable.split())[:300]

    def _exchange(self, method: str, route: str, body: bytes | None) -> Response:
        url = self._base.copy_with(path=f"{self._base.path}/{route}")
        with self._turn() as seconds:
            deadline = time.monotonic() + seconds
            timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
            with self._http.stream(method, url, content=body, timeout=timeout) as response:
                self._reached = True
                received = bytearray()
                for chunk in response.iter_bytes():
                    received += chunk
                    if len(received) > MAX_RESPONSE_BYTES:
                        raise PhotoError(f"the server's answer is over {MAX_RESPONSE_BYTES >> 20} MiB")
                    if time.monotonic() > deadline:  # httpx times each read, so a trickle would never end
                        raise httpx.ReadTimeout("too slow")
        return Response(response.status_code, bytes(received), seconds_until(response.headers.get("Retry-After", "")))

    @contextmanager
    def _turn(self) -> Iterator[float]:
        """The seconds that a request has. A server may answer one at a time, so beside others it has theirs too."""
        with self._slots:
            while (wait := self._resume_at - time.monotonic()) > 0:
                time.sleep(wait)
            self._in_flight.append(None)
            try:
                yield self._timeout * (self._concurrency if len(self._in_flight) > 1 else 1)
            finally:
                self._in_flight.pop()

    def _hold_every_request(self, seconds: float, failure: CutlineError) -> None:
        if seconds > LONGEST_WAIT_SECONDS:
            raise CutlineError(f"{failure}; it asks for a wait of {seconds / 60:.0f} minutes, so run again later")
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _json(self, response: Response) -> Any:
        try:
            return json.loads(response.body.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            raise PhotoError(f"the answer from {self.address} is not JSON; is it an OpenAI-compatible API?") from None

    def _unreachable(self, error: Exception) -> CutlineError:
        return CutlineError(f"cannot reach {self.address}: {describe(error)}; is the server running?")

    def _error(self, response: Response) -> CutlineError:
        """A PhotoError, unless every other photo would meet the same fault."""
        reason = self.quote(error_message(response.body))
        message = f"the server answered {response.status}" + (f" ({reason})" if reason else "")
        if NO_VISION.search(reason):
            return CutlineError(BLIND.format(message))
        match response.status:
            case 403 if MODERATED.search(response.body):  # OpenRouter's answer to one picture, whatever the key
                return PhotoError(message)
            case 429 if b"insufficient_quota" in response.body:  # OpenAI's, where waiting does not help
                return CutlineError(message)
            case 401 | 403:
                return CutlineError(f"{message}; {'check' if self._key else 'put its key in'} {KEY_VARIABLE}")
            case 402:
                return CutlineError(message)
            case 404 | 405 | 501:
                return CutlineError(f"{message}; check --model, and that {self.address} is the root of its API")
            case 301 | 302 | 303 | 307 | 308:
                return CutlineError(f"{message}, and photos are not sent on to another address; check --server")
            case 400 | 422:
                return RejectedError(message)
        return PhotoError(message)


def api_root(url: str) -> httpx.URL:
    """The address that routes are added to, from a bare host, the API's root or the chat route itself."""
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 1 << 16:
            path = parsed.path.rstrip("/").removesuffix("/chat/completions")
            return parsed.copy_with(path=path or "/v1", fragment=None)
    raise CutlineError("--server must be an http or https address, such as http://localhost:11434/v1")


def api_key(host: str) -> str:
    """OPENAI_API_KEY is set in many shells, and goes to no host but OpenAI's."""
    variable = "OPENAI_API_KEY" if host == "api.openai.com" and not os.environ.get(KEY_VARIABLE) else KEY_VARIABLE
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise CutlineError(f"{variable} holds a line break or another character that no key has")
    return key


def seconds_until(retry_after: str) -> float | None:
    """Read a Retry-After header, which holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def error_inside(answer: Any) -> Response | None:
    """OpenRouter sends 200 before its model starts, so a later fault is in the body, with its status as the code."""
    match answer:
        case {"error": str(error)} if error.startswith("Unexpected endpoint"):  # LM Studio's 200 for a wrong path
            return Response(HTTPStatus.NOT_FOUND.value, error.encode(), None)
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else HTTPStatus.BAD_GATEWAY.value
            return Response(status, json.dumps({"error": error}).encode(), None)
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return Response(HTTPStatus.BAD_GATEWAY.value, b"the model stopped with an error", None)
    return None


def error_message(body: bytes) -> str:
    """The message in an error's body, wherever this kind of server puts it. An HTML page has none worth showing."""
    text = body.decode(errors="replace").strip()
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return "" if text.startswith("<") else text
    for field in ("error", "detail", "message"):
        if isinstance(found, dict):
            found = found.get(field) or found
    return str(found or "")
