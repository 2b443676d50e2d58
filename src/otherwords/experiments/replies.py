"""Scoring replies: a dialogue model's, a file's, or an echo of each query."""

from collections.abc import Sequence
from pathlib import Path

import otherwords.learn  # noqa: F401  (first, to say if the `train` extra is missing)
from otherwords.engine.hardware import Hardware
from otherwords.experiments.evaluation import MetricSet
from otherwords.formats.dialogues import read_examples
from otherwords.formats.pairs import Record
from otherwords.learn.data import pairs_in
from otherwords.learn.yardsticks import build_yardstick, read_yardstick, with_vectors
from otherwords.metrics.replying import measure_replies
from otherwords.metrics.yardstick import Yardstick
from otherwords.text.turns import query_of

_SAMPLES = 5


def yardstick_for(
    records: Sequence[Record],
    model: Path | None,
    train: str | Path | None,
    vectors: str | Path | None,
) -> tuple[Yardstick, list[str]]:
    """The counts and vectors to measure against, and notes."""
    if train is not None:
        return build_yardstick(pairs_in(read_examples(train)), vectors), []
    if model is not None:
        kept = read_yardstick(model)
        return kept if vectors is None else with_vectors(kept, vectors), []
    note = "Words are counted on the scored data. To compare with a model, give its --train FILE."
    return build_yardstick(pairs_in(records), vectors), [note]


def reply_metrics(yardstick: Yardstick) -> MetricSet:
    """A context with several responses is scored against its first."""
    return lambda contexts, outputs, references: (
        measure_replies(contexts, outputs, [own[0] for own in references], yardstick),
        ["Only the first response of each row is used."] * any(own[1:] for own in references),
    )


def run_responder(
    folder: Path,
    contexts: Sequence[str],
    references: Sequence[Sequence[str]],
    beams: int | None,
    hardware: Hardware,
) -> tuple[list[str], list[str], dict[str, float]]:
    """The model's replies, notes, and its perplexity."""
    from otherwords.learn.chat import Chat  # loads torch

    model = Chat(folder, beams=beams or 1, device=hardware.device, threads=hardware.threads)
    responses, notes = [own[0] for own in references], [f"Decoded with a beam of {beams or 1}."]
    exchanges = zip(contexts, responses, strict=True)
    if cut := sum(not all(map(model.reads_whole, exchange)) for exchange in exchanges):
        notes.append(
            f"Exchanges with a turn longer than the model reads: {cut:,}. The model and its "
            "perplexity take such a turn's start; the other metrics take the whole response."
        )
    return model.replies(contexts), notes, {"perplexity": model.perplexity(contexts, responses)}


def samples_of(contexts: Sequence[str], outputs: Sequence[str]) -> list[tuple[str, str]]:
    """Evenly spaced queries, the same for every model, with their replies."""
    shown = range(0, len(contexts), max(len(contexts) // _SAMPLES, 1))[:_SAMPLES]
    return [(query_of(contexts[index]), outputs[index]) for index in shown]
