"""pycocoevalcap, as the reference that the tests and benchmarks compare with."""

import shutil
from importlib.util import find_spec

AVAILABLE = bool(find_spec("pycocoevalcap") and shutil.which("java"))


def toolkit_tokens(captions_by_image):
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    wrapped = {image: [{"caption": caption} for caption in captions] for image, captions in captions_by_image.items()}
    return PTBTokenizer().tokenize(wrapped)


def toolkit_scores(predictions, references):
    """From tokenized captions, each score for the corpus and for each image, in the order of `references`."""
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    bleus = zip(*Bleu().compute_score(references, predictions, verbose=0), strict=True)
    return {f"bleu_{n}": bleu for n, bleu in enumerate(bleus, start=1)} | {
        "rouge_l": Rouge().compute_score(references, predictions),
        "cider": Cider().compute_score(references, predictions),
    }


def largest_differences(scores, expected, images):
    """How far `scores` lies from the toolkit's: for the corpus, and for any one image."""
    ours = {image.image: image.scores for image in scores.per_image}
    corpus = max(abs(scores[name] - value) for name, (value, _) in expected.items())
    per_image = max(
        abs(ours[image][name] - value)
        for name, (_, values) in expected.items()
        for image, value in zip(images, values, strict=True)
    )
    return corpus, per_image
