"""Between plain text and one model's tokens and chat format."""

import copy
from collections.abc import Sequence
from typing import Any

from cutline.engines.chat_habits import JOINER, defuse

ANCHOR = "a\n"


class ChatTokens:
    def __init__(self, model: Any, processor: Any) -> None:
        self._processor = processor
        # The processor sets padding on its tokenizer at each call, which another thread must not meet halfway.
        self._tokenizer = tokenizer = copy.deepcopy(processor.tokenizer)
        tokenizer.split_special_tokens = True
        self._anchor = self._tokens(ANCHOR)
        self.chats = bool(processor.chat_template)
        """False for a plain captioner such as BLIP, which takes no prompt."""

        configured = model.generation_config.eos_token_id
        ends = [*(configured if isinstance(configured, list) else [configured]), tokenizer.eos_token_id]
        self.ends = {end for end in (*ends, tokenizer.sep_token_id) if end is not None}
        controls = {number: str(token) for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._controls = [spelling for spelling in controls.values() if len(spelling) > 1]
        self.never_written = sorted(controls.keys() - self.ends) if self.chats else []
        # After "Assistant:" the first word has a space in it; after "assistant\n" it has none.
        self._gap = " " if self.chats and self.conversation("").endswith(":") else ""

    def conversation(self, prompt: str) -> str:
        """The model's input up to the start of its reply, with a mark where the photo goes."""
        plain = defuse(prompt)
        for control in self._controls:
            plain = plain.replace(control, f"{control[0]}{JOINER}{control[1:]}")
        message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": plain}]}
        switches = {"enable_thinking": False} if "enable_thinking" in str(self._processor.chat_template) else {}
        text: str = self._processor.apply_chat_template([message], add_generation_prompt=True, **switches)
        # Some templates start a thought whatever they are told. An empty one leaves the tokens for the caption.
        return f"{text}\n</think>\n\n" if text.rstrip().endswith("<think>") else text

    def encode(self, text: str) -> list[int]:
        """Text as it stands within a reply. On its own, SentencePiece would put a space before it."""
        anchored = self._tokens(ANCHOR + text)
        start = len(self._anchor)
        return anchored[start:] if anchored[:start] == self._anchor else self._tokens(text)

    def reply(self, text: str) -> list[int]:
        """The tokens of a reply that starts with `text`."""
        return self.encode(self._gap + text) if text else []

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=True)).strip()

    def _tokens(self, text: str) -> list[int]:
        valid = text.encode("utf-8", "replace").decode()
        return list(self._tokenizer.encode(valid, add_special_tokens=False))
