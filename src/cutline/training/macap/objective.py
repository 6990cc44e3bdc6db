"""Sections 3.4 to 3.6 and 3.9: one training step, phase by phase of the curriculum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from cutline.training.features.source import Features
from cutline.training.macap import losses
from cutline.training.macap.anchors import as_members, top_anchors
from cutline.training.macap.graphs import NO_ANCHOR, Graphs, one_hot
from cutline.training.macap.labels import Labels, TargetWord
from cutline.training.macap.network import MacapNetwork
from cutline.training.macap.settings import MacapSettings
from cutline.training.method import random_subset
from cutline.training.tensors import ended, shifted
from cutline.training.vocabulary import PAD, UNKNOWN, Vocabulary

Terms = dict[str, Tensor]
PER_WORD = ("draft", "refined", "coverage", "kl")
"""The terms that are computed as means over words, and that the paper sums over each caption."""


@dataclass(frozen=True)
class Phase:
    refines: bool
    proposes: bool
    sampling: float
    """The share of its own words that the drafter reads."""

    @staticmethod
    def at(step: int, settings: MacapSettings) -> "Phase":
        """The drafter alone, then the refiner under the mined graphs, then everything."""
        done, curriculum, model = step / settings.training.steps, settings.curriculum, settings.model
        return Phase(
            refines=done >= curriculum.drafter or not model.drafts,
            proposes=done >= curriculum.drafter + curriculum.gold_graphs and model.graphs,
            sampling=curriculum.sampling * max(0, done - curriculum.drafter) / (1 - curriculum.drafter),
        )


class Objective:
    """Eq. 19 for one batch. Each caption is a view of its image, under one anchor."""

    def __init__(
        self,
        network: MacapNetwork,
        settings: MacapSettings,
        vocabulary: Vocabulary,
        images: Sequence[Features],
        labels: Sequence[Labels],
    ) -> None:
        self._network, self._settings, self._weights, self._labels = network, settings, settings.loss, labels
        self._encoded = network.fusion(images, settings.loss.box_jitter * network.training)
        like, limit = self._encoded.has_token, settings.data.max_words

        self._views = [
            (image, caption)
            for image, mined in enumerate(labels)
            for caption in random_subset(mined.captions, settings.training.captions)
        ]
        self._image = torch.tensor([image for image, _ in self._views], device=like.device)
        choices = [ended([_choice(word, vocabulary) for word in caption], limit) for _, caption in self._views]
        self._inputs, targets = shifted(choices, like.device)
        self._present = self._inputs != PAD
        self._words = network.with_gaps(targets)[self._present]
        quoted = [{token for word in caption for token in word.tokens} for _, caption in self._views]
        self._quoted = as_members(quoted, like)
        copied = [word.tokens for _, caption in self._views for word in [*caption, TargetWord("")][: limit + 1]]
        self._copied = as_members(copied, like)
        in_vocabulary = [vocabulary.encode(word.lower() for word in image.words) for image in images]
        padded = [words + [UNKNOWN] * (like.shape[1] - len(words)) for words in in_vocabulary]
        self._token_words = torch.tensor(padded, device=like.device)

    def terms(self, phase: Phase) -> Terms:
        terms, draft = Terms(), None
        if self._settings.model.drafts:
            draft = self._draft(phase.sampling)
            terms["draft"] = functional.cross_entropy(self._network.to_words(draft[self._present]), self._words)
        if phase.proposes:
            scores = self._network.anchors(self._encoded)
            graphs, mined = self._graphs(scores)
            terms |= self._proposal_terms(scores, graphs, mined)
            # A token that the caption copies must be there to point at, however the graph was judged.
            needed = mined if self._settings.curriculum.anchor == "caption" else self._quoted
            terms |= self._refiner_terms(graphs.with_members(graphs.members | needed), draft)
            if self._weights.diversity:
                terms |= self._diversity_term(scores, draft)
        elif phase.refines and self._settings.model.graphs:
            graphs, mined = self._graphs(None)
            terms |= self._refiner_terms(graphs.with_members(mined | self._quoted), draft)
        elif phase.refines:
            terms |= self._refiner_terms(Graphs.of_all_tokens(self._encoded, self._image), draft)
        if self._weights.reduction == "sum":
            words_per_caption = self._present.sum() / len(self._present)
            terms |= {name: words_per_caption * terms[name] for name in PER_WORD if name in terms}
        weights = self._weights.model_dump() | {"anchor": 1.0, "entropy": -self._weights.entropy}
        return {name: weights[name] * term for name, term in terms.items() if weights[name]}

    def _draft(self, sampling: float) -> Tensor:
        """Scheduled sampling for a transformer takes two passes (Mihaylova and Martins, 2019)."""
        network, inputs = self._network, self._inputs
        regions = network.drafter.begin(self._encoded).select(self._image)
        if sampling:
            swapped = (torch.rand(inputs.shape, device=inputs.device) < sampling)[:, 1:] & self._present[:, 1:]
            with torch.no_grad():
                own = network.to_words(network.draft(inputs, regions)[0][:, :-1][swapped]).argmax(dim=1)
            inputs = inputs.clone()
            inputs[:, 1:][swapped] = own.clamp(min=UNKNOWN)
        return network.draft(inputs, regions)[0]

    def _graphs(self, scores: Tensor | None) -> tuple[Graphs, Tensor]:
        """Each view's induced graph, and its mined one. Without `scores`, every anchor is a mined one."""
        has_token, by_caption = self._encoded.has_token, self._settings.curriculum.anchor == "caption"
        likeliest = torch.full_like(self._image, NO_ANCHOR)
        if scores is not None:
            likeliest = torch.where(has_token.any(dim=1), scores.argmax(dim=1), NO_ANCHOR)[self._image]
        anchors, mined = [], []
        for (image, caption), predicted in zip(self._views, likeliest.tolist(), strict=True):
            tied = self._labels[image].anchors(caption if by_caption else None)
            right = predicted if not by_caption and predicted in tied else random_subset(tied or [NO_ANCHOR], 1)[0]
            anchors.append(right if scores is None or (by_caption and tied) else predicted)
            mined.append(self._labels[image].graph(right))
        anchor = torch.tensor(anchors, device=has_token.device)
        return self._network.graphs(self._encoded, self._image, anchor), as_members(mined, has_token)

    def _proposal_terms(self, scores: Tensor, graphs: Graphs, mined: Tensor) -> Terms:
        right = as_members([labels.anchors() for labels in self._labels], scores)
        judged = self._encoded.has_token[self._image] & mined.any(dim=1, keepdim=True) & ~one_hot(graphs.anchor, mined)
        return {
            "anchor": losses.anchor_loss(scores, right),
            "entropy": losses.anchor_entropy(scores, self._encoded.has_token),
            "graph": losses.graph_loss(graphs.logits, mined, judged),
        }

    def _refiner_terms(self, graphs: Graphs, draft: Tensor | None) -> Terms:
        present, read = self._present, self._network.refiner.read(self._encoded, graphs)
        states, pointer, _ = self._network.refine(self._inputs, draft, read)
        view = present.nonzero()[:, 0]
        as_words, members = self._network.to_words(states[present]), read.members[view]
        log_choices = torch.cat([as_words, pointer[present]], dim=1).float().log_softmax(dim=1)
        copying = torch.zeros_like(pointer, dtype=log_choices.dtype)
        copying[present] = log_choices[:, self._network.vocabulary :].exp()
        token_words = self._token_words[self._image[view]]

        return {
            "refined": losses.refined_loss(log_choices, self._words, self._copied, members, self._weights.smoothing),
            "coverage": losses.coverage_loss(copying, present),
            "contrastive": self._contrastive_term(graphs, read.nodes, states),
            "kl": losses.kl_loss(as_words.gather(1, token_words), pointer[present], members & (token_words != UNKNOWN)),
        }

    def _contrastive_term(self, graphs: Graphs, nodes: Tensor, states: Tensor) -> Tensor:
        """Pool is the mean. A view without tokens has no graph to pool."""
        has_text = graphs.members.any(dim=1)
        g = nodes[has_text].sum(dim=1) / graphs.members[has_text].sum(dim=1, keepdim=True)
        c = states[has_text].sum(dim=1) / self._present[has_text].sum(dim=1, keepdim=True)
        image, anchor = graphs.image[has_text], graphs.anchor[has_text]
        same_graph, temperature = (image[:, None] == image) & (anchor[:, None] == anchor), self._weights.temperature
        if self._weights.similarity == "dot":
            return losses.contrastive_loss(g, c, torch.zeros_like(same_graph), temperature)
        return losses.contrastive_loss(functional.normalize(g), functional.normalize(c), same_graph, temperature)

    def _diversity_term(self, scores: Tensor, draft: Tensor | None) -> Terms:
        """One caption of each image is read under the best anchor and under the second.

        Only where a caption teaches what to write under the second. Elsewhere, gibberish would be the most different.
        """
        network, encoded, images = self._network, self._encoded, torch.arange(len(scores), device=scores.device)
        ranks = top_anchors(encoded, scores, 2, self._settings.decoding, partial(network.graphs, encoded, images))
        seconds = ranks[1].anchor.tolist() if len(ranks) > 1 else []
        if not (taught := [image for image, anchor in enumerate(seconds) if self._labels[image].mentions(anchor)]):
            return {}
        images = images[taught]
        graphs = Graphs.join([rank.select(images) for rank in ranks])
        views = torch.searchsorted(self._image, graphs.image)
        read, present = network.refiner.read(encoded, graphs), self._present[views]
        states, pointer, _ = network.refine(self._inputs[views], None if draft is None else draft[views], read)
        chances = torch.cat([network.to_words(states[present]), pointer[present]], dim=1).float().softmax(dim=1)
        counts = chances.new_zeros(len(views), chances.shape[1]).index_add(0, present.nonzero()[:, 0], chances)
        return {"diversity": losses.diversity_loss(*counts.chunk(2))}


def _choice(word: TargetWord, vocabulary: Vocabulary) -> int:
    return len(vocabulary) + word.tokens[0] if word.tokens else vocabulary.encode([word.text])[0]
