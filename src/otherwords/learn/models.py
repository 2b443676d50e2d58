"""Making the model that a recipe names, and opening one that was trained."""

from collections.abc import Sequence
from pathlib import Path

from otherwords.engine.hub import open_model
from otherwords.engine.manifest import TREE_KIND
from otherwords.learn.evaluators.decomposable import DecomposableAttention
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.generators.dialogue.cvae import Cvae
from otherwords.learn.generators.dialogue.dialogwae import DialogWae
from otherwords.learn.generators.dialogue.hred import Hred
from otherwords.learn.generators.dialogue.seq2seq import DialogueSeq2Seq
from otherwords.learn.generators.dialogue.transformer import Transformer
from otherwords.learn.generators.interface import Generator, checked_by
from otherwords.learn.generators.pointer import PointerGenerator
from otherwords.learn.generators.redecode import Redecode
from otherwords.learn.generators.residual import ResidualLstm
from otherwords.learn.generators.seq2seq import Seq2Seq
from otherwords.learn.generators.vae_svg import VaeSvg
from otherwords.learn.generators.words import WordGenerator
from otherwords.learn.recipe.models import (
    AnyEvaluator,
    AnyGenerator,
    AttentiveModel,
    CvaeModel,
    DecomposableModel,
    GeneratorModel,
    HredModel,
    JudgeModel,
    RecurrentModel,
    RedecodeModel,
    StoredDecomposableModel,
    SvgModel,
    TrainedModel,
    TransformerModel,
    WaeModel,
    WordModel,
)
from otherwords.learn.whole_model import load_weights, read_architecture, read_vocabulary

_WORD_MODELS: dict[str, tuple[type[WordModel], type[WordGenerator]]] = {
    "seq2seq": (RecurrentModel, Seq2Seq),
    "residual-lstm": (RecurrentModel, ResidualLstm),
    "pointer": (RecurrentModel, PointerGenerator),
    "redecode": (RedecodeModel, Redecode),
    "vae-svg": (SvgModel, VaeSvg),
    "dialogue-seq2seq": (AttentiveModel, DialogueSeq2Seq),
    "cvae": (CvaeModel, Cvae),
    "transformer": (TransformerModel, Transformer),
    "hred": (HredModel, Hred),
    "dialogwae": (WaeModel, DialogWae),
}


def build_generator(settings: AnyGenerator, texts: Sequence[str]) -> Generator:
    """A model that is trained from nothing takes its vocabulary from `texts`."""
    match settings:
        case TrainedModel():
            generator = open_generator(settings.start_from)
        case WordModel():
            generator = _WORD_MODELS[settings.kind][1].for_texts(settings, texts)
        case GeneratorModel():
            # Imported here, as below: transformers takes seconds to load.
            from otherwords.learn.generators.pretrained import PretrainedGenerator

            generator = PretrainedGenerator(settings)
    generator.drafting = checked_by(generator.drafting, settings)
    return generator


def build_evaluator(settings: AnyEvaluator, texts: Sequence[str]) -> Evaluator:
    match settings:
        case TrainedModel():
            return open_evaluator(settings.start_from)
        case DecomposableModel():
            return DecomposableAttention.for_texts(settings, texts)
        case JudgeModel():
            from otherwords.learn.evaluators.pretrained import PretrainedJudge

            return PretrainedJudge(settings)


def open_generator(name: str | Path) -> Generator:
    folder, manifest = open_model(name, "generator")
    if manifest.base:
        adapter = GeneratorModel(kind="pretrained-generator", start_from=str(folder))
        return build_generator(adapter, ())
    # A kind that is unknown fits no settings, which then say so.
    settings, model = _WORD_MODELS.get(manifest.kind, _WORD_MODELS["seq2seq"])
    generator = model(read_architecture(folder, manifest, settings), read_vocabulary(folder))
    generator.drafting = manifest.drafting or generator.drafting
    load_weights(folder, generator)
    return generator


def open_evaluator(name: str | Path) -> Evaluator:
    folder, manifest = open_model(name, "judge")
    if manifest.base:
        return build_evaluator(JudgeModel(kind="pretrained-judge", start_from=str(folder)), ())
    if manifest.kind == TREE_KIND:
        from otherwords.learn.evaluators.trees import TreeClassifier  # loads Numba

        return TreeClassifier.open(folder, as_judge=True)
    settings = read_architecture(folder, manifest, StoredDecomposableModel)
    evaluator = DecomposableAttention(settings, read_vocabulary(folder))
    load_weights(folder, evaluator)
    return evaluator
