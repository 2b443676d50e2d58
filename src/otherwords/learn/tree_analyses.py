"""What a ListOps model has learned: long inputs, and whether its parser can tell bad syntax."""

import random
from collections.abc import Sequence
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.expressions import expressions
from otherwords.learn.layers.trees.encoder import TreeEncoder
from otherwords.learn.layers.trees.graph import Rows
from otherwords.learn.layers.trees.parsers import EasyFirst
from otherwords.learn.tree_inputs import Sentence
from otherwords.learn.tree_predictions import like_lengths, predict
from otherwords.text.listops import CLOSE, OPERATORS

_MIN_PROBED = 20


def extrapolation(model: TreeClassifier, count: int) -> dict[str, float]:
    """Percent right on `count` new expressions in each bin from 201-300 to 901-1,000 tokens."""
    figures = {}
    for low in range(201, 1000, 100):
        rows = expressions(count, f"long/{low}", low + 99, low)
        examples = [own for own in map(model.inputs.example, rows) if own]
        found = predict(model, [example.sentences for example in examples])
        right = [own.label == example.label for own, example in zip(found, examples, strict=True)]
        figures[f"generated_{low}_to_{low + 99}"] = 100 * fmean(right)
    return figures


def grammaticality(model: TreeClassifier, sentences: Sequence[Sentence]) -> dict[str, float]:
    """How well roots tell expressions from copies that lack one operator or one `]`.

    Every other expression fits the threshold, or the classifier, and the rest are scored.
    Empty unless the model has a parser of its own, and there are enough expressions.
    """
    valid = [sentence for sentence in sentences if len(sentence.ids) > 1]
    if len(valid) < _MIN_PROBED or model.settings.structure != "cooperative":
        return {}
    brackets = {model.inputs.vocabulary.ids[token.lower()] for token in (*OPERATORS, CLOSE)}
    chance = random.Random(0)
    cuts = [chance.choice([n for n, token in enumerate(s.ids) if token in brackets]) for s in valid]
    broken = [Sentence(s.ids[:cut] + s.ids[cut + 1 :]) for s, cut in zip(valid, cuts, strict=True)]
    anchor = model.inputs.sentence(expressions(1, "anchor", 130)[0].texts[0], "The anchor")
    parsed, composed = _roots(model, [*valid, *broken, anchor])

    cosines = functional.cosine_similarity(parsed[:-1], parsed[-1:])
    is_valid = torch.arange(2 * len(valid)) < len(valid)
    fits = (torch.arange(len(valid)) % 2 == 0).repeat(2)
    # Any `]` of the closing run leaves the same text as the last one does.
    is_inner = torch.tensor([s.ids[:-1] != b.ids for s, b in zip(valid, broken, strict=True)])
    figures = {
        "probe_valid_cosine": 100 * float(cosines[is_valid].mean()),
        "probe_broken_cosine": 100 * float(cosines[~is_valid].mean()),
        "probe_parser": threshold_accuracy(cosines, is_valid, fits),
        "probe_composer": _classifier_accuracy(composed[:-1], is_valid, fits),
    }
    inner = is_inner.repeat(2)
    if fits[inner].any() and not fits[inner].all():
        figures["probe_parser_inner"] = threshold_accuracy(
            cosines[inner], is_valid[inner], fits[inner]
        )
    return figures


def threshold_accuracy(values: Tensor, is_high: Tensor, fits: Tensor) -> float:
    """In percent, on the rows outside `fits`, with the threshold that is best on those inside."""
    marks, order = values[fits].sort()
    gains = (1 - 2 * is_high[fits][order].long()).cumsum(0)  # of calling all up to here low
    best = int(gains.argmax())
    threshold = marks[best : best + 2].mean()
    return 100 * float(((values > threshold) == is_high)[~fits].float().mean())


@torch.no_grad()
def _roots(model: TreeClassifier, sentences: Sequence[Sentence]) -> list[Tensor]:
    """[sentences, width]: the parser's and the composer's, on the greedy trees."""
    parser, composer = model.parser, model.composer
    assert isinstance(parser, EasyFirst) and parser.encoder and isinstance(composer, TreeEncoder)
    encoders = parser.encoder, composer
    roots = [torch.empty(len(sentences), encoder.left.shape[1]) for encoder in encoders]
    for places in like_lengths([[sentence] for sentence in sentences]):
        texts = Rows.of([sentences[place].ids for place in places])
        merges = parser.greedy(texts, composer)
        for own, encoder in zip(roots, encoders, strict=True):
            own[places] = encoder.roots(texts, merges).cpu()
    return roots


def _classifier_accuracy(vectors: Tensor, labels: Tensor, fits: Tensor) -> float:
    """Of logistic regression, with a light penalty."""
    vectors = functional.pad(vectors, (0, 1), value=1.0)
    weights = nn.Parameter(torch.zeros(vectors.shape[1]))
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits, wanted = vectors[fits] @ weights, labels[fits].float()
        value = functional.binary_cross_entropy_with_logits(logits, wanted)
        value = value + 1e-4 * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return 100 * float(((vectors @ weights > 0) == labels)[~fits].float().mean())
