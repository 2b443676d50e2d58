"""Whether a model uses its latent variable, and what each of its passes does to a sentence."""

from collections.abc import Sequence
from statistics import fmean

import torch

from otherwords.batching import in_chunks
from otherwords.engine.generator import Hypothesis
from otherwords.learn.generators.variational import Variational
from otherwords.learn.generators.words import NO_TOKEN
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import UNK
from otherwords.metrics.bleu import corpus_bleu, sentence_bleu

_ACTIVE_VARIANCE = 0.01
_DRAWS = 10
_SOURCES_DRAWN = 200
_PAIRS_AT_ONCE = 50


@torch.no_grad()
def latent_figures(model: Variational, pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    posteriors = [
        model.posterior(model.source_ids([source for source, _ in batch]), _targets(model, batch))
        for batch in in_chunks(pairs, _PAIRS_AT_ONCE)
    ]
    means = torch.cat([posterior.mean for posterior in posteriors])
    distinct = []
    sources = [source for source, _ in pairs[:: len(pairs) // _SOURCES_DRAWN + 1]]
    for batch in in_chunks(sources, _PAIRS_AT_ONCE):
        drawn = model.drawn(batch, torch.cat([model.noise_of(source, _DRAWS) for source in batch]))
        distinct += [len({hypothesis.text for hypothesis in own}) for own in drawn]
    return {
        "kl": float(torch.cat([posterior.divergence() for posterior in posteriors]).sum(1).mean()),
        "active_dimensions": float((means.var(0, correction=0) > _ACTIVE_VARIANCE).sum()),
        "distinct_in_10": fmean(distinct),
    }


@torch.no_grad()
def reference_figures(
    model: Variational, sources: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """What the model cannot write, and how it scores at a draw of z in place of the mean."""
    drawn = []
    for batch in in_chunks(sources, _PAIRS_AT_ONCE):
        noise = torch.cat([model.noise_of(source, 1) for source in batch])
        drawn += [hypothesis.text for [hypothesis] in model.drawn(batch, noise)]
    ids = [index for own in references for text in own for index in model.encode("", text)[:-1]]
    return {
        "unknown_words": 100 * ids.count(UNK) / max(len(ids), 1),
        "drawn_bleu4": corpus_bleu(drawn, references, 4),
    }


def pass_figures(
    outputs: Sequence[Hypothesis], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """Each decoder's BLEU, and the percent of sentences that it changes, improves and worsens."""
    passes = list(zip(*((*output.earlier, output.text) for output in outputs), strict=True))
    figures = {}
    for number, texts in enumerate(passes if len(passes) > 1 else (), 1):
        figures[f"pass{number}_bleu4"] = corpus_bleu(texts, references, 4)
        if number > 1:
            gains = [
                _nearness(new, own) - _nearness(old, own)
                for old, new, own in zip(passes[number - 2], texts, references, strict=True)
                if new != old
            ]
            counts = len(gains), sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
            for name, count in zip(("changed", "improved", "worsened"), counts, strict=True):
                figures[f"pass{number}_{name}"] = 100 * count / len(texts)
    return figures


@torch.no_grad()
def leaked_outputs(
    model: Variational, pairs: Sequence[tuple[str, str]], beams: int
) -> list[Hypothesis]:
    """NOT a result: the decoders before the last are fed the reference, as `teacher` feeds them."""
    outputs = []
    for batch in in_chunks(pairs, _PAIRS_AT_ONCE):
        sources = [source for source, _ in batch]
        latent = model.at_test(model.source_ids(sources)).mean
        found = model.hypotheses(sources, latent, beams, teacher=_targets(model, batch))
        outputs += [own[0] for own in found]
    return outputs


def _targets(model: Variational, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
    return padded([model.encode(*pair) for pair in pairs], NO_TOKEN, model.device)


def _nearness(output: str, references: Sequence[str]) -> float:
    return max(sentence_bleu(output, reference) for reference in references)
