"""How DIRM learns and writes."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from cutline.metrics import CiderScorer
from cutline.training.dirm.concepts import concept_words, name_vectors
from cutline.training.dirm.explain import explain
from cutline.training.dirm.network import CachedDecoder, DirmNetwork, EncodedImages
from cutline.training.dirm.settings import PRESETS, DirmSettings
from cutline.training.features.load import FeatureSample
from cutline.training.features.source import BOX, Features
from cutline.training.method import Method, ModelOutput, Words, random_subset, vocabulary_for
from cutline.training.schedule import Stage
from cutline.training.search import barred, beam_search, sample
from cutline.training.tensors import ended, padded, shifted
from cutline.training.vocabulary import END, PAD, split_words

SUPERVISED, REINFORCED = "cross-entropy", "reinforcement"
PRIOR_IMAGES = 10_000
"""How many training images give the concepts' frequencies and the mean photo."""


class Dirm(Method[DirmSettings]):
    title = "DIRM"
    reads_text = False
    presets = PRESETS

    def __init__(self, settings: DirmSettings, words: Words, feature_width: int) -> None:
        super().__init__(settings, words, feature_width)
        self._concepts = {word: index for index, word in enumerate(words["concepts"])}
        concepts = self.vocabulary.encode(self._concepts)
        self.network = DirmNetwork(settings.model, feature_width, len(self.vocabulary), concepts)

    @classmethod
    def choose_words(cls, settings: DirmSettings, train: Sequence[FeatureSample]) -> Words:
        captions = [split_words(caption) for sample in train for caption in sample.example.captions]
        vocabulary = vocabulary_for(captions, settings.data)
        count = 0 if settings.model.refinement == "none" else settings.model.concepts
        return {"words": vocabulary.words, "concepts": concept_words(captions, vocabulary, count)}

    def prepare(self, train: Sequence[FeatureSample], encoder: str | None = None) -> Self:
        if self.settings.reinforcement.steps:
            self._reward = CiderScorer(map(self._references, train))
        if self.network.refines and self.settings.model.biases:
            # From the start each concept has its frequency as its score, which a bias would take long to learn.
            mentioned = self._mentioned(train[:PRIOR_IMAGES])
            self.network.concepts.bias.data = mentioned.mean(dim=0).logit(eps=1e-4)
        if self.network.names and encoder:
            photos = torch.stack([torch.tensor(sample.features().regions[0, :-BOX]) for sample in train[:PRIOR_IMAGES]])
            names = name_vectors(encoder, list(self._concepts), self.feature_width)
            self.network.names.learn(torch.tensor(names), photos)
        return self

    def stages(self) -> list[Stage]:
        first, second = self.settings.training, self.settings.reinforcement
        stages = [
            Stage(SUPERVISED, first.steps, first.learning_rate, first.check_every),
            Stage(REINFORCED, second.steps, second.learning_rate, second.check_every),
        ]
        return [stage for stage in stages if stage.steps]

    def forward(self, batch: Sequence[FeatureSample], stage: Stage, step: int) -> dict[str, Tensor]:
        """L = L_XE + λ L_RL, with the second term in the second stage alone."""
        images = [sample.features() for sample in batch]
        encoded = self.encode(images)
        terms = {"words": self._cross_entropy(encoded, batch)}
        if self.network.refines and self.settings.loss.concepts:
            mentioned = self._mentioned(batch).to(self.device)
            terms["concepts"] = self.settings.loss.concepts * concept_loss(encoded.concept_logits, mentioned)
        if stage.name == REINFORCED:
            # The captions are drawn from the model as it will be used, and the gradient must be that model's.
            self.eval()
            terms["reward"] = self.settings.reinforcement.weight * self._self_critical(self.encode(images), batch)
            self.train()
        return terms

    @torch.no_grad()
    def write(
        self, images: Sequence[Features], n: int = 1, beam: int | None = None, references: Sequence[Sequence[str]] = ()
    ) -> list[ModelOutput]:
        encoded, decoding = self.encode(images), self.settings.decoding
        width, max_words = max(n, beam or decoding.beam), self.settings.data.max_words
        found = beam_search(CachedDecoder(self.network, encoded), len(images), width, max_words, decoding.length_power)
        return explain(self.network, encoded, [best[:n] for best in found], self.vocabulary, self._concepts)

    def encode(self, images: Sequence[Features]) -> EncodedImages:
        sizes = self.settings.model
        regions, present = padded([image.regions[:, :-BOX] for image in images], self.device, sizes.regions)
        if self.training and sizes.region_dropout:
            present[:, 1:] &= torch.rand_like(regions[:, 1:, 0]) >= sizes.region_dropout
        return self.network.encode(regions, present)

    def _cross_entropy(self, encoded: EncodedImages, batch: Sequence[FeatureSample]) -> Tensor:
        chosen = [random_subset(sample.example.captions, self.settings.training.captions) for sample in batch]
        each = max(map(len, chosen))
        captions = [
            ended(self.vocabulary.encode(split_words(caption)), self.settings.data.max_words) if caption else []
            for of_image in chosen
            for caption in [*of_image, *[""] * (each - len(of_image))]
        ]
        inputs, targets = shifted(captions, self.device)
        logits, smoothing = self.network(encoded, inputs).logits, self.settings.loss.smoothing
        loss = functional.cross_entropy(logits, targets[inputs != PAD], ignore_index=PAD, label_smoothing=smoothing)
        return self._reduced(loss, targets)

    def _self_critical(self, encoded: EncodedImages, batch: Sequence[FeatureSample]) -> Tensor:
        each = self.settings.reinforcement.samples + 1  # an image's first caption is the greedy one
        greedy = torch.arange(len(batch) * each, device=self.device) % each == 0
        captions = sample(CachedDecoder(self.network, encoded), greedy, self.settings.data.max_words)
        references = [references for references in map(self._references, batch) for _ in range(each)]
        rewards = self._reward.score([self.vocabulary.decode(caption) for caption in captions], references)
        rewards = rewards.reshape(-1, each)
        advantages = torch.tensor(rewards[:, 1:] - rewards[:, :1], dtype=torch.float32, device=self.device)
        inputs, targets = shifted([caption for row, caption in enumerate(captions) if row % each], self.device)
        read = inputs != PAD
        by_word = advantages.view(-1, 1).expand_as(read)[read]
        # Bar the same words as sampling does, or a negative advantage would move probability onto them.
        logits = barred(self.network(encoded, inputs).logits, inputs[read])
        return self._reduced(self_critical_loss(logits, targets[read], by_word), targets)

    def _reduced(self, mean_over_words: Tensor, targets: Tensor) -> Tensor:
        if self.settings.loss.reduction == "mean":
            return mean_over_words
        return mean_over_words * (targets != PAD).sum() / (targets[:, 0] != PAD).sum()

    def _references(self, sample: FeatureSample) -> list[list[str]]:
        """With their END: a reward that is blind to it teaches a model to stop at "with a"."""
        return [[*split_words(caption), self.vocabulary.words[END]] for caption in sample.example.captions]

    def _mentioned(self, samples: Sequence[FeatureSample]) -> Tensor:
        """(images, K): 1 for each concept that one of an image's captions has."""
        mentioned = torch.zeros(len(samples), len(self._concepts))
        for row, image in zip(mentioned, samples, strict=True):
            words = {word for caption in image.example.captions for word in split_words(caption)}
            row[[self._concepts[word] for word in words & self._concepts.keys()]] = 1
        return mentioned


def concept_loss(logits: Tensor, mentioned: Tensor) -> Tensor:
    """Binary cross-entropy, (images, K) each, summed over the concepts and divided by the number mentioned."""
    total = functional.binary_cross_entropy_with_logits(logits, mentioned, reduction="sum")
    return total / mentioned.sum().clamp(min=1)


def self_critical_loss(logits: Tensor, drawn: Tensor, advantages: Tensor) -> Tensor:
    """REINFORCE, as a mean over words. Each word has the advantage of its caption over the greedy one."""
    return torch.mean(advantages * functional.cross_entropy(logits, drawn, reduction="none"))
