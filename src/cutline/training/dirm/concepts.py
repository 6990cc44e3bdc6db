"""Section 3.3: the concepts' words and scores, the decoder's gate, and the scatter onto the vocabulary."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.concepts.keywords import ConceptFinder
from cutline.encoders.siglip import Siglip
from cutline.errors import CutlineError, note
from cutline.language.words import FUNCTION_WORDS
from cutline.runtime.checkpoint import Checkpoint, Floats
from cutline.training.dirm.settings import DirmArchitecture
from cutline.training.vocabulary import Vocabulary

CONTENT_TAGS = ("NN", "VB", "JJ")
COSINES_TO_LOGITS = 100


def concept_words(captions: Sequence[Sequence[str]], vocabulary: Vocabulary, count: int) -> list[str]:
    """The `count` commonest nouns, verbs and adjectives in the vocabulary, without auxiliaries such as "is"."""
    from textblob.en import parser  # its English tagger ships in the package; nothing is downloaded

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)  # it leaves its lexicon open
        uses = Counter(
            word for words in captions for word, tag in parser.find_tags(list(words)) if tag.startswith(CONTENT_TAGS)
        )
    known = (word for word in uses if word in vocabulary and word not in FUNCTION_WORDS)
    return sorted(known, key=lambda word: (-uses[word], word))[:count]


def name_vectors(encoder: str, names: Sequence[str], width: int) -> Floats:
    """SigLIP's unit vector for each name, padded to the features' `width`. All 0 if `encoder` has no tokenizer."""
    try:
        Checkpoint(encoder).file("tokenizer.json")
    except CutlineError as error:
        note(f"Going on without looking up the concepts' names: {error}")
        return np.zeros((len(names), width), np.float32)
    vectors = ConceptFinder(Siglip(encoder)).text_vectors(tuple(names))
    return np.pad(vectors, [(0, 0), (0, width - vectors.shape[1])])


class ConceptLayer(nn.Module):
    """v = σ(concat(f_1 W0, ..., f_M W0)): each of the M regions answers for K / M of the concepts."""

    def __init__(self, sizes: DirmArchitecture, concepts: int) -> None:
        super().__init__()
        copies = sizes.regions if sizes.concept_weights == "separate" else 1
        self.weight = nn.Parameter(torch.randn(copies, sizes.width, math.ceil(concepts / sizes.regions)) * 0.01)
        self.bias = nn.Parameter(torch.zeros(concepts), requires_grad=sizes.biases)  # or else it stays 0

    def forward(self, related: Tensor) -> Tensor:
        """F (images, M, width) to the logits of v, (images, K)."""
        each = related.transpose(0, 1) @ self.weight  # (M, images, K / M)
        return each.transpose(0, 1).flatten(1)[:, : len(self.bias)] + self.bias


class NameMatch(nn.Module):
    """Ours: the cosine of each concept's name with a photo, less its mean over the training photos."""

    names: Tensor
    usual: Tensor

    def __init__(self, concepts: int, width: int) -> None:
        super().__init__()
        self.register_buffer("names", torch.zeros(concepts, width))
        self.register_buffer("usual", torch.zeros(width))
        self.trust = nn.Parameter(torch.tensor(0.5))

    def learn(self, names: Tensor, photos: Tensor) -> None:
        """The names' unit vectors, (K, width), and some training photos' vectors."""
        self.names, self.usual = names, functional.normalize(photos).mean(dim=0)

    def forward(self, photos: Tensor) -> Tensor:
        """(images, width) to what is added to the logits of v, (images, K)."""
        return self.trust * COSINES_TO_LOGITS * ((functional.normalize(photos) - self.usual) @ self.names.T)


class LearnedGate(nn.Module):
    """g_t = σ(W1 h_t + W2 F), with F pooled by its mean."""

    def __init__(self, sizes: DirmArchitecture, concepts: int) -> None:
        super().__init__()
        self.from_state = nn.Linear(sizes.width, concepts, bias=sizes.biases)
        self.from_image = nn.Linear(sizes.width, concepts, bias=False)

    def forward(self, states: Tensor, pooled: Tensor, image: Tensor) -> Tensor:
        """(words, width), (images, width) and the image of each word to (words, K)."""
        return torch.sigmoid(self.from_state(states) + self.from_image(pooled).index_select(0, image))


class Scatter(nn.Module):
    """Adds o_t[k] to the logit of the word that is concept k, and leaves every other word alone."""

    words: Tensor

    def __init__(self, words: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("words", torch.tensor(words, dtype=torch.long), persistent=False)

    def forward(self, logits: Tensor, refined: Tensor) -> Tensor:
        """(words, vocabulary) and o, (words, K)."""
        return logits.scatter_add(1, self.words.expand_as(refined), refined.to(logits.dtype))


class Dense(nn.Module):
    """The ablation without scatter mapping: any concept may move any word."""

    def __init__(self, concepts: int, vocabulary: int) -> None:
        super().__init__()
        self.project = nn.Linear(concepts, vocabulary, bias=False)

    def forward(self, logits: Tensor, refined: Tensor) -> Tensor:
        moved: Tensor = logits + self.project(refined)
        return moved
