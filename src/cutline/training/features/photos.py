"""Features from the photos themselves."""

import io
from collections.abc import Mapping

from PIL import Image, ImageEnhance, ImageFilter

from cutline.errors import PhotoError
from cutline.photos.decode import decode
from cutline.photos.fingerprint import stamp
from cutline.training.data.example import Example
from cutline.training.features.extractor import Extractor, words_of
from cutline.training.features.source import Extracted, Source
from cutline.training.settings import Stress


class Photos(Source):
    kind = "siglip"
    lacking = "no photo (--images names the folder)"

    def __init__(self, encoder: str, stress: Stress, *, with_text: bool) -> None:
        super().__init__(with_text=with_text)
        self._encoder, self._stress = encoder, stress

    def identity(self, example: Example) -> object | None:
        if example.photo is None:
            return None
        file = str(example.photo.resolve()), stamp(example.photo)
        return self._encoder, *file, self.given_text(example), *self._stress.of_the_photo().items()

    def extract(self, wanted: Mapping[str, Example]) -> Extracted:
        extractor = Extractor(self._encoder)
        for key, example in wanted.items():
            assert example.photo is not None
            try:
                photo = damaged(decode(example.photo), self._stress)
            except PhotoError:
                yield key, "a photo that cannot be read"
                continue
            if not self.with_text:
                yield key, extractor.features(photo)
            elif example.words is not None and example.word_boxes is not None:
                yield key, extractor.features(photo, example.words, example.word_boxes)
            else:
                yield key, extractor.features(photo, *words_of(extractor.read(photo)))


def damaged(photo: Image.Image, stress: Stress) -> Image.Image:
    if stress.blur:
        photo = photo.filter(ImageFilter.GaussianBlur(stress.blur * max(photo.size)))
    if stress.contrast != 1:
        photo = ImageEnhance.Contrast(photo).enhance(stress.contrast)
    if stress.jpeg_quality < 100:
        compressed = io.BytesIO()
        photo.save(compressed, "JPEG", quality=stress.jpeg_quality)
        photo = decode(compressed.getvalue())
    return photo
