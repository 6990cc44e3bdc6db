"""A trained run, put to work on a photo."""

import threading
from collections.abc import Sequence

from PIL.Image import Image

from cutline.encoders.reading import ReadLine
from cutline.errors import CutlineError
from cutline.training.features.extractor import Extractor, words_of
from cutline.training.method import Written
from cutline.training.run import Run


class TrainedModel:
    def __init__(self, run: Run, device: str | None = None) -> None:
        if (kind := run.description().features.kind) != "siglip":
            inputs = "OCR tokens alone" if kind == "none" else f"{kind} features, which Cutline cannot extract"
            raise CutlineError(f"{run.folder} was trained on {inputs}; `cutline evaluate` runs it on a data set")
        self._model = run.load(device=device or "cpu")
        self._extractor = Extractor(self._model.settings.data.encoder)
        self._lock = threading.Lock()
        self.reads_text = self._model.reads_text

    def write(self, picture: Image, lines: Sequence[ReadLine], n: int) -> Written:
        with self._lock:
            features = self._extractor.features(picture, *words_of(lines))
        if features.width != self._model.feature_width:
            raise CutlineError(
                f"{self._model.settings.data.encoder} is no longer the encoder that the run was trained on"
            )
        return self._model.write([features], n)[0]
