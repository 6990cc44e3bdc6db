"""The engine behind `--server`: any OpenAI-compatible chat server."""

import base64
import io
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image, Resampling

from cutline.engines.chat_habits import CAPABLE_PARAMETERS, bare_answer, defuse, reasons, unless_declined
from cutline.engines.protocol import Reply, Request
from cutline.engines.server_client import Client, RejectedError
from cutline.errors import CutlineError, PhotoError

TIMEOUT_SECONDS = 120.0
CONCURRENCY = 4
MAX_SIDE = 1024
JPEG_QUALITY = 90
REASONING_TOKENS = 4096
"""Added to the limit once a model is seen to reason, since its thoughts count against it."""

SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z\d])", re.IGNORECASE)


@dataclass(frozen=True)
class Completion:
    """What matters in a server's answer."""

    text: str
    cut: bool
    reasoned: bool


class ServerEngine:
    """Safe to share between threads."""

    def __init__(
        self, url: str, model: str | None = None, *, timeout: float = TIMEOUT_SECONDS, concurrency: int = CONCURRENCY
    ) -> None:
        if not 0 < timeout <= 86_400:
            raise CutlineError(f"--timeout must be more than 0 seconds and at most a day, not {timeout:g}")
        self.concurrency = concurrency
        self._client = Client(url, timeout, concurrency)
        served = {"id": model} if model else self._only_model()
        self.model: str = served["id"]
        size = parameter_count(served)
        self.capable = size is None or size >= CAPABLE_PARAMETERS
        # What the server's answers have taught us. Each changes once, in one direction, so threads need no lock.
        self._limit_field = "max_tokens"
        self._takes_temperature = True
        self._reasons = False

    def look(self, photo: Image) -> "ServerView":
        return ServerView(self, jpeg_url(photo))

    def ask(self, image_url: str, prompt: str, max_tokens: int) -> Reply:
        """One answer. The model gets a second chance if it wrote nothing, or spent the limit on reasoning."""
        had_room_to_reason = self._reasons
        completion = self._complete(image_url, prompt, max_tokens)
        self._reasons |= completion.reasoned
        cramped = completion.reasoned and completion.cut and not had_room_to_reason
        if cramped or not (completion.text or completion.cut):
            completion = self._complete(image_url, prompt, max_tokens)
        if completion.text:
            return Reply(completion.text, completion.cut)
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

    def _complete(self, image_url: str, prompt: str, max_tokens: int) -> Completion:
        content = [{"type": "image_url", "image_url": {"url": image_url}}, {"type": "text", "text": defuse(prompt)}]
        request: dict[str, Any] = {"messages": [{"role": "user", "content": content}], "stream": False}
        request[self._limit_field] = max_tokens + REASONING_TOKENS * self._reasons
        if self.model:
            request["model"] = self.model
        if self._takes_temperature:
            request["temperature"] = 0
        try:
            return self._read(self._client.complete(request))
        except RejectedError as error:
            # Ollama knows only `max_tokens`. OpenAI's reasoning models refuse it, and any temperature but their own.
            if "max_tokens" in request and "max_completion_tokens" in str(error):
                self._limit_field = "max_completion_tokens"
            elif "temperature" in request and "temperature" in str(error):
                self._takes_temperature = False
            else:
                raise
        return self._complete(image_url, prompt, max_tokens)

    def _read(self, answer: Any) -> Completion:
        try:
            choice = answer["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            content = message.get("content") or ""
            if not isinstance(content, str):
                content = "".join(part["text"] for part in content if part.get("type") == "text")
            hidden_tokens = ((answer.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
        except (LookupError, TypeError, AttributeError):
            raise PhotoError(f"the server's answer holds no reply: {self._client.quote(answer)}") from None
        if message.get("refusal") or finish == "content_filter":
            raise PhotoError(f"the model declined: {self._client.quote(message.get('refusal') or 'content filter')}")
        text = unless_declined(bare_answer(self._client.redact(content)))
        reasoned = message.get("reasoning") or message.get("reasoning_content") or hidden_tokens or reasons(content)
        return Completion(text, finish == "length", bool(reasoned))


@dataclass(frozen=True)
class ServerView:
    engine: ServerEngine
    image_url: str

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        # Each question is a request of its own, because many servers ignore `n`.
        questions = list(dict.fromkeys((request.prompt, request.max_tokens) for request in requests))
        if len(questions) == 1:  # on this thread, where Ctrl-C ends the wait at once
            return [self.engine.ask(self.image_url, *questions[0])] * len(requests)
        pool = ThreadPoolExecutor(self.engine.concurrency)
        try:
            replies = {question: pool.submit(self.engine.ask, self.image_url, *question) for question in questions}
            return [replies[request.prompt, request.max_tokens].result() for request in requests]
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
