"""DIRM's settings and presets. A stored run that lacks a setting gets its default, so defaults must not change."""

from typing import Literal

from cutline.training.settings import (
    Count,
    Data,
    Decoding,
    Dropout,
    LayerSizes,
    Natural,
    Positive,
    Reduction,
    RunSettings,
    Section,
    Share,
    Training,
    Weight,
)


class DirmArchitecture(LayerSizes):
    encoder_layers: Count
    decoder_layers: Count
    regions: Count = 50
    """M. An image's regions are padded or cut to this."""
    concepts: Count = 1000
    """K."""
    concept_weights: Literal["shared", "separate"] = "shared"
    """The paper has one W0 for all regions, so that every twentieth concept has the same weights."""
    biases: bool = True
    """Ours: W_r, W0 and W1 have biases, and each concept's starts at its frequency."""
    pooled_concepts: bool = False
    """Ours: read every concept from the mean of F, not from the one region that the concatenation gives it."""
    named_concepts: bool = False
    """Ours: add to a concept's logit how well its name fits the photo, by the text tower of `data.encoder`."""
    lift: Positive = 1.0
    """Ours: o is multiplied by this. As the paper has it, a concept adds 1 to its word's logit at most."""
    refinement: Literal["scatter", "dense", "none"] = "scatter"
    """The last two are the ablations of section 4.3: without scatter mapping, and without refinement."""
    region_dropout: Dropout = 0.0
    """The share of regions that a training step does not see."""


class DirmLoss(Section):
    reduction: Reduction = "mean"
    """Over a caption's words. The gradient of the paper's L_RL is a sum."""
    concepts: Weight = 1.0
    """Of the binary cross-entropy on the captions' words, for each word that is there. The paper has none."""
    smoothing: Share = 0.0


class Reinforcement(Section):
    steps: Natural
    """0 leaves the stage out."""
    learning_rate: Positive
    check_every: Natural
    samples: Count = 5
    """Captions drawn for each image."""
    weight: Weight = 10.0
    """λ of section 3.4."""


class DirmSettings(RunSettings):
    model: DirmArchitecture
    loss: DirmLoss = DirmLoss()
    reinforcement: Reinforcement


PRESETS = {
    "paper": DirmSettings(
        data=Data(held_out=5000),
        model=DirmArchitecture(width=512, heads=8, feed_forward=2048, encoder_layers=3, decoder_layers=3, biases=False),
        training=Training(steps=225_000, batch_size=50, captions=1, learning_rate=3e-4, check_every=0, save_every=500),
        loss=DirmLoss(reduction="sum", concepts=0.0),
        reinforcement=Reinforcement(steps=45_000, learning_rate=1e-5, check_every=0, samples=1),
    ),
    "cpu": DirmSettings(
        data=Data(held_out=300),
        model=DirmArchitecture(
            width=192,
            heads=4,
            feed_forward=384,
            encoder_layers=1,
            decoder_layers=2,
            region_dropout=0.4,
            concept_weights="separate",
            pooled_concepts=True,
            named_concepts=True,
            lift=4.0,
        ),
        training=Training(steps=1800, batch_size=16, learning_rate=2e-3, weight_decay=0.05, check_every=300),
        loss=DirmLoss(concepts=0.3, smoothing=0.1),
        reinforcement=Reinforcement(steps=400, learning_rate=1e-4, check_every=100),
        decoding=Decoding(length_power=1.0),
    ),
}
