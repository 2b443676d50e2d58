"""The models that a recipe can name."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from otherwords.learn.recipe.section import Count, Section, Share

Width = Annotated[int, Field(ge=1, le=8192)]
Depth = Annotated[int, Field(ge=1, le=16)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class Checked(Section):
    """A generator's default judge and pass mark."""

    judge: str | None = None
    min_meaning: Share | None = None


class Adapted(Section):
    """A pretrained model with LoRA: a new adapter on `base`, or a trained one continued."""

    base: str | None = None
    revision: str | None = None
    start_from: str | None = None
    rank: Annotated[int, Field(ge=1, le=1024)] | None = None
    bfloat16: bool = False

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.base is None) == (self.start_from is None):
            raise ValueError("give either `base` or `start_from`")
        if self.start_from and (self.revision or self.rank):
            raise ValueError("`start_from` brings its own `revision` and `rank`; remove them")
        return self


class GeneratorModel(Adapted, Checked):
    kind: Literal["pretrained-generator"]


class JudgeModel(Adapted):
    kind: Literal["pretrained-judge"]


class TrainedModel(Checked):
    """Any model folder, continued."""

    kind: Literal["trained"]
    start_from: str


class WordModel(Checked):
    vocabulary: Count = 5000
    max_tokens: Annotated[int, Field(ge=1, le=500)] = 20
    vectors: str | None = None
    embedding: Width = 128
    hidden: Width = 256
    dropout: Dropout = 0.0


class RecurrentModel(WordModel):
    kind: Literal["seq2seq", "residual-lstm", "pointer"]
    encoder_hidden: Width = 256  # in each direction
    layers: Depth = 1

    @model_validator(mode="after")
    def _has_layers_to_skip(self) -> Self:
        if self.kind == "residual-lstm" and self.layers < 2:
            raise ValueError("a residual-lstm needs `layers` of 2 or more")
        return self


class VariationalModel(WordModel):
    vocabulary: Count = 8000
    dropout: Dropout = 0.2
    latent: Width = 64
    encoder_layers: Depth = 1
    decoder_layers: Depth = 1


class RedecodeModel(VariationalModel):
    kind: Literal["redecode"]
    decoders: Depth = 2
    memory: Literal["distributions", "states", "tokens"] = "distributions"
    draft_words: Annotated[int, Field(ge=0)] = 16  # of each distribution; 0 is all
    tied_draft: bool = True
    attends_to_source: bool = False
    reads_reference: bool = False
    draws_from_prior: bool = False

    @model_validator(mode="after")
    def _keys_fit_the_chain(self) -> Self:
        if self.decoders == 1:
            idle = ["memory", "draft_words", "tied_draft", "attends_to_source"]
            self.refuse_idle(idle, "with one decoder")
        elif self.reads_reference:
            raise ValueError("`reads_reference` would leak it into the drafts; use one decoder")
        if self.memory != "distributions":
            idle = ["draft_words"] + ["tied_draft"] * (self.memory == "states")
            self.refuse_idle(idle, f"with a memory of {self.memory}")
        return self


class SvgModel(VariationalModel):
    kind: Literal["vae-svg"]
    shares_encoders: bool = False


class DialogueModel(WordModel):
    embedding: Width = 96
    hidden: Width = 128
    dropout: Dropout = 0.2

    @model_validator(mode="after")
    def _has_no_judge(self) -> Self:
        self.refuse_idle(["judge", "min_meaning"], "for a dialogue model")
        return self


class AttentiveModel(DialogueModel):
    kind: Literal["dialogue-seq2seq"]
    layers: Depth = 1


class CvaeModel(DialogueModel):
    kind: Literal["cvae"]
    layers: Depth = 1
    latent: Width = 32


class TransformerModel(DialogueModel):
    kind: Literal["transformer"]
    layers: Depth = 2
    heads: Count = 4
    feed_forward: Width = 256

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError("`hidden` must be a multiple of `heads`")
        return self


class HredModel(DialogueModel):
    kind: Literal["hred"]


class WaeModel(DialogueModel):
    kind: Literal["dialogwae"]
    latent: Width = 32
    prior_components: Annotated[int, Field(ge=1, le=64)] = 1


class DecomposableModel(Section):
    kind: Literal["decomposable"]
    vocabulary: Count = 30_000
    vectors: str | None = None
    embedding: Annotated[int, Field(ge=0, le=8192)] = 0  # learned, beside the frozen vectors
    buckets: Count = 1000
    hidden: Width = 200
    dropout: Dropout = 0.2

    @model_validator(mode="after")
    def _has_word_vectors(self) -> Self:
        if not (self.vectors or self.embedding):
            raise ValueError("give `vectors`, a file, or `embedding`, a width to learn, or both")
        return self


class StoredDecomposableModel(DecomposableModel):
    """As a model folder describes it."""

    vector_width: Annotated[int, Field(ge=0)] = 0


AnyDialogue = AttentiveModel | CvaeModel | TransformerModel | HredModel | WaeModel
AnyGenerator = (
    GeneratorModel | RecurrentModel | RedecodeModel | SvgModel | AnyDialogue | TrainedModel
)
AnyEvaluator = JudgeModel | DecomposableModel | TrainedModel
