"""Eq. 5: which tokens become anchors. Also Table 4's rules and oracles for anchors and graphs."""

import zlib
from collections.abc import Callable, Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.training.macap.fusion import FusedImages
from cutline.training.macap.graphs import NO_ANCHOR, Graphs, centres, one_hot
from cutline.training.macap.labels import Labels
from cutline.training.macap.settings import MacapArchitecture, MacapDecoding
from cutline.training.tensors import mask_logits


class AnchorScorer(nn.Module):
    def __init__(self, sizes: MacapArchitecture) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(sizes.width, sizes.width), nn.GELU(), nn.Linear(sizes.width, 1))

    def forward(self, encoded: FusedImages) -> Tensor:
        """The logarithm of s_anc in Eq. 5: (images, M)."""
        return mask_logits(self.score(encoded.tokens)[..., 0].float(), encoded.has_token).log_softmax(dim=1)


def top_anchors(
    encoded: FusedImages, scores: Tensor, count: int, decoding: MacapDecoding, induce: Callable[[Tensor], Graphs]
) -> list[Graphs]:
    """Each image's best anchor, its second best and so on, with NO_ANCHOR where they run out.

    `decoding.distinct` passes over a token in an earlier anchor's graph, or spelt nearly like that anchor (§4.8).
    """
    spellings, left, ranks = functional.normalize(encoded.spellings, dim=2), encoded.has_token, list[Graphs]()
    while len(ranks) < count and (not ranks or left.any()):
        graphs = induce(torch.where(left.any(dim=1), scores.masked_fill(~left, -torch.inf).argmax(dim=1), NO_ANCHOR))
        likeness = (spellings * spellings[graphs.image, graphs.anchor][:, None]).sum(dim=2)
        repeats = graphs.members | (likeness >= decoding.duplicate)
        left = left & ~(repeats if decoding.distinct else one_hot(graphs.anchor, left))
        ranks.append(graphs)
    return ranks


def anchor_scores(rule: str, learned: Tensor, encoded: FusedImages, labels: Sequence[Labels]) -> Tensor:
    """(images, M), highest for the token that `rule` takes first."""
    match rule:
        case "largest":
            return (encoded.boxes[..., 2:] - encoded.boxes[..., :2]).prod(dim=2)
        case "central":
            return -(centres(encoded.boxes) - 0.5).square().sum(dim=2)
        case "oracle":
            return learned.masked_fill(as_members([each.anchors() for each in labels], learned), 1)
    return learned


def by_rule(graphs: Graphs, decoding: MacapDecoding, encoded: FusedImages, labels: Sequence[Labels]) -> Graphs:
    """The graphs with the members that `decoding.graph` gives them."""
    present, is_anchor = encoded.has_token[graphs.image], one_hot(graphs.anchor, graphs.members)
    match decoding.graph:
        case "all":
            return graphs.with_members(present)
        case "around":
            middles = centres(encoded.boxes[graphs.image])
            own = middles[torch.arange(len(middles)), graphs.anchor][:, None]
            members = _top_k_mask(-(middles - own).norm(dim=2), present & ~is_anchor, decoding.neighbours)
        case "random":
            members = _top_k_mask(_random_scores(encoded)[graphs.image], present & ~is_anchor, decoding.neighbours)
        case "oracle":
            views = zip(graphs.image.tolist(), graphs.anchor.tolist(), strict=True)
            members = as_members([labels[image].graph(anchor) for image, anchor in views], present)
        case _:
            return graphs
    return graphs.with_members(members | is_anchor)


def as_members(graphs: Sequence[Collection[int]], like: Tensor) -> Tensor:
    """Each collection of token numbers as a row of a mask: (graphs, M)."""
    members = torch.zeros(len(graphs), like.shape[1], dtype=torch.bool)
    rows = [row for row, graph in enumerate(graphs) for _ in graph]
    members[rows, [token for graph in graphs for token in graph]] = True
    return members.to(like.device)


def _top_k_mask(scores: Tensor, allowed: Tensor, count: int) -> Tensor:
    ranks = mask_logits(scores, allowed).argsort(dim=1, descending=True, stable=True).argsort(dim=1)
    return allowed & (ranks < count)


def _random_scores(encoded: FusedImages) -> Tensor:
    """A number for each token that looks random, and is the same in any batch."""
    lots = [[zlib.crc32(token.tobytes()) / 2**32 for token in image] for image in encoded.spellings.cpu().numpy()]
    return torch.tensor(lots, device=encoded.spellings.device)
