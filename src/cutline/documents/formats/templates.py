"""The expressions of Jinja, Liquid, Hugo, Vue, ERB and PHP, which are hidden from the parsers and so left alone."""

import re

BLANK = "\ue000"
EXPRESSION = re.compile(
    r"\{%-?\s*(comment|highlight)\b.{0,20000}?\{%-?\s*end\1\s*-?%\}"
    r"|\{\{[^{}`]*\}\}|\{%[^{}`]*%\}|\$\{[^{}`<>]*\}"
    r"|(?:\{#[\s<-]|\{\{!--|<%|<\?(?:php|=))(?:(?!\{#|<%|<\?)[^`]){0,5000}?(?:#\}|--\}\}|%>|\?>)",
    re.DOTALL,
)


def blanked(text: str) -> str:
    """Every other character keeps its offset."""
    return EXPRESSION.sub(lambda expression: BLANK * len(expression[0]), text)
