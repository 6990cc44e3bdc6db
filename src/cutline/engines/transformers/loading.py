"""Loading a model onto a device, with one line for each way that can fail."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.utils import logging

from cutline.errors import CutlineError, describe
from cutline.runtime.checkpoint import revision_of

MISSING_LIBRARY = re.compile(r"requires the (\w+) library")
SMOLVLM_TYPES = ("idefics3", "smolvlm")


def choose_device(name: str | None) -> torch.device:
    """The device of that name, or else the best that is here."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name is None:
        return torch.device(next(kind for kind, count in counts.items() if count))
    parts = re.fullmatch(r"(cuda|mps|cpu)(?::(\d))?", name)
    if parts is None:
        raise CutlineError(f"--device must be cpu, mps, cuda or cuda:N, not {name!r}")
    if int(parts[2] or 0) >= counts[parts[1]]:
        raise CutlineError(f"torch {torch.__version__} finds no {name} device here; try --device cpu")
    return torch.device(name)


def load(name: str, device: torch.device, *, one_tile: bool = False) -> tuple[Any, Any]:
    """A model and its processor. No code from the checkpoint is run."""
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    with _explaining(name):
        config = transformers.AutoConfig.from_pretrained(name, **_source(name))
        if type(config) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            raise CutlineError(f"{name} is a {config.model_type} model, which does not write text about images")
        # The processor goes first: it is what needs other packages, and the weights are a long download.
        processor = _processor(name)
        model, report = transformers.AutoModelForImageTextToText.from_pretrained(
            name, dtype=_precision(device), output_loading_info=True, **_source(name)
        )
        if missing := sorted(report["missing_keys"]):  # transformers would carry on with random ones
            raise CutlineError(f"the checkpoint {name} lacks {len(missing)} of its weights, such as {missing[0]}")
        if (one_tile or device.type == "cpu") and config.model_type in SMOLVLM_TYPES:
            _use_one_tile(processor.image_processor)
        return model.to(device).eval(), processor


def _source(name: str) -> dict[str, Any]:
    return {"revision": revision_of(name), "trust_remote_code": False}


def _processor(name: str) -> Any:
    processor = transformers.AutoProcessor.from_pretrained(name, **_source(name))
    if isinstance(processor, transformers.ProcessorMixin):
        return processor
    # An encoder and a decoder trained apart, such as ViT and GPT-2, name no processor. TrOCR's is the plain pair.
    images = AutoImageProcessor.from_pretrained(name, **_source(name))
    return transformers.TrOCRProcessor(images, transformers.AutoTokenizer.from_pretrained(name, **_source(name)))


def _precision(device: torch.device) -> torch.dtype | str:
    if device.type == "cpu":  # most CPUs only emulate the half-width types
        return torch.float32
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return "auto"


def _use_one_tile(image_processor: Any) -> None:
    """A dozen more tiles cost a CPU five times as long, and OCR already reads the small text."""
    image_processor.do_image_splitting = False
    image_processor.size = type(image_processor.size)(**image_processor.max_image_size)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        with quiet():
            yield
    except CutlineError:
        raise
    except Exception as error:  # transformers, torch and the hub share no base class
        reason = describe(error)
        if library := MISSING_LIBRARY.search(reason):
            raise CutlineError(f"{name} needs another package. Run: pip install {library[1].lower()}") from error
        if "trust_remote_code" in reason:
            raise CutlineError(f"{name} brings its own code, which Cutline does not run; try --server") from error
        raise CutlineError(f"cannot load {name}: {reason[:300]}") from error


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back transformers' advice, which is meant for whoever calls it and not for Cutline's users."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.CRITICAL)
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
