"""The habits of chat models: what they take for a command, and what they wrap round an answer."""

import re

from cutline.errors import PhotoError

CAPABLE_PARAMETERS = 1e9
"""Smaller models copy or garble long instructions."""

JOINER = "\u2060"
"""Invisible, and enough to keep a tokenizer from seeing a control token."""

CONTROL_TOKEN_START = re.compile(r"<(?=[^\s<>]{1,60}>)|\[(?=/?[A-Z_]{3,30}\])")
UNPRINTABLE = re.compile(f"[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff{JOINER}]")

# A chat template may open the thought itself, so that only its end is in the reply.
FINISHED_THOUGHT = re.compile(r"\A.*(?:</think(?:ing)?>|\[/THINK\]|◁/think▷)", re.DOTALL)
OPEN_THOUGHT = re.compile(r"\s*(?:<think(?:ing)?>|\[THINK\]|◁think▷)")
ANSWER_MARK = re.compile(r"</?answer>|<\|(?:begin|end)_of_box\|>")

EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*\n]+)(?<=\S)\1(?![\w*])")
HEADING = re.compile(r"^#{1,6} .*\n+(?=\S)|^```\w*$|^> ", re.MULTILINE)
ANSWER_NOUN = r"(?:captions?|descriptions?|alt[- ]text|options?|translation|sentence|answer)"
FOREIGN_ANSWER_NOUN = "légende|legenda|leyenda|pie.de.foto|descri|beschr|bildunterschrift|didascalia|описание|説明|描述"
PREAMBLE = re.compile(
    rf"""\A(?:
        (?:sure(?:\ thing)?|certainly|of\ course|okay|ok|absolutely|alright)[!,.](?:\s+|\Z)
      | (?:here(?:['’]s|\ is|\ are)|based\ on)\b[^:.\n"“]{{0,120}}\b{ANSWER_NOUN}\b[^:\n]{{0,120}}(?::\s*|\n\s*)
      | (?:(?:a|the|short|brief|long|detailed|image|photo|news|final|suggested)\ )*{ANSWER_NOUN}\s*:\s*
      | [^\n."“]{{0,80}}(?:{ANSWER_NOUN}|{FOREIGN_ANSWER_NOUN})[^\n."“]{{0,80}}[:：][ ]*\n\s*
    )+""",
    re.IGNORECASE | re.VERBOSE,
)
SIGN_OFF = re.compile(
    r"(?:\n|(?<=[.!?\"”]) )\s*(?:let me know|would you like|do you want me|i hope th(?:is|at)|hope this helps)\b"
    r"[^\"”]*\Z",
    re.IGNORECASE,
)
LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)]|option \d\b[^:\n]*:)\s+(.+)", re.IGNORECASE | re.MULTILINE)
REFUSAL = re.compile(
    r"(?:(?:i['’]m |i am )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an? [^,.]{1,60})?[,.]? ?(?:but )?"
    r"i(?:(?: can['’]?t| cannot| won['’]t| will not|(?:['’]m| am) (?:unable|not able|not going) to| do(?:n['’]t| not))"
    r" (?:help|assist|provide|describe|caption|comply|fulfil+|identify|create|generate|write|answer|engage|do th)"
    r"| (?:must|have to) (?:decline|refuse)|(?:['’]m| am) not comfortable)",
    re.IGNORECASE,
)
NO_PICTURE = re.compile(
    r"""\A[^"“]{0,200}?\b(?:  # before any quotation, which may be a sign's words
        i(?:\ |['’]m\ )[^."“]{0,30}(?:not|n['’]t|unable)\b[^."“]{0,30}\b(?:see|view|process|access|receive|analy[sz]e)
      | you(?:['’]ve)?\ [^."“]{0,20}(?:not|n['’]t|forgot(?:ten)?)\b[^."“]{0,20}\b(?:attach|provid|upload|shar|includ)
      | (?:please|could\ you)\ (?:attach|provide|upload|share)
    )[^."“]{0,40}\b(?:image|picture|photo|visual)
    | \A(?:[^."“]{0,30}\b(?:there(?:['’]s|\ is|\ was)|that|like|seems|appears|sorry,|but)\ )?
      no\ (?:image|picture|photo)\ [^."“]{0,20}(?:attached|provided|uploaded|shared|included|given)
    | \A[^."“]{0,40}\b(?:i['’]m|i\ am|as)\ an?\ text-(?:only|based)""",
    re.IGNORECASE | re.VERBOSE,
)
QUOTE_PAIRS = {'"': '"', "“": "”", "„": "“", "«": "»", "「": "」"}


def defuse(prompt: str) -> str:
    """Break up whatever could spell a control token, such as `<|im_end|>` on a sign or in an article."""
    return CONTROL_TOKEN_START.sub(rf"\g<0>{JOINER}", UNPRINTABLE.sub("", prompt))


def reasons(reply: str) -> bool:
    return bool(OPEN_THOUGHT.match(reply) or FINISHED_THOUGHT.match(reply))


def misses_picture(answer: str) -> bool:
    return bool(NO_PICTURE.search(answer))


def unless_declined(answer: str) -> str:
    if misses_picture(answer) or REFUSAL.match(answer):
        cause = "says that it sees no picture" if misses_picture(answer) else "declined"
        raise PhotoError(f"the model {cause}: {' '.join(answer.split())[:200]}")
    return answer


def bare_answer(reply: str) -> str:
    """The answer without reasoning, greeting, label, Markdown or sign-off."""
    text = HEADING.sub("", _without_reasoning(reply).replace("\r\n", "\n"))
    text = EMPHASIS.sub(r"\2", text).strip()
    preamble = PREAMBLE.match(text)
    introduction = preamble.group() if preamble else ""
    text = SIGN_OFF.sub("", text.removeprefix(introduction))
    offers_a_choice = re.search(r"captions|options", introduction, re.IGNORECASE)
    if offers_a_choice and (first := LIST_ITEM.search(text)):
        text = first.group(1)
    return _unquoted(text.strip())


def _without_reasoning(reply: str) -> str:
    """What follows the model's thoughts: nothing, if it never finished thinking."""
    answer = FINISHED_THOUGHT.sub("", UNPRINTABLE.sub("", reply))
    return "" if OPEN_THOUGHT.match(answer) else ANSWER_MARK.sub("", answer).strip()


def _unquoted(text: str) -> str:
    """Drop quotation marks round the whole text, which the checks would take for the words of a sign."""
    for opening, closing in QUOTE_PAIRS.items():
        if text.startswith(opening) and closing not in text[1:]:  # the reply ended before the mark was closed
            return text[1:].strip()
        if text.startswith(opening) and text.endswith(closing):
            inner = text[1:-1]
            # In `"Open" above "Sale"` the first mark inside closes a quotation, so the outer two are no pair.
            first = re.search(f"[{opening}{closing}]", inner)
            if first is None or (first.group() == opening and inner[first.start() - 1 : first.start()] in " ("):
                return inner.strip()
    return text
