"""The pipeline: gather the facts, write from them, and check what was written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cutline.concepts.gate import guide_for
from cutline.concepts.scene import SceneCheck
from cutline.encoders.reading import Reader
from cutline.engines.choose import LocalEngine
from cutline.engines.protocol import Engine, SteerableView
from cutline.errors import PhotoError
from cutline.gathering import gather
from cutline.loading import Models
from cutline.options import Options
from cutline.photos.decode import decode
from cutline.record import Caption, Record
from cutline.signs.plain import write_plainly
from cutline.signs.writer import SignWriter
from cutline.training.marker import refuse_instructions
from cutline.writing.brief import Brief, Known, Writer, briefs
from cutline.writing.check import check
from cutline.writing.translate import foreign_language, translate

if TYPE_CHECKING:
    from cutline.news.desk import StorySource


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
        self._models = Models(model, server, engine, device, timeout, reader)

    @property
    def concurrency(self) -> int:
        """How many photos are worth captioning at once, on threads. Asking loads the engine."""
        return getattr((self._models.trained or self._models.engine)(), "concurrency", 1)

    def caption(self, photo: str | os.PathLike[str] | bytes, **options: Any) -> Record:
        """Caption a file, given by its path or its bytes. The keywords are the fields of `Options`."""
        return self.run(photo, Options(**options))

    def run(self, photo: str | os.PathLike[str] | bytes, options: Options) -> Record:
        """A photo that cannot be captioned gives a record with an `error`; a wrong set-up raises CutlineError."""
        name = "" if isinstance(photo, bytes) else os.fspath(photo)
        if self._models.trained:
            refuse_instructions(options)
        story = (
            self._models.desk().open(options.article, options.article_text, options.index) if options.is_news else None
        )
        try:
            return self._describe(name, photo if isinstance(photo, bytes) else Path(photo), story, options)
        except PhotoError as error:
            return Record(image=name, error=str(error))

    def _describe(self, name: str, source: Path | bytes, story: "StorySource | None", options: Options) -> Record:
        models, wanted, picture = self._models, briefs(options), decode(source)
        is_capable = not models.trained and models.engine().capable
        language = foreign_language(options.language, capable=is_capable)
        facts = gather(models, picture, options, source)
        if models.trained:
            captions, facts = _write_and_check(models.trained().look(picture, facts, options.n), facts, wanted)
            return facts.record(name, SceneCheck(None, facts, models.siglip()).inspect(captions))

        plain = [check(it, facts) for brief in wanted for it in write_plainly(picture, facts, brief) or ()]
        styles = [brief.style for brief in wanted]
        if not (wanted := [brief for brief in wanted if all(it.style != brief.style for it in plain)]):
            return facts.record(name, plain)

        view = models.engine().look(picture)
        writer = SignWriter(picture, view, is_capable, guide_for(view, facts.keywords) if options.guided else None)
        if story is None:
            captions, facts = _write_and_check(writer, facts, wanted)
        else:  # VG-Cap gathers the article's names against a description of the picture
            desk, capable = models.desk(), view if is_capable else None
            scenes, facts = _write_and_check(writer, facts, desk.scene_briefs(wanted))
            news = desk.gather(story, picture, name, facts, scenes, wanted[0], capable, preset=options.preset)
            captions, facts = _write_and_check(desk.writer(capable), news, desk.news_briefs(wanted))
        if story is None or not is_capable:  # a story freely retold names much that no picture shows
            siglip = None if story or isinstance(view, SteerableView) else models.siglip()
            captions = SceneCheck(view, facts, siglip).inspect(captions)
        if language:
            captions = [translate(view, it, language, wanted[0], has_article=story is not None) for it in captions]
        return facts.record(name, sorted(plain + captions, key=lambda it: styles.index(it.style)))


def _write_and_check(writer: Writer[Known], facts: Known, wanted: Sequence[Brief]) -> tuple[list[Caption], Known]:
    captions: list[Caption] = []
    for brief in wanted:
        written, facts = writer.write(facts, brief)
        captions += [check(caption, facts) for caption in written]
    return captions, facts
