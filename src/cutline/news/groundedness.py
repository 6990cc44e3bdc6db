"""VG-Cap's entity scorer: S(e) = max(0, sum of w_f * phi_f(e)), and the top 10 of those that reach 3."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from cutline.language.words import FUNCTION_WORDS, fold
from cutline.news.article import Article
from cutline.news.digest import Digest, Picture
from cutline.news.mentions import TOKEN, Mention, Name, NameFinder, name_key
from cutline.record import Entity

THRESHOLD = 3.0
TOP_K = 10

FeatureWeights = Mapping[str, float]
EntityFeatures = dict[str, float]

PAPER: FeatureWeights = {
    "editor_caption": 10,
    "editor_caption_partial": 6,
    "description": 8,
    "description_partial": 4,
    "answers": 3,
    "summary": 1.5,
    "first_fifth": 2,
    "first_half": 1,
    "type_person": 3,
    "type_gpe": 2.5,
    "type_event": 2.5,
    "type_org": 2,
    "type_loc": 2,
    "type_date": 1,
    "type_other": 0.5,
    "words_beyond_three": -0.1,
}
DEFAULT: FeatureWeights = {
    # Set by judgement. Direct evidence passes the threshold whatever else is true of the name.
    "editor_caption": 12,
    "user_context": 12,
    "text_in_picture": 6.5,
    "seen_in_picture": 6.5,
    "editor_caption_partial": 2,
    "photo_credit": 12,
    "person_in_passing": -1.5,
    "long_form": 2,  # a caption of three times the length has about three times the odds of having a name
    # Fitted to editors' captions by logistic regression, with the types then raised so that more leads pass.
    "headline": 0.5,
    "summary": 1.25,
    "first_paragraph": 0.5,
    "earliness": 0.5,
    "mention_count": 1,
    "mention_share": 1,
    "acronym": -1,
    "image_similarity": 1.25,
    "person_in_picture": 3.5,
    "type_person": -0.25,
    "type_gpe": 0.75,
    "type_event": -1,
    "type_org": -0.25,
    "type_loc": -0.25,
    "type_date": -0.75,
    "type_other": -0.5,
}

DIRECT_EVIDENCE = frozenset({"editor_caption", "user_context", "text_in_picture", "seen_in_picture", "photo_credit"})
NEEDED = "in_news_sentence"
"""The feature that takes a name to the threshold because the best sentence has it."""

NEAR_TOP, FAR_DOWN = 100, 12_800  # characters
LIKENESS_UNIT = 0.05  # SigLIP's cosine is about 0 for a text that has nothing to do with the picture


def score_entities(
    features: Mapping[Name, EntityFeatures], weights: FeatureWeights, *, keep_all: bool = False
) -> Mapping[Name, Entity]:
    """Every candidate, best first. `keep_all` selects them all, as the paper's "Unfiltered" ablation does."""
    scored = []
    for name, values in features.items():
        parts = {key: round(weights[key] * value, 2) for key, value in values.items() if weights.get(key) and value}
        scored.append((name, max(round(sum(parts.values()), 2), 0.0), parts))
    entities = {}
    for rank, (name, score, parts) in enumerate(sorted(scored, key=lambda row: -row[1])):
        selected = keep_all or (score >= THRESHOLD and rank < TOP_K)
        reason = f"scores under {THRESHOLD:g}" if score < THRESHOLD else f"not among the best {TOP_K}"
        entities[name] = Entity(name.text, name.type, score, selected, parts, None if selected else reason)
    return entities


def measure_features(
    names: NameFinder, article: Article, digest: Digest, picture: Picture, *, long_form: bool = False
) -> dict[Name, EntityFeatures]:
    """phi_f(e) for the paper's features and for ours. The weights decide which of them count."""
    features: dict[Name, EntityFeatures] = {
        name: {f"type_{name.type.lower()}": 1, "long_form": long_form} for name in names.names
    }
    for name, feature, value in (
        *_in_context(names, article, digest, picture),
        *_in_article(names, article, picture.portrait),
        *_in_itself(names, picture),
    ):
        features[name][feature] = value
    return features


def _in_context(
    names: NameFinder, article: Article, digest: Digest, picture: Picture
) -> Iterator[tuple[Name, str, float]]:
    texts = {
        "editor_caption": picture.notes.text,
        "description": picture.description,
        "answers": "\n".join(digest.answers.values()),
        "summary": digest.summary,
        "headline": article.headline,
        "text_in_picture": picture.text.upper(),
        "seen_in_picture": picture.seen,
        "user_context": picture.context,
        "photo_credit": picture.notes.credit,
    }
    for feature, text in texts.items():
        exact = {mention.name for mention in names.find(text)}
        yield from ((name, feature, 1) for name in exact)
        if feature in ("editor_caption", "description"):
            capitalised = (word for word in TOKEN.findall(text) if len(word) > 2 and not word.islower())
            words = set(map(fold, capitalised)) - FUNCTION_WORDS
            partial = (name for name in names.names if name not in exact and words.intersection(name_key(name.text)))
            yield from ((name, f"{feature}_partial", 1) for name in partial)


def _in_article(names: NameFinder, article: Article, portrait: float) -> Iterator[tuple[Name, str, float]]:
    text = article.text
    mentions: dict[Name, list[Mention]] = defaultdict(list)
    for mention in names.find(text):
        mentions[mention.name].append(mention)
    most = max(map(len, mentions.values()), default=1)
    most_of_a_person = max((len(found) for name, found in mentions.items() if name.type == "PERSON"), default=1)
    first_paragraph_end = (text + "\n").find("\n", article.body_start)
    for name, found in mentions.items():
        if found[0].start < len(text) / 2:
            yield name, "first_fifth" if found[0].start < len(text) / 5 else "first_half", 1
        yield name, "earliness", max(math.log2(FAR_DOWN / (NEAR_TOP + found[0].start)), 0)
        yield name, "mention_count", math.log2(len(found))
        yield name, "mention_share", len(found) / most
        yield name, "first_paragraph", any(article.body_start <= it.start < first_paragraph_end for it in found)
        if name.type == "PERSON":
            yield name, "person_in_passing", len(found) == 1 and found[0].start > first_paragraph_end + NEAR_TOP
            yield name, "person_in_picture", portrait * len(found) / most_of_a_person


def _in_itself(names: NameFinder, picture: Picture) -> Iterator[tuple[Name, str, float]]:
    for name in names.names:
        words = name.text.split()
        yield name, "words_beyond_three", max(len(words) - 3, 0)
        yield name, "acronym", name.text.isupper()
        if name.text in picture.likeness:
            yield name, "image_similarity", picture.likeness[name.text] / LIKENESS_UNIT
