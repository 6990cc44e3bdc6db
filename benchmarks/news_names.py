"""How well news captions' names agree with the editors', and VG-Cap's ablation.

python benchmarks/news_names.py DATA WORK [--first N] [--quick]

DATA holds news/. WORK keeps the models' answers, and gets one file of records for each row of the table.
The scorer was tuned on the articles at even positions, so "odd" is the figure to trust.
"""

import argparse
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import mean

from news_models import KeptNer, KeptQa, KeptSiglip, Memory, NoAnswers

from cutline.encoders.reading import ReadLine, ReadWord
from cutline.engines.onnx.engine import OnnxEngine
from cutline.news.archive.corpus import read_corpus
from cutline.news.article import Article
from cutline.news.desk import DOUBTFUL, UNRELATED, NewsDesk
from cutline.news.digest import Picture
from cutline.news.groundedness import DEFAULT, measure_features, score_entities
from cutline.news.selection import EVEN_ODDS_SCORE, Gate
from cutline.news.writing.compose import Composer
from cutline.news.writing.length import Length
from cutline.photos.decode import decode
from cutline.record import Caption, Entity, Record
from cutline.writing.brief import Brief
from cutline.writing.check import check
from cutline.writing.facts import Facts

ANY_SCENE = "Something of an ordinary size is in the middle of it."  # 11 words, and no name
STOP_WORDS = set("the and for with from this that new his her our you but".split())


class Unbounded(Length):
    """A newsroom caption of any length."""

    is_long = False


@dataclass
class Sample:
    path: Path
    raw: dict
    article: Article
    reference: str

    def name_words(self, caption):
        """Those of its words that the article capitalises in mid-sentence and never writes in lower case."""
        content, caption = self.raw["content"], caption.lower().replace("’", "'")
        names = {word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][^\W\d_]{2,}", content)}
        used = set(re.findall(r"[^\W_]+", caption + " " + caption.replace("'", "")))
        return (names & used) - set(re.findall(r"\b[a-z]+\b", content)) - STOP_WORDS

    @property
    def holds_its_caption(self):
        return re.sub(r"\W", "", self.reference) in re.sub(r"\W", "", self.raw["content"])


class Bench:
    """The data set, and a news desk whose models remember."""

    def __init__(self, description):
        parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
        parser.add_argument("data", type=Path)
        parser.add_argument("work", type=Path)
        parser.add_argument("--first", type=int, help="use only the first N articles")
        parser.add_argument("--quick", action="store_true", help="a fixed scene sentence, no OCR and no answers")
        self.arguments = parser.parse_args()
        folder, self.memory = self.arguments.data / "news", Memory(self.arguments.work)
        self.siglip = KeptSiglip(self.memory)
        qa = NoAnswers() if self.arguments.quick else KeptQa(self.memory)
        self.desk = NewsDesk(lambda: OnnxEngine, self.siglip, KeptNer(self.memory), qa)
        references = json.loads((folder / "references.json").read_bytes())
        rows = map(json.loads, (folder / "articles.jsonl").read_bytes().splitlines())
        stories = (entry() for entry in list(read_corpus(folder / "articles.jsonl"))[: self.arguments.first])
        self.samples = [
            Sample(story.photos[0].path, raw, story.article, references[story.photos[0].path.name]["caption"])
            for story, raw in zip(stories, rows, strict=False)
        ]

    def scene(self, sample):
        """The photo's plain record: the scene's sentence and the text in the picture."""
        if self.arguments.quick:
            return Record(image=str(sample.path), captions=(Caption(ANY_SCENE),))
        line = self.memory.recall("scene", sample.path.name, lambda: captioner().caption(sample.path).to_json())
        return Record.from_json(line)

    def vector(self, sample):
        return self.siglip.embed_images([decode(sample.path)])[0]

    def story(self, sample):
        scene = self.scene(sample)
        picture = Picture(scene.captions[0].text, lines_of(scene))
        return self.desk.study(sample.article, picture, self.vector(sample))

    def caption(self, sample, story_of=None, preset="default", **options):
        """As `cutline caption PHOTO --article FILE` does it."""
        raw = (story_of or sample).raw
        article = self.desk.open(None, f"{raw['title']}\n\n{raw['content']}", None)
        scene, brief = self.scene(sample), Brief(**options)
        seen = Facts(lines=lines_of(scene))
        facts = self.desk.gather(article, decode(sample.path), "", seen, scene.captions, brief, preset=preset)
        captions, _ = self.desk.writer(None).write(facts, brief)
        return facts.record(scene.image, [check(caption, facts) for caption in captions])

    def ablated(self, sample, *, gated=True, length=Length()):  # noqa: B008
        story, scene = self.story(sample), self.scene(sample)
        entities = score_entities(measure_features(story.names, story.article, story.digest, story.picture), DEFAULT)
        gate = Gate(entities if gated else {it: Entity(it.text, it.type, EVEN_ODDS_SCORE, True) for it in entities})
        composer = Composer(story.article, story.picture, gate)
        caption = composer.finished(composer.extracted(scene.captions[0], length), scene.captions[0])
        return replace(scene, captions=(caption,), entities=gate.entities, article_text=story.article.text)


def lines_of(record):
    return tuple(
        ReadLine((ReadWord(line.text, line.box, line.confidence),), line.box, line.box[3] - line.box[1])
        for line in record.text
    )


@cache
def captioner():
    from cutline import Captioner

    return Captioner()


def f1(pairs):
    sets = [(it.name_words(record.captions[0].text), it.name_words(it.reference)) for it, record in pairs]
    return 2 * sum(len(ours & theirs) for ours, theirs in sets) / sum(len(ours) + len(theirs) for ours, theirs in sets)


def named(record, selected):
    """The selected or the rejected names that stand in the caption, by a plain search."""
    names = (entity.name for entity in record.entities if entity.selected == selected)
    return [name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", record.captions[0].text)]


def unsourced(record):
    """Capitalised words in mid-sentence that neither the article nor the picture has."""
    sources = " ".join([record.article_text or "", *(line.text for line in record.text)]).lower()
    return [
        word for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", record.captions[0].text) if word.lower() not in sources
    ]


def report(bench, label, records):
    pairs = list(zip(bench.samples, records, strict=True))
    lines = "".join(record.to_json() + "\n" for record in records)
    (bench.arguments.work / f"{label.replace(' ', '-')}.jsonl").write_text(lines, "utf-8")
    row = {
        "F1": f1(pairs),
        "even": f1(pairs[::2]),
        "odd": f1(pairs[1::2]),
        "caption not in article": f1([pair for pair in pairs if not pair[0].holds_its_caption]),
        "selected": mean(sum(entity.selected for entity in record.entities) for record in records),
        "used": mean(len(named(record, True)) for record in records),
        "words": mean(len(record.captions[0].text.split()) for record in records),
        "most words": max(len(record.captions[0].text.split()) for record in records),
        "with warnings": sum(bool(record.captions[0].warnings) for record in records),
    }
    faults = {
        "rejected": [name for record in records for name in named(record, False)],
        "in no source": [word for record in records for word in unsourced(record)],
    }
    print(label, json.dumps({key: round(value, 3) for key, value in row.items()} | faults), flush=True)


def main():
    bench = Bench(__doc__)
    samples = bench.samples
    print(f"{len(samples)} articles, of which {sum(it.holds_its_caption for it in samples)} hold their photo's caption")
    headlines = [
        Record(image=str(it.path), captions=(Caption(it.raw["title"]),), article_text=it.raw["title"]) for it in samples
    ]
    report(bench, "headline", headlines)
    report(bench, "default", records := [bench.caption(sample) for sample in samples])
    report(bench, "gate off", [bench.ablated(sample, gated=False) for sample in samples])
    report(bench, "length control off", [bench.ablated(sample, length=Unbounded(1000)) for sample in samples])
    report(bench, "paper preset", [bench.caption(sample, preset="paper") for sample in samples])
    strangers = [bench.caption(sample, story_of=samples[at - 7]) for at, sample in enumerate(samples)]
    for label, found in (("its own article", records), ("another photo's article", strangers)):
        left_out, doubted = (mean(note in it.captions[0].warnings for it in found) for note in (UNRELATED, DOUBTFUL))
        print(f"With {label}: left out as unrelated {left_out:.3f}, kept with a warning {doubted:.3f}")


if __name__ == "__main__":
    main()
