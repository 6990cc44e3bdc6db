"""The pipeline: a photo goes in, and a record comes out."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from PIL.Image import Image

from cutline.concepts.gate import ConceptGate
from cutline.encoders.reading import Reader, ReadLine
from cutline.engines.choose import LocalEngine, choose_engine
from cutline.engines.filters import Scatter
from cutline.engines.protocol import Engine, SteerableView, View
from cutline.errors import CutlineError, PhotoError, require_extra
from cutline.options import Options
from cutline.photos.decode import decode
from cutline.record import Caption, Concept, Record, TextLine
from cutline.signs.flat import is_blank, is_blurred, is_wordmark
from cutline.signs.writer import Writer
from cutline.training.marker import is_run
from cutline.writing.omit import omitted_spans
from cutline.writing.readings import tidy_lines
from cutline.writing.trained import finish_all, refuse_instructions
from cutline.writing.translate import needs_translating, translate

if TYPE_CHECKING:
    from cutline.concepts.keywords import ConceptFinder
    from cutline.news.desk import NewsDesk
    from cutline.training.photo import TrainedModel

Loaded = TypeVar("Loaded")

BLANK = "the picture is one flat colour, so anything that the caption sees in it is made up"
BLURRED = "the picture is blurred, so what the caption sees in it may be a guess"


class Captioner:
    """Captions photos. It loads its models when it first needs them and keeps them, and threads may share it.

    `model` is a name on the model hub, a model's folder or a training run. With `server`, the server looks it up.
    """

    def __init__(
        self,
        model: str | None = None,
        server: str | None = None,
        *,
        engine: LocalEngine | Engine | None = None,
        device: str | None = None,
        timeout: float | None = None,
        reader: Reader | None = None,
    ) -> None:
        def load_engine() -> Engine:
            if engine is None or isinstance(engine, str):
                return choose_engine(model, server, engine=engine, device=device, timeout=timeout)
            return engine

        self._engine = _Lazy(load_engine)
        self._reader = _Lazy(lambda: reader or _load_ocr())
        self._concepts = _Lazy(_load_concepts)
        self._desk = _Lazy(lambda: _load_desk(self._engine.get))
        self._trained = _Lazy(lambda: _load_run(str(model), engine, device)) if is_run(model) and not server else None

    @property
    def concurrency(self) -> int:
        """How many photos are worth captioning at once, on threads. Asking loads the engine."""
        return getattr((self._trained or self._engine).get(), "concurrency", 1)

    def caption(self, photo: str | os.PathLike[str] | bytes, **options: Any) -> Record:
        """Caption a file, given by its path or its bytes. The keywords are the fields of `Options`."""
        return self.run(photo, Options(**options))

    def run(self, photo: str | os.PathLike[str] | bytes, options: Options) -> Record:
        """A photo that cannot be captioned gives a record with an `error`; a wrong set-up raises CutlineError."""
        name = "" if isinstance(photo, bytes) else os.fspath(photo)
        if self._trained:
            refuse_instructions(options)
        desk = self._desk.get() if options.is_news else None
        try:
            picture = decode(photo if isinstance(photo, bytes) else Path(photo))
            if self._trained:
                return self._describe_as_trained(self._trained.get(), name, picture, options)
            record = self._describe(name, picture, desk.prepare(options) if desk else options)
            return desk.rewrite(record, picture, Path(name) if name else None, options) if desk else record
        except PhotoError as error:
            return Record(image=name, error=str(error))

    def _keywords(self, picture: Image, options: Options) -> tuple[Concept, ...]:
        if not (options.keywords or options.vocabulary or options.guided) or is_blank(picture):
            return ()
        found = self._concepts.get().find(picture, options.vocabulary)
        return tuple(concept for concept in found if not omitted_spans(concept.name, options.omit))

    def _describe(self, name: str, picture: Image, options: Options) -> Record:
        engine = self._engine.get()
        translating = needs_translating(options, capable=engine.capable)
        lines: Sequence[ReadLine] = tidy_lines(self._reader.get().read(picture))
        concepts = self._keywords(picture, options)
        view = engine.look(picture)
        gate = _concept_gate(view, concepts) if options.guided else None
        captions: list[Caption] = []
        for style in dict.fromkeys((options.style, *options.also)):
            writer = Writer(view, options, style, engine.capable, (Scatter(gate),) if gate else ())
            if style == "alt" and is_wordmark(picture, lines):
                written, lines = writer.transcribe(lines)
            else:
                written, lines = writer.write(lines, options.n if style == options.style else 1)
            captions += [translate(view, caption, options) for caption in written] if translating else written
        if gate:
            concepts = gate.credited([caption.text for caption in captions])
        return Record(image=name, captions=_warned(captions, picture, lines), text=_as_read(lines), concepts=concepts)

    def _describe_as_trained(self, model: "TrainedModel", name: str, picture: Image, options: Options) -> Record:
        lines = tidy_lines(self._reader.get().read(picture)) if model.reads_text else ()
        written = model.write(picture, lines, options.n)
        own = tuple(concept for concept in written.concepts if not omitted_spans(concept.name, options.omit))
        concepts = self._keywords(picture, options) or own
        captions = _warned(finish_all(written.captions, options), picture, lines)
        return Record(image=name, captions=captions, text=_as_read(lines), concepts=concepts)


def _warned(captions: Sequence[Caption], picture: Image, lines: Sequence[ReadLine]) -> tuple[Caption, ...]:
    doubts = (BLANK,) if not lines and is_blank(picture) else (BLURRED,) if is_blurred(picture) else ()
    return tuple(replace(caption, warnings=caption.warnings + doubts) for caption in captions)


def _as_read(lines: Sequence[ReadLine]) -> tuple[TextLine, ...]:
    return tuple(TextLine(line.text, line.box, round(line.confidence, 3)) for line in lines)


def _concept_gate(view: View, concepts: Sequence[Concept]) -> ConceptGate:
    if not isinstance(view, SteerableView):
        raise CutlineError("--guided needs the model's logits, which a server does not give; use --keywords")
    return ConceptGate(concepts, view.encode)


class _Lazy(Generic[Loaded]):
    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None

    def get(self) -> Loaded:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded


def _load_ocr() -> Reader:
    from cutline.encoders.ocr import Ocr

    return Ocr()


def _load_concepts() -> "ConceptFinder":
    from cutline.concepts.keywords import ConceptFinder

    return ConceptFinder()


def _load_run(folder: str, engine: object, device: str | None) -> "TrainedModel":
    if engine is not None:
        raise CutlineError("--engine chooses what runs a pretrained model, and --model names a training run")
    require_extra("train", "a trained model", "torch")
    from cutline.trainable import open_run
    from cutline.training.photo import TrainedModel

    return TrainedModel(open_run(Path(folder)), device)


def _load_desk(engine: Callable[[], Engine]) -> "NewsDesk":
    from cutline.news.desk import NewsDesk

    return NewsDesk(engine)
