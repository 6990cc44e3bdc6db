"""The pipeline: gather the facts, write from them, and check what was written."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from cutline.encoders.reading import Reader
from cutline.engines.protocol import Engine, glance
from cutline.errors import PhotoError
from cutline.options import LocalEngine, ModelConfig, Options
from cutline.photos.decode import decode
from cutline.pipeline.check import check, check_given, require_checkable
from cutline.pipeline.facts import SCENES, Facts
from cutline.pipeline.gather import gather, with_story
from cutline.pipeline.house_style import HouseStyle, require_sources
from cutline.pipeline.loading import Models
from cutline.pipeline.scene import SceneCheck
from cutline.pipeline.write import write
from cutline.record import Caption, Record


class Captioner:
    """Captions photos. It loads its models when it first needs them and keeps them, and threads may share it.

    `model` is a name on the model hub, a model's folder or a training run. With `server`, the server looks it up.
    """

    def __init__(
        self,
        model: str | ModelConfig | None = None,
        server: str | None = None,
        *,
        engine: LocalEngine | Engine | None = None,
        device: str | None = None,
        timeout: float | None = None,
        reader: Reader | None = None,
    ) -> None:
        named, own = (engine, None) if isinstance(engine, str) else (None, engine)
        if not isinstance(model, ModelConfig):
            model = ModelConfig(name=model, server=server, engine=named, device=device, timeout=timeout)
        self._models = Models(model, own, reader)

    @property
    def concurrency(self) -> int:
        """How many photos are worth captioning at once, on threads. Asking loads the model."""
        return self._models.writer().concurrency

    def caption(self, photo: str | os.PathLike[str] | bytes, **options: Any) -> Record:
        """Caption a file, given by its path or its bytes. The keywords are the fields of `Options`."""
        return self.run(photo, Options(**options))

    def run(self, photo: str | os.PathLike[str] | bytes, options: Options) -> Record:
        """A photo that cannot be captioned gives a record with an `error`; a wrong set-up raises CutlineError."""
        models = self._models
        name, source = ("", photo) if isinstance(photo, bytes) else (os.fspath(photo), Path(photo))
        models.require(options)
        require_sources(options)
        story = models.desk().open(options) if options.is_news else None
        try:
            style = HouseStyle.read(source, options)
            picture, options = decode(source), style.for_writer()
            facts = gather(models, picture, options, source)
            if story:
                facts = with_story(models, facts, story, picture, options, source)
            return style.applied(write_and_check(models, picture, facts, options, name))
        except PhotoError as error:
            return Record(image=name, error=str(error))


def write_and_check(models: Models, picture: Image, facts: Facts, options: Options, name: str) -> Record:
    captions, facts = write(models, picture, facts, options)
    return facts.record(name, [check(caption, facts) for caption in captions])


class CaptionChecker:
    """The pipeline without its writing, for `cutline check`. `given` has each photo's captions, by its path."""

    concurrency = 1

    def __init__(
        self, given: Mapping[str, Sequence[Caption]], models: Models | None = None, file: str | None = None
    ) -> None:
        self._given, self._models, self._file = given, models or Models(), file

    def run(self, photo: str, options: Options, /) -> Record:
        models, given = self._models, self._given[photo]
        try:
            require_checkable(given)
            picture = decode(Path(photo))
            facts = gather(models, picture, options, Path(photo))
            view = glance(models.engine(), picture) if facts.kind in SCENES else None
            scene = SceneCheck(view, facts, models.siglip())
            record = facts.record(photo, [check_given(caption, facts, scene) for caption in given])
            return replace(record, checked_file=self._file)
        except PhotoError as error:
            return Record(image=photo, error=str(error))
