"""Section 3.1: regions and OCR tokens in one space, and the transformer that fuses them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from cutline.training.features.source import BOX, Features
from cutline.training.layers import Transformer, sinusoids
from cutline.training.macap.letter_vectors import PHOC, WORD_VECTOR, TokenEmbedder
from cutline.training.macap.settings import MacapArchitecture
from cutline.training.stress import jittered
from cutline.training.tensors import padded
from cutline.training.vocabulary import split_words


@dataclass(frozen=True)
class FusedImages:
    """A batch of images after Eq. 3. Padding is 0."""

    regions: Tensor
    """V: (images, N, width)"""
    has_region: Tensor
    tokens: Tensor
    """T: (images, M, width)"""
    has_token: Tensor
    boxes: Tensor
    """Of the tokens: (images, M, 4)"""
    spellings: Tensor
    """(images, M, 904)"""


class Fusion(nn.Module):
    def __init__(self, sizes: MacapArchitecture, feature_width: int) -> None:
        super().__init__()
        self._embedder, self._uses_layout = TokenEmbedder(sizes.fasttext), sizes.layout
        embed = _Concatenated if sizes.combine == "concatenate" else _Added
        self.embed_regions = embed([feature_width, BOX], sizes)
        self.embed_tokens = embed([feature_width, BOX, WORD_VECTOR, PHOC], sizes)
        self.transformer = Transformer(sizes, sizes.fusion_layers)

    def forward(self, images: Sequence[Features], box_jitter: float = 0.0) -> FusedImages:
        device = self.transformer.norm.weight.device
        regions, has_region = padded([image.regions for image in images], device)
        tokens, has_token = padded([image.tokens for image in images], device)
        spellings, _ = padded([self._spell(image.words) for image in images], device)
        looks, boxes = tokens[..., :-BOX], jittered(tokens[..., -BOX:], box_jitter)
        regions = self.embed_regions(regions[..., :-BOX], regions[..., -BOX:])
        tokens = self.embed_tokens(looks, boxes, spellings[..., :WORD_VECTOR], spellings[..., WORD_VECTOR:])
        if self._uses_layout:  # where a data set has no boxes, a token's order is all that tells its place
            tokens = tokens + 2 * sinusoids(0, tokens.shape[1], tokens) * ~boxes.any(dim=2, keepdim=True)
        fused, _ = self.transformer(torch.cat([regions, tokens], dim=1), torch.cat([has_region, has_token], dim=1))
        regions, tokens = fused.split([has_region.shape[1], has_token.shape[1]], dim=1)
        return FusedImages(regions, has_region, tokens, has_token, boxes, spellings)

    def _spell(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._embedder.vector(word) for word in words]).reshape(-1, WORD_VECTOR + PHOC)


def within_limits(image: Features, sizes: MacapArchitecture) -> Features:
    """The first N regions and the tallest M tokens, in their order. Bare punctuation is no token."""
    heights = image.tokens[:, -1] - image.tokens[:, -3]
    readable = [index for index, word in enumerate(image.words) if split_words(word)]
    kept = sorted(sorted(readable, key=lambda index: -heights[index])[: sizes.tokens])
    return Features(image.regions[: sizes.regions], image.tokens[kept], tuple(image.words[index] for index in kept))


class _Concatenated(nn.Module):
    """Eqs. 1 and 2."""

    def __init__(self, widths: Sequence[int], sizes: MacapArchitecture) -> None:
        super().__init__()
        self.project = nn.Sequential(projection(sum(widths), sizes.width), nn.Dropout(sizes.dropout))

    def forward(self, *parts: Tensor) -> Tensor:
        embedded: Tensor = self.project(torch.cat(parts, dim=-1))
        return embedded


class _Added(nn.Module):
    """Ours, as in M4C: each part is normalised by itself, so that a box's 4 numbers count beside thousands."""

    def __init__(self, widths: Sequence[int], sizes: MacapArchitecture) -> None:
        super().__init__()
        # A set without pictures has appearance vectors of no width.
        parts = {str(index): width for index, width in enumerate(widths) if width}
        self.parts = nn.ModuleDict({name: projection(width, sizes.width) for name, width in parts.items()})
        self.dropout = nn.Dropout(sizes.dropout)

    def forward(self, *parts: Tensor) -> Tensor:
        total: Tensor = self.dropout(sum(project(parts[int(name)]) for name, project in self.parts.items()))
        return total


def projection(inputs: int, outputs: int) -> nn.Module:
    """Each f of the paper (section 4.2)."""
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LayerNorm(outputs))
