"""The candidate entities of an article: from NER, dates, keyword lists and capital letters, merged by substring."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cutline.encoders.ner import Ner
from cutline.language.sentences import sentence_spans
from cutline.language.words import FUNCTION_WORDS, MONTH, fold
from cutline.news.article import Article
from cutline.news.mentions import TOKEN, Name, NameFinder, NameType, is_part, name_key

TAGGED_SENTENCES, TAGGED_FOR_A_SHORT_CAPTION = 30, 10  # later names are still found, by their capitals

WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:1[5-9]|20)\d\d"
DATE = re.compile(
    rf"(?<![\w£$€.,])(?:{_DAY} {MONTH}(?:,? {_YEAR})?|{MONTH}\.? {_DAY}(?:, {_YEAR})?|{MONTH} {_YEAR}|{WEEKDAY}"
    rf"|(?<=[a-z] )(?!Jan\b){MONTH}(?! [A-Z])|{_YEAR}s?)(?![\w%])"
)
EVENT_WORDS = re.compile(
    r"\b(?:Cup|Championships?|Games|(?:Para|O)lympics|Prix|Festival|War|Summit|Open|Awards?|Election|Coronation|Tour"
    r"|Masters|Marathon|Conference|Show|Day|Week|Bowl|Derby|Classic|Jubilee|Storm|Hurricane|Cyclone|C[Oo][Pp]\d+)\b"
)
LANDMARK_WORDS = re.compile(
    r"\b(?:River|Sea|Ocean|Lake|Mount|Mountains?|Valley|Forest|Desert|Bay|Reef|Park|Street|Road|Square|Bridge|Farms?"
    r"|Palace|Castle|Abbey|Cathedral|Stadium|Airport|Hospital|House|Hall|Beach|Gardens?|Arctic|Earth|Mars)\b"
)
TITLES = frozenset(
    "mr mrs ms miss dr sir dame lord lady prof professor rev president prime minister secretary chancellor senator "
    "governor mayor judge chief executive director captain general inspector detective sergeant mp mps ceo tv "
    "i i'm i've i'd i'll file photo".split()
)
CAPITALISED_RUN = re.compile(r"(?<![\w'’])[^\W\d_a-z]\w*(?:[ -][^\W\d_a-z]\w*)*")
NER_TYPES: dict[str, NameType] = {"PER": "PERSON", "ORG": "ORG", "LOC": "GPE", "MISC": "OTHER"}


def find_names(
    article: Article,
    ner: Ner | None,
    notes: Sequence[str] = (),
    keywords: Iterable[Name] = (),
    most: int = TAGGED_SENTENCES,
) -> NameFinder:
    """The names in the article, and in `notes` on the photo. A keyword counts only if one of them has it."""
    # The headline comes last: its capitals and clipped grammar mislead NER.
    texts = [*notes, article.text[article.body_start :], article.headline]
    sentences = [line[start:end] for text in texts for line in text.split("\n") for start, end in sentence_spans(line)]
    everything = "\n".join(sentences)
    common = {fold(word) for word in TOKEN.findall(everything) if word.islower()} | FUNCTION_WORDS | TITLES

    found = [mention.name for mention in NameFinder(keywords).find(everything)]
    found += _tagged(sentences, ner, common, most) if ner else []
    found = [name for name in found if name.type != "DATE" and not DATE.fullmatch(name.text)]
    found += [Name(date, "DATE") for date in DATE.findall(everything)]
    known = NameFinder(_merge(found, common))
    return NameFinder(_merge([*found, *(name for one in sentences for name in _missed(one, known, common))], common))


def tag_names(text: str, ner: Ner) -> Iterator[Name]:
    for tag in ner.tag(text):
        words = re.sub(r"['’]s?$", "", text[tag.start : tag.end]).strip(" .,-'’\"").split()
        while tag.label == "PER" and words and fold(words[0]) in TITLES:
            del words[0]
        name = " ".join(words)
        if len(fold(name)) > 1 and not name.islower() and name not in ("The", "An"):
            yield Name(name, _refined(NER_TYPES[tag.label], name))


def _tagged(sentences: list[str], ner: Ner, common: set[str], budget: int) -> Iterator[Name]:
    """NER on each sentence that has a new capitalised word, which is about half of them."""
    seen: set[str] = set()
    for sentence in sentences:
        words = TOKEN.findall(DATE.sub("", sentence))
        new = {word for at, word in enumerate(words) if word[0].isupper() and (at or fold(word) not in common)} - seen
        if budget and any(fold(word) not in TITLES for word in new):
            seen, budget = seen | new, budget - 1
            yield from tag_names(sentence, ner)


def _missed(sentence: str, known: NameFinder, common: set[str]) -> Iterator[Name]:
    """Capitalised words in mid-sentence that belong to no known name. The gate can stop only what it knows."""
    if not any(word.islower() and word not in FUNCTION_WORDS for word in TOKEN.findall(sentence)):
        return  # in title case, or in capitals
    for mention in known.find(sentence):
        sentence = sentence[: mention.start] + "_" * (mention.end - mention.start) + sentence[mention.end :]
    for run in CAPITALISED_RUN.finditer(sentence):
        words = [word for word in run[0].split() if fold(word) not in TITLES]
        opens = not re.search(r"[\w,] \(?$|\w-$", sentence[: run.start()])
        words = words[1:] if opens and run[0].split()[:1] == words[:1] else words
        name = " ".join(words)
        is_office = run[0].split()[-1].lower() in TITLES  # "Environment Secretary"
        is_common = common.issuperset(name_key(name))
        if name in run[0] and name[:1].isupper() and len(name) > 1 and not (is_office or is_common):
            yield Name(name, _refined("OTHER", name))


def _refined(type: NameType, name: str) -> NameType:
    """The NER model has no label for events, and one for both towns and landmarks."""
    if type in ("OTHER", "ORG") and EVENT_WORDS.search(name):
        return "EVENT"
    return "LOC" if type in ("GPE", "OTHER") and LANDMARK_WORDS.search(name) else type


def _merge(found: list[Name], common: set[str]) -> list[Name]:
    """One name for each thing. A short form joins a longer name only if there is just one that it can stand for."""
    groups = defaultdict(list)
    for name in found:
        groups[name_key(name.text)].append(name)
    names = {
        key: Name(
            min((name.text for name in group), key=str.isupper), Counter(n.type for n in group).most_common(1)[0][0]
        )
        for key, group in groups.items()
        if key and not (len(key) == 1 and key[0] in common and group[0].type == "OTHER") and not {*key} <= TITLES
    }
    aliases: dict[tuple[str, ...], list[str]] = {}
    for key in sorted(names, key=len, reverse=True):
        owners = [longer for longer in aliases if is_part(key, longer) and _stands_for(names[key], names[longer])]
        if len(owners) == 1:
            aliases[owners[0]].append(names[key].text)
        else:
            aliases[key] = []
    word_counts = Counter(word for key in aliases for word in set(key))
    for key, known in aliases.items():
        words = names[key].text.split()
        if names[key].type == "PERSON" and len(words) > 1:  # a writer may shorten a name that the article never does
            ends = (word for word in (words[0], words[-1]) if len(word) > 2 and word not in known)
            known += [word for word in ends if fold(word) not in common and word_counts[fold(word)] == 1]
    return [Name(name.text, name.type, tuple(aliases[key])) for key, name in names.items() if key in aliases]


def _stands_for(short: Name, long: Name) -> bool:
    """ "Faldo" can stand for "Nick Faldo", but "York" cannot stand for "New York"."""
    if long.type == "PERSON":
        return short.type not in ("GPE", "DATE")
    if long.type in ("GPE", "DATE") or short.type in ("PERSON", "GPE", "DATE"):
        return False
    is_last_word = short.type == "OTHER" != long.type and long.text.endswith(short.text)  # "Saints"
    return short.type == long.type != "OTHER" or is_last_word or len(short.text.split()) > 1
