"""JSON that can say on which line each of its values stands."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cutline.errors import CutlineError

_DECODER = json.JSONDecoder(strict=False)  # lets a typed caption hold a line break
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,:]*")


class JsonText:
    """One document, or several in a row as in JSON Lines."""

    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Each document, after its position in the text."""
        position = self._skip(_SPACE, 0)
        while position < len(self._text):
            try:
                document, end = _DECODER.raw_decode(self._text, position)
            except json.JSONDecodeError as error:
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                began = self._line(position)
                within = f", in the value that begins on line {began}" if 1 < began < error.lineno else ""
                raise self.error(error.pos, f"not valid JSON: {cause} at column {error.colno}{within}") from error
            except RecursionError as error:
                raise self.error(position, "the JSON is nested too deeply") from error
            except ValueError as error:
                raise self.error(position, "a number is too long") from error
            yield position, document
            position = self._skip(_SPACE, end)

    def members(self, start: int) -> Iterator[tuple[str, int, Any]]:
        """Key, position and value of all that the object or list at `start` holds, repeated keys included."""
        position = self._skip(_SPACE, start + 1)
        while self._text[position] not in "]}":
            key = ""
            if self._text[start] == "{":
                key, end = _DECODER.raw_decode(self._text, position)
                position = self._skip(_SEPARATOR, end)
            value, end = _DECODER.raw_decode(self._text, position)
            yield key, position, value
            position = self._skip(_SEPARATOR, end)

    def position(self, start: int, *steps: str | int) -> int:
        """Where keys and indexes lead from the value at `start`. It parses again, so it is for errors only."""
        for step in steps:
            start = next(at for index, (key, at, _) in enumerate(self.members(start)) if step in (index, key))
        return start

    def error(self, position: int, cause: str) -> CutlineError:
        return CutlineError(f"{self._name}, line {self._line(position)}: {cause}")

    def _line(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1

    def _skip(self, pattern: re.Pattern[str], position: int) -> int:
        match = pattern.match(self._text, position)
        return match.end() if match else position
