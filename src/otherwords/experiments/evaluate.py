"""Scoring a model, a file of outputs or the unchanged sources against labelled data."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from otherwords.engine import hub
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import TREE_KIND, Manifest
from otherwords.errors import InputError, MissingExtraError
from otherwords.experiments import systems
from otherwords.experiments.evaluation import Evaluation
from otherwords.experiments.output_files import read_outputs, write_output_file
from otherwords.files import check_can_write, is_same_file
from otherwords.formats.pairs import Record, read_records
from otherwords.metrics.bootstrap import Measure
from otherwords.metrics.judging import measure_verdicts

MAX_BEAMS = 64
_SAMPLE_SEED = 0

# (sources, outputs, references) -> the measures by name, and notes
MetricSet = Callable[
    [Sequence[str], Sequence[str], Sequence[Sequence[str]]], tuple[dict[str, Measure], list[str]]
]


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
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: systems.Progress = lambda done, total: None,
) -> Evaluation:
    """Score exactly one of `model`, `outputs` and `copy` on the pairs in `data`."""
    if (model is not None) + (outputs is not None) + bool(copy) != 1:
        raise InputError("Give exactly one of --model NAME, --outputs FILE and --copy.")
    if sample is not None and not (type(sample) is int and sample >= 1):
        raise InputError(f"sample must be a whole number from 1, not {sample!r}.")
    hardware = Hardware(device, threads)
    folder = None if model is None else hub.model_folder(model)
    manifest = None if folder is None else Manifest.read(folder)
    _check_beams(beams, manifest)
    if leak and (manifest is None or manifest.base or manifest.role == "judge"):
        raise InputError("--leak is for a --model with several decoders. Leave it out.")
    if save_outputs is not None:
        _check_saving(Path(save_outputs), manifest, data, outputs)
    if folder and manifest and manifest.kind == TREE_KIND:
        from otherwords.experiments.trees import evaluate_trees  # loads torch

        choose = partial(_choose, sample=sample)
        return evaluate_trees(folder, data, hardware, choose, encoding, long)
    if long is not None:
        raise InputError("--long is for a --model that was trained on ListOps. Leave it out.")
    everything = read_records(data, encoding)
    if folder and manifest and manifest.role == "judge":
        return _evaluate_judge(folder, everything, sample, hardware, progress)

    measure = _paraphrase_metrics()
    records, notes = _with_references(everything, data)
    chosen, sample_notes = _choose(len(records), sample)
    sources = [records[index].source for index in chosen]
    references = [[w.text for w in records[index].wordings if w.usable] for index in chosen]
    run_notes: list[str] = []
    diagnostics: dict[str, float] = {}
    if outputs is not None:
        written = read_outputs(outputs, records, chosen)
    elif folder is None or manifest is None:
        written = sources
    elif manifest.base is not None:
        written, run_notes = systems.run_paraphraser(folder, sources, hardware, progress)
    else:
        written, run_notes, diagnostics = systems.run_decoder(
            folder, sources, references, beams, hardware, leak
        )
    if save_outputs is not None:
        write_output_file(Path(save_outputs), sources, written, references)
    scored = score_outputs(measure, sources, written, references, notes + sample_notes + run_notes)
    return replace(scored, diagnostics=diagnostics)


def score_outputs(
    measure: MetricSet,
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    notes: Sequence[str] = (),
) -> Evaluation:
    """Any set of metrics, beside what copying the sources would score."""
    measures, remarks = measure(sources, outputs, references)
    copied = measures if outputs == sources else measure(sources, sources, references)[0]
    if blank := sum(not output.strip() for output in outputs):
        remarks = [f"Blank outputs, scored as they are: {blank:,}.", *remarks]
    return Evaluation.from_measures(measures, copied, "copy", sources, [*notes, *remarks])


def _evaluate_judge(
    folder: Path,
    everything: Sequence[Record],
    sample: int | None,
    hardware: Hardware,
    progress: systems.Progress,
) -> Evaluation:
    chosen, notes = _choose(len(everything), sample)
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
        raise MissingExtraError.of_train("Scoring outputs", [package]) from None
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


def _choose(count: int, sample: int | None) -> tuple[Sequence[int], list[str]]:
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
    if not (type(beams) is int and 1 <= beams <= MAX_BEAMS):
        raise InputError(f"beams must be a whole number from 1 to {MAX_BEAMS}, not {beams!r}.")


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
