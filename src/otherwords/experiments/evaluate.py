"""Scoring a model, a file of outputs or the unchanged sources against labelled data."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from otherwords.engine import hub
from otherwords.engine.beams import check_beams
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import TREE_KIND, Manifest
from otherwords.errors import InputError, MissingExtraError
from otherwords.experiments import systems
from otherwords.experiments.evaluation import Evaluation, MetricSet
from otherwords.experiments.output_files import read_outputs, write_output_file
from otherwords.files import check_can_write, is_same_file
from otherwords.formats.dialogues import Exchange, read_examples
from otherwords.formats.pairs import Record
from otherwords.metrics.judging import measure_verdicts
from otherwords.text.turns import query_of

_SAMPLE_SEED = 0


def evaluate(
    data: str | Path,
    *,
    model: str | Path | None = None,
    outputs: str | Path | None = None,
    copy: bool = False,
    beams: int | None = None,
    leak: bool = False,
    long: int | None = None,
    sample: int | None = None,
    save_outputs: str | Path | None = None,
    train: str | Path | None = None,
    vectors: str | Path | None = None,
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: systems.Progress = lambda done, total: None,
) -> Evaluation:
    """Score exactly one of `model`, `outputs` and `copy` on the pairs or dialogues in `data`."""
    if (model is not None) + (outputs is not None) + bool(copy) != 1:
        raise InputError("Give exactly one of --model NAME, --outputs FILE and --copy.")
    check_sample(sample)
    hardware = Hardware(device, threads)
    folder = None if model is None else hub.model_folder(model)
    manifest = None if folder is None else Manifest.read(folder)
    _check_beams(beams, manifest)
    if leak and (
        manifest is None or manifest.base or manifest.role == "judge" or manifest.is_dialogue
    ):
        raise InputError("--leak is for a --model with several decoders. Leave it out.")
    if save_outputs is not None:
        _check_saving(Path(save_outputs), manifest, data, outputs, train, vectors)
    if folder and manifest and manifest.kind == TREE_KIND:
        from otherwords.experiments.trees import evaluate_trees  # loads torch

        if train is not None or vectors is not None:
            raise InputError("--train and --vectors are for scoring replies. Leave them out.")
        choose = partial(choose_rows, sample=sample)
        return evaluate_trees(folder, data, hardware, choose, encoding, long)
    if long is not None:
        raise InputError("--long is for a --model that was trained on ListOps. Leave it out.")
    everything = read_examples(data, encoding)
    are_replies = _are_replies(everything, manifest, train, vectors)
    if folder and manifest and manifest.role == "judge":
        return _evaluate_judge(folder, everything, sample, hardware, progress)

    records, notes = _with_references(everything, data)
    chosen, sample_notes = choose_rows(len(records), sample)
    sources = [records[index].source for index in chosen]
    references = [[w.text for w in records[index].wordings if w.usable] for index in chosen]
    run_notes: list[str] = []
    diagnostics: dict[str, float] = {}
    copies = list(map(query_of, sources)) if are_replies else sources
    if are_replies:
        from otherwords.experiments import replies  # needs the `train` extra

        yardstick, remarks = replies.yardstick_for(records, folder, train, vectors)
        measure, notes = replies.reply_metrics(yardstick), notes + remarks
    else:
        measure = _paraphrase_metrics()
    if outputs is not None:
        written = read_outputs(outputs, records, chosen)
    elif folder is None or manifest is None:
        written = copies
    elif are_replies:
        written, run_notes, diagnostics = replies.run_responder(
            folder, sources, references, beams, hardware
        )
    elif manifest.base is not None:
        written, run_notes = systems.run_paraphraser(folder, sources, hardware, progress)
    else:
        written, run_notes, diagnostics = systems.run_decoder(
            folder, sources, references, beams, hardware, leak
        )
    if save_outputs is not None:
        write_output_file(Path(save_outputs), sources, written, references)
    notes += sample_notes + run_notes
    scored = score_outputs(measure, sources, written, references, notes, copies)
    samples = replies.samples_of(sources, written) if are_replies else []
    return replace(scored, diagnostics=diagnostics, samples=samples)


def score_outputs(
    measure: MetricSet,
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    notes: Sequence[str] = (),
    copies: Sequence[str] | None = None,
) -> Evaluation:
    """Any set of metrics, beside what copying the sources, or `copies`, would score."""
    copies = sources if copies is None else copies
    measures, remarks = measure(sources, outputs, references)
    copied = measures if outputs == copies else measure(sources, copies, references)[0]
    if blank := sum(not output.strip() for output in outputs):
        remarks = [f"Blank outputs, scored as they are: {blank:,}.", *remarks]
    return Evaluation.from_measures(measures, copied, "copy", sources, [*notes, *remarks])


def check_sample(sample: int | None) -> None:
    if sample is not None and not (type(sample) is int and sample >= 1):
        raise InputError(f"sample must be a whole number from 1, not {sample!r}.")


def _are_replies(
    records: Sequence[Record], manifest: Manifest | None, *for_replies: str | Path | None
) -> bool:
    """A dialogue model takes a pair as a context and its response."""
    is_dialogue_data = isinstance(records[0], Exchange)
    are_replies = manifest.is_dialogue if manifest else is_dialogue_data
    if is_dialogue_data and not are_replies:
        raise InputError("These are dialogues, and the model is no dialogue model. Give it pairs.")
    if not are_replies and any(given is not None for given in for_replies):
        raise InputError("--train and --vectors are for scoring replies. Leave them out.")
    return are_replies


def _evaluate_judge(
    folder: Path,
    everything: Sequence[Record],
    sample: int | None,
    hardware: Hardware,
    progress: systems.Progress,
) -> Evaluation:
    chosen, notes = choose_rows(len(everything), sample)
    records = [everything[index] for index in chosen]
    sources = [record.source for record in records for _ in record.wordings]
    labels = [wording.usable for record in records for wording in record.wordings]
    if not labels:
        raise InputError(f"{records[0].where}: there is no pair to judge. Add a target to it.")
    scores = systems.run_judge(folder, records, hardware, progress)
    measures, remarks = measure_verdicts(scores, labels)
    majority, _ = measure_verdicts([float(2 * sum(labels) >= len(labels))] * len(labels), labels)
    return Evaluation.from_measures(measures, majority, "majority", sources, notes + remarks)


def _paraphrase_metrics() -> MetricSet:
    try:
        from otherwords.metrics.paraphrasing import measure_paraphrases
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise MissingExtraError.of("train", "Scoring outputs", [package]) from None
    return measure_paraphrases


def _with_references(records: Sequence[Record], data: str | Path) -> tuple[list[Record], list[str]]:
    kept = [record for record in records if any(wording.usable for wording in record.wordings)]
    if not kept:
        raise InputError(
            f"{data} has no paraphrase to serve as a reference. Give it rows with the label 1."
        )
    left_out = len(records) - len(kept)
    note = f"Rows left out as non-paraphrases: {left_out:,} of {len(records):,}."
    return kept, [note] if left_out else []


def choose_rows(count: int, sample: int | None) -> tuple[Sequence[int], list[str]]:
    """The indexes of the rows to score, in the file's order, and notes."""
    if sample is None or sample >= count:
        return range(count), []
    chosen = sorted(random.Random(_SAMPLE_SEED).sample(range(count), sample))
    return chosen, [f"A seeded sample: {sample:,} of {count:,} rows."]


def _check_beams(beams: int | None, manifest: Manifest | None) -> None:
    if beams is None:
        return
    if manifest is None or manifest.role != "generator":
        raise InputError("--beams says how to decode a generator, and none is run. Leave it out.")
    if manifest.base is not None:
        raise InputError(
            "This model runs through the paraphraser, which picks its own beams. Leave --beams out."
        )
    check_beams(beams)


def _check_saving(path: Path, manifest: Manifest | None, *inputs: str | Path | None) -> None:
    if manifest and manifest.kind == TREE_KIND:
        raise InputError(
            "Leave --save-outputs out; `otherwords parse --input FILE --json` prints each row's "
            "label and tree."
        )
    if manifest and manifest.role == "judge":
        raise InputError(
            "A judge writes no outputs. Leave --save-outputs out; `otherwords judge --input` "
            "prints each pair's score."
        )
    check_can_write(path)
    if any(is_same_file(path, Path(given)) for given in inputs if given is not None):
        raise InputError(f"--save-outputs would replace the input {path}. Pick another name.")
