"""Running the model that is being evaluated."""

from collections.abc import Callable, Sequence
from pathlib import Path

import otherwords
from otherwords.batching import in_chunks
from otherwords.engine.hardware import Hardware
from otherwords.formats.pairs import Record

DEFAULT_BEAMS = 8
LEAKED = "LEAKED: the reference was fed to the model. This is a diagnostic, not a result."
_PAIRS_A_STEP = 512

Progress = Callable[[int, int], None]  # done, total


def run_paraphraser(
    folder: Path, sources: Sequence[str], hardware: Hardware, progress: Progress
) -> tuple[list[str], list[str]]:
    """The whole pipeline's best paraphrase of each source, and notes."""
    paraphraser = otherwords.Paraphraser(folder, device=hardware.device, threads=hardware.threads)
    outputs, without = [], 0
    for result in paraphraser.paraphrase_many(sources, n=1):
        outputs.append(result.paraphrases[0].text if result.paraphrases else result.source)
        without += not result.paraphrases
        progress(len(outputs), len(sources))
    note = f"Rows with no paraphrase, where the source stands in: {without:,}."
    return outputs, [note] if without else []


def run_decoder(
    folder: Path,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    beams: int | None,
    hardware: Hardware,
    leak: bool,
) -> tuple[list[str], list[str], dict[str, float]]:
    """The model's own best outputs, with no checks and no judge; notes; and its diagnostics."""
    from otherwords.learn.writing import write_outputs  # loads torch

    width = beams or DEFAULT_BEAMS
    outputs, diagnostics = write_outputs(folder, sources, references, width, hardware, leak)
    return outputs, [f"Decoded with a beam of {width}.", *[LEAKED] * leak], diagnostics


def run_judge(
    folder: Path, records: Sequence[Record], hardware: Hardware, progress: Progress
) -> list[float]:
    """A score for each wording of each record."""
    judge = otherwords.Judge(folder, device=hardware.device, threads=hardware.threads)
    pairs = [
        judge.check((record.source, wording.text), f"{record.where}: the pair")
        for record in records
        for wording in record.wordings
    ]
    scores: list[float] = []
    for chunk in in_chunks(pairs, _PAIRS_A_STEP):
        scores += judge.score(chunk)
        progress(len(scores), len(pairs))
    return scores
