"""MACap's settings and presets. A stored run that lacks a setting gets its default, so defaults must not change."""

from typing import Literal, Self

from pydantic import model_validator

from cutline.training.settings import (
    Count,
    Data,
    Decoding,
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


class MacapArchitecture(LayerSizes):
    fusion_layers: Count
    drafter_layers: Count
    refiner_layers: Count
    regions: Count = 100
    """N."""
    tokens: Count = 50
    """M. Of more OCR tokens, the tallest are kept."""
    fasttext: str = ""
    """A FastText .vec file, in place of hashed character n-grams."""
    graph_head: Literal["linear", "transformer", "recurrent"] = "recurrent"
    """The three rows of Table 3."""
    drafter: Literal["transformer", "butd", "aoanet"] = "transformer"
    """Eq. 9, or one of the backbones that section 3.3 names."""
    combine: Literal["add", "concatenate"] = "add"
    """How the inputs of Eqs. 1, 2 and 10 are joined. The paper concatenates."""
    graph_shortcuts: bool = True
    """Ours, in Eq. 6: a learnt mark on the anchor's token, a tanh on the RNN's first state, and a residual."""
    distance_decay: Weight = 10.0
    """γ of Eq. 7."""
    layout: bool = False
    """Ours: tell each token where it lies from the anchor, and its place in reading order."""
    drafts: bool = True
    """False gives the single-stage captioner of Table 5, which attends to the regions itself."""
    graphs: bool = True
    """False leaves out the anchors and their graphs, so that every token may be copied."""


class MacapLoss(Section):
    """The weights of Eq. 19, and the regularisers of section 3.9. The paper gives only the first three."""

    reduction: Reduction = "mean"
    """Over a caption's words, in Eqs. 9, 12, 13 and 18. The paper sums."""
    graph: Weight = 1.0
    draft: Weight = 1.0
    refined: Weight = 1.0
    diversity: Weight = 0.2
    coverage: Weight = 1.0
    contrastive: Weight = 0.05
    kl: Weight = 0.05
    entropy: Weight = 0.05
    temperature: Positive = 0.1
    """τ of Eq. 16."""
    similarity: Literal["cosine", "dot"] = "cosine"
    """Eq. 16 has the dot product. Our cosine also leaves out the negatives that have the same graph."""
    smoothing: Share = 0.05
    """Among the tokens of a graph, where one is to be copied."""
    box_jitter: Weight = 0.05


class Curriculum(Section):
    """Section 3.6. The steps that the first two phases leave are joint training."""

    drafter: Share = 0.1
    gold_graphs: Share = 0.1
    sampling: Share = 0.25
    """The share of its own words that the drafter reads by the last step."""
    anchor: Literal["caption", "argmax"] = "caption"
    """The anchor that a caption is learnt under: one that it mentions, or as in section 3.2 the image's best."""

    @model_validator(mode="after")
    def _leaves_joint_training(self) -> Self:
        if self.drafter + self.gold_graphs >= 1:
            raise ValueError("drafter and gold_graphs leave no steps for joint training")
        return self


class MacapDecoding(Decoding):
    anchor: Literal["learned", "largest", "central", "none", "oracle"] = "learned"
    graph: Literal["learned", "all", "around", "random", "oracle"] = "learned"
    """These two give the rows of Table 4."""
    neighbours: Natural = 4
    """How many tokens join the anchor under "around" and "random"."""
    distinct: bool = True
    """Pass over anchors and captions that repeat earlier ones. Section 3.7 takes the top K as they are."""
    duplicate: Share = 0.6
    """With `distinct`, a token is no further anchor if its spelling has this cosine with an earlier one's."""
    vary: Literal["anchors", "beams", "both"] = "anchors"
    """What several captions for an image differ in. With "both", beams make up the number when anchors run out."""
    diversity: Weight = 1.0
    """ω of Eq. 17."""
    rerank: Natural = 0
    """Write for so many anchors, and put the captions in the order of their consensus."""
    lockstep: bool = True
    """Ours: the drafter reads the refined words. In section 3.7 it finishes its own draft first."""
    refine: bool = True
    """False gives the visual draft, with <text> in its gaps."""


class MacapSettings(RunSettings):
    model: MacapArchitecture
    loss: MacapLoss = MacapLoss()
    curriculum: Curriculum = Curriculum()
    decoding: MacapDecoding = MacapDecoding()


PRESETS = {
    "paper": MacapSettings(
        data=Data(min_count=10),
        model=MacapArchitecture(
            width=768,
            heads=12,
            feed_forward=3072,
            fusion_layers=2,
            drafter_layers=4,
            refiner_layers=4,
            combine="concatenate",
            graph_shortcuts=False,
        ),
        training=Training(
            steps=12_000,
            batch_size=128,
            captions=1,
            optimiser="adamax",
            learning_rate=2e-4,
            check_every=1000,
            patience=12,  # all 12,000 steps are taken
            save_every=500,
        ),
        loss=MacapLoss(reduction="sum", similarity="dot", temperature=28.0),  # τ is about √d, as in attention
        curriculum=Curriculum(anchor="argmax"),
        decoding=MacapDecoding(beam=1, distinct=False, lockstep=False),
    ),
    "cpu": MacapSettings(
        data=Data(held_out=200, colours=True),
        model=MacapArchitecture(
            width=128, heads=4, feed_forward=256, fusion_layers=1, drafter_layers=2, refiner_layers=1, layout=True
        ),
        training=Training(
            steps=1500, batch_size=16, captions=3, learning_rate=3e-3, weight_decay=0.05, check_every=150
        ),
        curriculum=Curriculum(sampling=0.1),
        decoding=MacapDecoding(beam=3, length_power=1.0),
    ),
}
