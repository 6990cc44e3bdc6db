"""How closely the tokenizer and the scores agree with pycocoevalcap's.

    python -m benchmarks.score_agreement DATA [RECORDS.jsonl]

DATA holds coco/, flickr8k/ and news/. RECORDS are Cutline's captions of the photos in coco/. Needs Java.
"""

import json
import sys
from difflib import SequenceMatcher
from pathlib import Path

from cutline.datasets import read_dataset
from cutline.metrics import score, tokenize
from cutline.metrics.alignment import align
from tests.metrics.toolkit import largest_differences, toolkit_scores, toolkit_tokens


def compare_tokens(name: str, texts: list[str]) -> None:
    # The toolkit loses its place at any line break but "\n".
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    expected = toolkit_tokens({"all": lines})["all"]
    pairs = zip(expected, (" ".join(tokenize(line)) for line in lines), strict=True)
    differing = [(theirs.split(" "), ours.split(" ")) for theirs, ours in pairs if theirs != ours]
    print(f"{name}: {len(differing)} of {len(lines):,} lines differ")
    for theirs, ours in differing:
        for change, start, end, our_start, our_end in SequenceMatcher(None, theirs, ours).get_opcodes():
            if change != "equal":
                place = "at the end" if end == len(theirs) else "inside"
                print(f"    {place}: toolkit {theirs[start:end]}, Cutline {ours[our_start:our_end]}")


def compare_scores(name: str, predictions: dict[str, tuple[str, ...]], references: dict[str, tuple[str, ...]]) -> None:
    expected = toolkit_scores(toolkit_tokens(predictions), toolkit_tokens(references))
    corpus, per_image = largest_differences(score(predictions, references), expected, list(references))
    print(f"{name}, {len(references):,} images: largest difference {corpus:.1e}, and {per_image:.1e} for one image")


def main(data: Path, records: Path | None = None) -> None:
    articles = (data / "news" / "articles.jsonl").read_bytes().splitlines()
    editors = read_dataset(data / "news" / "references.json").entries
    flickr = read_dataset(data / "flickr8k" / "Flickr8k.token.txt").entries
    compare_tokens("COCO captions", [(data / "coco" / "other_captions.txt").read_text(encoding="utf-8")])
    compare_tokens("Flickr8k captions", [caption for entry in flickr for caption in entry.captions])
    compare_tokens("News paragraphs", [json.loads(article)["content"] for article in articles])
    compare_tokens("News captions", [entry.captions[0] for entry in editors])

    first, others = ({entry.image: entry.captions[part] for entry in flickr} for part in (slice(1), slice(1, None)))
    compare_scores("Flickr8k, one reference as the prediction", first, others)
    if records:
        images = align(read_dataset(records), read_dataset(data / "coco" / "captions.json")).images
        predictions = {image.reference.image: image.prediction.captions[:1] for image in images}
        references = {image.reference.image: image.reference.captions for image in images}
        compare_scores("Cutline's COCO captions", predictions, references)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
