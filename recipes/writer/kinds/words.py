"""Invented names, dates and amounts, and the small grammar that captions need."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random

NUMBERS = "no one two three four five six seven eight nine ten".split()
_STARTS = "b br c cl d dr f fl g gr h j k l m n p pr qu r s st t tr v w z sh th".split()
_ENDS = "a o ia ex on ly ra na lo vik ton ford den mar is um ette wick berg ino ero ix el an by".split()
_PLAIN = """Harbor Maple Golden Oak River Summit Bright Green Silver North Willow Cedar Sunny Royal Stone Meadow Fox
Lucky Union Park Lake Copper Crown Pine Amber Star Valley Eagle Coral Iron Clover Prime Happy Grand Wild""".split()
_DATES = (
    "%d/%m/%Y|%m/%d/%Y|%d/%m/%y|%Y-%m-%d|%d-%m-%Y|%d.%m.%Y|%d %b %Y|%B %-d, %Y|%-d %B %Y|%d-%b-%y|%d/%m/%Y|%-m/%-d/%y"
)
_PROSE = """Thank you for your patience while we looked into this matter.|The work is expected to take several weeks.
Please keep this copy for your records.|Further details are given in the next section.|Most of these changes were small.
We will write again if anything changes.|Few people at the time thought that it would last.|The reasons are not clear.
It is best to start early and to allow plenty of time.|Each case is considered on its own merits.
Our office is open on weekdays.|This approach has both costs and benefits.|Others have taken a different view.
The same pattern can be seen in many places.|Questions may be sent to the address above.|Much remains to be done."""


def pick(rng: Random, choices: str, separator: str = "|") -> str:
    """One of the choices, which are parted by the separator or by line breaks."""
    return some(rng, choices, 1, separator)[0]


def some(rng: Random, choices: str, count: int, separator: str = "|") -> list[str]:
    """Up to `count` different choices."""
    parts = choices.replace("\n", separator).split(separator)
    return rng.sample(parts, min(count, len(parts)))


def coined(rng: Random) -> str:
    """A word that can be pronounced and means nothing."""
    middle = rng.choice(("", "", rng.choice("lmnrtv") + rng.choice("aeio")))
    return (rng.choice(_STARTS) + rng.choice("aeiou") + middle + rng.choice("lmnrsdv") + rng.choice(_ENDS)).title()


def name(rng: Random, spaces: bool = True) -> str:
    """A brand."""
    joined = rng.choice(_PLAIN) + pick(rng, "way|field|wood|line|side|gate|leaf|works|dale|point|nest")
    single = [coined(rng), coined(rng), coined(rng), joined]
    return rng.choice([*single, " ".join(rng.sample(_PLAIN, 2)), coined(rng) + "'s"] if spaces else single)


def person(rng: Random) -> str:
    return f"{pick(rng, 'Ana|Tom|Mei|Omar|Priya|Jon|Sara|Luis|Nina|Ken|Ada|Ivan|Grace|Yusuf|Elena')} {coined(rng)}"


def address(rng: Random) -> list[str]:
    number, street = rng.randint(1, 480), name(rng, spaces=False)
    forms = (f"{number} {street} {pick(rng, 'Street|Road|Ave|Lane')}", f"No. {number}, {street} Plaza")
    return [rng.choice(forms), f"{coined(rng)} {rng.randint(10000, 99999)}"]


def day(rng: Random) -> str:
    return (date(2008, 1, 1) + timedelta(rng.randrange(6900))).strftime(pick(rng, _DATES))


def clock(rng: Random) -> str:
    return f"{rng.randint(7, 22):02}:{rng.randrange(60):02}"


def money(amount: float, form: str) -> str:
    """An amount in a form such as "${}". A currency that follows the amount takes a decimal comma."""
    return form.format(f"{amount:.2f}".replace(".", ",") if form.startswith("{} ") else f"{amount:,.2f}")


def prose(rng: Random, sentences: int) -> str:
    return " ".join(some(rng, _PROSE, sentences))


def listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def a(phrase: str) -> str:
    """The phrase after "a" or "an"."""
    vowel = phrase[0].lower() in "aeiou" and not phrase.lower().startswith(("uni", "use"))
    return f"{'an' if vowel else 'a'} {phrase}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def fitting(*captions: str) -> str:
    """The first caption of at most 22 words, or else the last."""
    return next((caption for caption in captions if len(caption.split()) <= 22), captions[-1])


def sometimes_long(rng: Random, *sentences: str) -> str:
    """For about a fifth of pictures, a description of up to five of the sentences and 70 words."""
    kept = [sentence for sentence in sentences if sentence][:5]
    while len(" ".join(kept).split()) > 70:
        kept.pop()
    text = " ".join(kept)
    return text if rng.random() < 0.38 and len(kept) >= 3 and len(text.split()) >= 40 else ""
