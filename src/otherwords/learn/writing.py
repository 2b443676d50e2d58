"""Running whole models, which the int8 engine does not, on torch."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from otherwords.batching import in_chunks
from otherwords.engine.generator import Hypothesis, Request
from otherwords.engine.hardware import Hardware
from otherwords.errors import InputError
from otherwords.learn.diagnostics import (
    latent_figures,
    leaked_outputs,
    pass_figures,
    reference_figures,
)
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.generators.interface import Generator, Prompt
from otherwords.learn.generators.variational import Variational
from otherwords.learn.models import open_evaluator, open_generator
from otherwords.learn.tensors import torch_device
from otherwords.text.moves import FREE

_ROWS_AT_ONCE = 256
_ROW_CHARACTERS = 200  # a longer source counts as several rows


class TorchDrafter:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._generator = open_generator(folder).to(torch_device(hardware)).eval()

    def can_read(self, text: str) -> bool:
        return self._generator.fitted(text) == text

    def draft(self, requests: Sequence[Request], beams: int) -> list[list[Hypothesis]]:
        return search_all(self._generator.alternatives, [Prompt(*r[:2]) for r in requests], beams)


def torch_scorer(folder: Path, hardware: Hardware) -> Evaluator:
    return open_evaluator(folder).to(torch_device(hardware))


def write_outputs(
    folder: Path,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    beams: int,
    hardware: Hardware,
    leak: bool = False,
) -> tuple[list[str], dict[str, float]]:
    """Each source's best output, unchecked, as the papers score it; and the model's own figures.

    The references serve those figures. They reach the model only with `leak`.
    """
    model = open_generator(folder).to(torch_device(hardware)).eval()
    pairs = [(source, own[0]) for source, own in zip(sources, references, strict=True)]
    if leak:
        if not (isinstance(model, Variational) and model.decoder_count > 1):
            raise InputError(f"{folder} has one decoder, so it has no draft to leak. Drop --leak.")
        return [output.text for output in leaked_outputs(model, pairs, beams)], {}
    outputs = best_outputs(model, sources, beams)
    figures = pass_figures(outputs, references)
    if isinstance(model, Variational):
        figures |= latent_figures(model, pairs) | reference_figures(model, sources, references)
    return [output.text for output in outputs], figures


def best_outputs(model: Generator, sources: Sequence[str], beams: int) -> list[Hypothesis]:
    prompts = [Prompt(source, FREE) for source in sources]
    return [found[0] for found in search_all(model.search, prompts, beams)]


def search_all(
    search: Callable[[Sequence[Prompt], int], list[list[Hypothesis]]],
    prompts: Sequence[Prompt],
    beams: int,
) -> list[list[Hypothesis]]:
    distinct = sorted(set(prompts), key=lambda prompt: (len(prompt.source), prompt))
    found: dict[Prompt, list[Hypothesis]] = {}
    for size, alike in groupby(distinct, lambda prompt: len(prompt.source) // _ROW_CHARACTERS + 1):
        for batch in in_chunks(alike, max(_ROWS_AT_ONCE // (beams * size), 1)):
            found.update(zip(batch, search(batch, beams), strict=True))
    return [found[prompt] for prompt in prompts]
