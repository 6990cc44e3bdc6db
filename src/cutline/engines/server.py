"""The engine behind `--server`: any OpenAI-compatible chat server."""

import base64
import io
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image, Resampling

from cutline.engines.chat_habits import CAPABLE_PARAMETERS, bare_answer, defuse, reasons, unless_declined
from cutline.engines.protocol import Reply, Request
from cutline.engines.server_client import Client, RejectedError
from cutline.engines.server_dialect import FULL_WINDOW, Dialect, without_fault
from cutline.engines.server_sight import BLIND, COLOURS, QUESTION, card, sign_of_blindness
from cutline.errors import CutlineError, PhotoError

TIMEOUT_SECONDS = 120.0
CONCURRENCY = 4
MAX_SIDE = 1024
JPEG_QUALITY = 90
CARD_REQUEST = Request(QUESTION, max_tokens=40)
MAX_FAILURES_IN_A_ROW = 3

OUT_OF_TOKENS = "model output limit was reached"
"""OpenAI's 400 for a model that spent the whole limit on reasoning."""
SMALL_WINDOW = "start it with a larger window (vLLM's --max-model-len, llama.cpp's --ctx-size)"
STOPPED = "the run has stopped, because the server fails on every picture"

SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z\d])", re.IGNORECASE)


@dataclass(frozen=True)
class ChatCompletion:
    """What matters in a server's answer."""

    text: str
    cut: bool
    reasoned: bool
    refusal: str | None = None


class ServerEngine:
    """Safe to share between threads."""

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        concurrency: int = CONCURRENCY,
        key: str | None = None,
    ) -> None:
        if not 0 < timeout <= 86_400:
            raise CutlineError(f"--timeout must be more than 0 seconds and at most a day, not {timeout:g}")
        self.concurrency = concurrency
        self._client = Client(url, timeout, concurrency, key)
        served = {"id": model} if model else self._only_model()
        self.model: str = served["id"]
        size = parameter_count(served)
        self.capable = size is None or size >= CAPABLE_PARAMETERS
        self._dialect = Dialect()
        self._failing: set[str] = set()
        """The pictures that the server has failed on since its last good answer."""
        self._require_sight()

    def look(self, photo: Image) -> "ServerView":
        return ServerView(self, jpeg_url(photo))

    def ask(self, image_url: str, request: Request) -> Reply:
        try:
            completion = self._answer(image_url, request)
        except PhotoError:
            self._failing.add(image_url)
            if len(self._failing) >= MAX_FAILURES_IN_A_ROW:
                self._require_health()
            raise
        self._failing.clear()
        if completion.refusal:
            raise PhotoError(f"the model declined: {self._client.quote(completion.refusal)}")
        if completion.text:
            return Reply(unless_declined(completion.text), completion.cut)
        if completion.reasoned:
            cause = "reached the token limit while reasoning" if completion.cut else "wrote only reasoning"
            raise PhotoError(f"the model {cause} and gave no caption; switch its reasoning off or use another model")
        raise PhotoError("the model's reply was empty" + (": the token limit ended it" if completion.cut else ""))

    def _only_model(self) -> dict[str, Any]:
        models = self._client.models()
        if len(models) > 1:
            names = self._client.quote(", ".join(model["id"] for model in models))
            raise CutlineError(f"the server has {len(models)} models; name one with --model: {names}")
        return models[0] if models else {"id": ""}

    def _require_sight(self) -> None:
        with suppress(PhotoError):  # the photos will show what is wrong
            if sign := sign_of_blindness(lambda picture: self._answer(jpeg_url(picture), CARD_REQUEST).text):
                raise CutlineError(BLIND.format(sign))

    def _require_health(self) -> None:
        """If the server fails on a plain card too, the fault is its own and not the pictures'."""
        try:
            self._complete(jpeg_url(card(COLOURS[0])), QUESTION, self._dialect.settings(CARD_REQUEST), retry=False)
        except PhotoError as error:
            raise CutlineError(f"{STOPPED}: {error}. Once it works, the same command goes on from here") from None
        self._failing.clear()

    def _answer(self, image_url: str, request: Request) -> ChatCompletion:
        """The model gets another chance if it wrote nothing, or spent the limit on reasoning."""
        was_empty = False
        while True:
            settings = self._dialect.settings(request)
            completion = self._complete(image_url, request.prompt, settings)
            if completion.reasoned:
                self._dialect.reasoned(settings)
            is_cramped = completion.reasoned and completion.cut and self._dialect.settings(request) != settings
            is_empty = not (completion.text or completion.cut or completion.refusal)
            if not is_cramped and (was_empty or not is_empty):
                return completion
            was_empty |= is_empty

    def _complete(self, image_url: str, prompt: str, settings: dict[str, Any], *, retry: bool = True) -> ChatCompletion:
        content = [{"type": "image_url", "image_url": {"url": image_url}}, {"type": "text", "text": defuse(prompt)}]
        body = {"messages": [{"role": "user", "content": content}], "stream": False}
        body |= {"model": self.model} if self.model else {}
        sent = settings
        while True:
            try:
                completion = self._read(self._client.complete(body | sent, retry=retry))
                break
            except RejectedError as error:
                if OUT_OF_TOKENS in str(error):
                    completion = ChatCompletion("", cut=True, reasoned=True)
                    break
                if (mended := without_fault(sent, str(error))) is None:
                    raise PhotoError(f"{error}; {SMALL_WINDOW}") if FULL_WINDOW.search(str(error)) else error from None
                sent = mended
        self._dialect.accepted(settings, sent)
        return completion

    def _read(self, answer: Any) -> ChatCompletion:
        try:
            choice = answer["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            content = message.get("content") or ""
            if not isinstance(content, str):
                content = "".join(part["text"] for part in content if part.get("type") == "text")
            hidden_tokens = ((answer.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
        except (LookupError, TypeError, AttributeError):
            raise PhotoError(f"the server's answer holds no reply: {self._client.quote(answer)}") from None
        is_cut = finish == "length"
        thoughts = message.get("reasoning") or message.get("reasoning_content") or hidden_tokens or reasons(content)
        return ChatCompletion(
            bare_answer(self._client.redact(content)),
            is_cut,
            reasoned=bool(thoughts) or (is_cut and not content.strip()),  # some servers show no trace of them
            refusal=message.get("refusal") or ("content filter" if finish == "content_filter" else None),
        )


@dataclass(frozen=True)
class ServerView:
    engine: ServerEngine
    image_url: str

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        # Each question is a request of its own, because many servers ignore `n`.
        if len(set(requests)) == 1:  # on this thread, where Ctrl-C ends the wait at once
            return [self.engine.ask(self.image_url, requests[0])] * len(requests)
        pool = ThreadPoolExecutor(self.engine.concurrency)
        try:
            replies = {it: pool.submit(self.engine.ask, self.image_url, it) for it in dict.fromkeys(requests)}
            return [replies[request].result() for request in requests]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def jpeg_url(photo: Image) -> str:
    """The pixels alone, as a data URL in the one format that every server reads."""
    pixels = photo.copy()
    pixels.info = {}  # Pillow would write a comment from here back out
    pixels.thumbnail((MAX_SIDE, MAX_SIDE), Resampling.LANCZOS)
    jpeg = io.BytesIO()
    pixels.save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def parameter_count(model: dict[str, Any]) -> float | None:
    """A model's size from its name, such as "gemma3:4b", or else from what llama.cpp lists."""
    sizes = [float(count) * (1e9 if unit in "bB" else 1e6) for count, unit in SIZE_IN_NAME.findall(model["id"])]
    match model:
        case {"meta": {"n_params": int(listed)}} if not sizes:
            return listed
    return max(sizes, default=None)
