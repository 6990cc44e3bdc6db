"""`cutline evaluate`: a run's own words for a split of a data set, with nothing cleaned up, and their scores."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cutline import metrics
from cutline.errors import CutlineError
from cutline.record import Record, TextLine
from cutline.runtime.progress import progress
from cutline.training.data.example import Example, Inputs
from cutline.training.data.layouts import find_examples, with_photos
from cutline.training.data.splits import Split, for_scoring, report
from cutline.training.features.load import FeatureSample, choose_source, load_samples, missing_inputs
from cutline.training.method import Method
from cutline.training.run_folder import FeatureSpec, RunFolder
from cutline.training.stress import stressed

BATCH = 32


@dataclass(frozen=True)
class Prediction:
    example: Example
    record: Record
    measures: Mapping[str, float]


def samples_for(run: RunFolder, model: Method[Any], inputs: Inputs, split: Split) -> list[FeatureSample]:
    """With the features that the run was trained on, unless `inputs` names others of their kind."""
    trained_on, settings = run.description().features, model.settings
    regions = inputs.features or (Path(trained_on.regions) if trained_on.regions else None)
    tokens = inputs.text_features or (Path(trained_on.tokens) if trained_on.tokens else None)
    examples = for_scoring(find_examples(inputs.data), split, run.learnt())
    if regions is None:
        examples = with_photos(examples, inputs.data, inputs.images)
    source = choose_source(examples, regions, tokens, settings, with_text=model.reads_text)
    if source.kind != trained_on.kind:
        raise _other_features(run, trained_on, f"{source.kind} features")
    if source.kind != "siglip" and settings.stress.of_the_photo():
        raise CutlineError("stress.blur, stress.contrast and stress.jpeg_quality need a run that looks at the photos")
    missing = missing_inputs(examples, source)
    if not inputs.skip_bad:
        report(missing, skip=False)
    samples, faults = load_samples([example for example in examples if example.image not in missing], source)
    report(missing | faults, skip=inputs.skip_bad)
    if not samples:
        raise CutlineError(f"no image of the {split} split can be used")
    if (width := samples[0].features().width) != trained_on.width:
        raise _other_features(run, trained_on, f"features of width {width}")
    return samples


def write_all(model: Method[Any], samples: Sequence[FeatureSample], n: int = 1) -> Iterator[Prediction]:
    has_references = any(sample.example.captions for sample in samples)
    with progress("Captioning", len(samples)) as advance:
        for start in range(0, len(samples), BATCH):
            batch = samples[start : start + BATCH]
            images = [sample.features() for sample in batch]
            names = [sample.example.image for sample in batch]
            given = [stressed(image, model.settings.stress, name) for image, name in zip(images, names, strict=True)]
            references = [sample.example.captions for sample in batch if has_references]
            for sample, image, written in zip(batch, images, model.write(given, n, None, references), strict=True):
                # The undamaged tokens, so that Cover Ratio gives no credit for copying a misread one.
                text = tuple(TextLine(word, image.box(token), 1) for token, word in enumerate(image.words))
                record = Record(
                    image=sample.example.image, captions=written.captions, text=text, concepts=written.concepts
                )
                yield Prediction(sample.example, record, written.measures)
            advance(len(batch))


def score(results: Sequence[Prediction], settings: metrics.Settings | None = None) -> metrics.Scores | None:
    """The usual scores, and the means of the model's own measures. None if the split has no captions."""
    references = {result.example.image: result.example.captions for result in results if result.example.captions}
    if not references:
        return None
    scores = metrics.score([result.record for result in results], references, settings)
    measures = [result.measures for result in results]
    names = sorted({name for each in measures for name in each})
    means = {name: fmean(each[name] for each in measures if name in each) for name in names}
    return replace(scores, corpus={**scores.corpus, **means})


def records(results: Sequence[Prediction]) -> str:
    return "".join(result.record.to_json() + "\n" for result in results)


def submission(results: Sequence[Prediction]) -> str:
    """The results file that the servers of COCO and TextCaps take, and that `cutline score` reads."""
    rows = ({"image_id": _id(result.example), "caption": result.record.captions[0].text} for result in results)
    return "[\n" + ",\n".join(json.dumps(row) for row in rows) + "\n]\n"


def _id(example: Example) -> str | int:
    """COCO's ids are numbers. TextCaps' are 16 hexadecimal digits, which can all happen to be decimal ones."""
    if example.id and example.id.isascii() and example.id.isdigit() and len(example.id) < 16:
        return int(example.id)
    return example.id or example.image


def _other_features(run: RunFolder, trained_on: FeatureSpec, given: str) -> CutlineError:
    return CutlineError(
        f"{run.folder} was trained on {trained_on.kind} features of width {trained_on.width}, and cannot use {given}"
    )
