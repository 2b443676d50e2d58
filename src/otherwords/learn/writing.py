"""Running whole models, which the int8 engine does not, on torch."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from otherwords.batching import in_chunks
from otherwords.engine.generator import Hypothesis, Request
from otherwords.engine.hardware import Hardware
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.generators.interface import Generator, Prompt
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
        return search_all(self._generator, [Prompt(r.text, r.move) for r in requests], beams)


def torch_scorer(folder: Path, hardware: Hardware) -> Evaluator:
    return open_evaluator(folder).to(torch_device(hardware))


def write_outputs(
    folder: Path, sources: Sequence[str], beams: int, hardware: Hardware
) -> list[str]:
    """Each source's best output, unchecked, as the papers score it."""
    requests = [Request(source, FREE) for source in sources]
    return [found[0].text for found in TorchDrafter(folder, hardware).draft(requests, beams)]


def search_all(
    generator: Generator, prompts: Sequence[Prompt], beams: int
) -> list[list[Hypothesis]]:
    distinct = sorted(set(prompts), key=lambda prompt: (len(prompt.source), prompt))
    found: dict[Prompt, list[Hypothesis]] = {}
    for size, alike in groupby(distinct, lambda prompt: len(prompt.source) // _ROW_CHARACTERS + 1):
        for batch in in_chunks(alike, max(_ROWS_AT_ONCE // (beams * size), 1)):
            found.update(zip(batch, generator.search(batch, beams), strict=True))
    return [found[prompt] for prompt in prompts]
