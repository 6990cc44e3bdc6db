"""VG-Cap for a larger model: the article's context and its selected names go in the prompt, and gate the reply."""

from collections.abc import Iterator
from dataclasses import replace

from cutline.language.edits import find
from cutline.language.sentences import sentence_spans, sentences
from cutline.language.words import count_words
from cutline.news.digest import first_words
from cutline.news.writing.length import Draft, normalise
from cutline.news.writing.story import read_draft
from cutline.pipeline.news.facts import NewsFacts
from cutline.record import Evidence

LEAD_WORDS = 70
WORDS_TOLD_PER_WORD_ASKED = 4


def with_context(facts: NewsFacts, words: int) -> NewsFacts:
    """The model would copy a gap, so it gets whole sentences, and the names of the opening are selected too."""
    story = facts.article.text
    if not story:
        return facts
    ends = [end for _, end in sentence_spans(first_words(story, 2 * LEAD_WORDS))]
    lead = story[: next((end for end in ends if count_words(story[:end]) >= LEAD_WORDS), ends[-1])]
    gate = facts.gate if facts.as_paper else facts.gate.admitting(lead)

    def passing(text: str) -> str:
        kept: list[str] = []
        for sentence in dict.fromkeys(sentences(text)):
            if count_words(" ".join(kept)) < WORDS_TOLD_PER_WORD_ASKED * words and not gate.rejected(sentence):
                kept.append(sentence)
        return " ".join(kept)

    digest = {"summary": facts.digest.summary, **facts.digest.answers} if facts.as_paper else {}
    background = (
        ("The article's headline", passing(facts.article.headline)),
        ("From the article", passing(story[facts.article.body_start :])),
        *((f"The article's {label}", passing(text)) for label, text in digest.items()),
        ("A description of the picture", passing(facts.picture.description)),
        ("The only names to take from the article", "; ".join(name.text for name in gate.selected) or "none"),
    )
    return replace(facts, gate=gate, background=background)


def normalised(draft: str, facts: NewsFacts, words: int) -> str:
    """The paper's last step. The first sentence stays, others may go, and the article's fill what room is left."""
    first, *rest = read_draft(draft, facts.gate)
    opening = Draft(first.words, first.names, (first,))
    return " ".join(it.text for it in normalise(opening, [*rest, *facts.sentences], facts.gate, words))


def cited_names(text: str, facts: NewsFacts) -> Iterator[Evidence]:
    """Each name in the text, with its place in the article under any of its spellings."""
    story = facts.article.text
    places = {mention.name: mention.span for mention in reversed(facts.gate.mentions(story))}
    for mention in facts.gate.mentions(text):
        if span := next(iter(find(text[mention.start : mention.end], story)), places.get(mention.name)):
            yield Evidence(*mention.span, "article", span=span)
