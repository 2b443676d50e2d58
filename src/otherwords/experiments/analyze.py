"""Scoring a corpus's examples by each measure of difficulty."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

import otherwords.learn  # noqa: F401  (first, to say if the `train` extra is missing)
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import DEFAULT_JUDGE, open_model
from otherwords.errors import InputError
from otherwords.experiments.analysis import Analysis
from otherwords.experiments.analysis_files import SCORE_KINDS, write_page, write_scores
from otherwords.experiments.evaluate import check_sample, choose_rows
from otherwords.files import check_can_write, is_same_file
from otherwords.formats.dialogues import Exchange
from otherwords.learn.curricula.attributes import BY_MODELS, attributes_of, score_pairs
from otherwords.learn.data import Pair, load_records, pairs_in
from otherwords.learn.recipe.data import DataFile
from otherwords.learn.yardsticks import build_yardstick
from otherwords.metrics.yardstick import Floats


def analyze(
    data: str | Path,
    output: str | Path | None = None,
    *,
    scores: str | Path | None = None,
    model: str | Path | None = None,
    judge: str | Path | None = None,
    no_judge: bool = False,
    vectors: str | Path | None = None,
    sample: int | None = None,
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Analysis:
    """Score dialogues or pairs. The page goes to `output`, and each row's scores to `scores`."""
    check_sample(sample)
    _check_outputs(output, scores, [data, vectors])
    hardware = Hardware(device, threads)
    records = load_records(DataFile(path=str(data), encoding=encoding), seed=0, dialogues=True)
    rows = [(record.where, pair) for record in records for pair in pairs_in([record])]
    if not rows:
        raise InputError(f"{data} has no paraphrase to analyze. Give it rows with the label 1.")
    are_replies = _are_replies(isinstance(records[0], Exchange), model, judge, no_judge)
    chosen, notes = choose_rows(len(rows), sample)
    if bad := sum(len(record.wordings) for record in records) - len(rows):
        notes.append(f"Pairs left out as non-paraphrases: {bad:,}.")
    pairs = [rows[index][1] for index in chosen]

    names = attributes_of(pairs, are_replies)
    yardstick = build_yardstick((pair for _, pair in rows), vectors)
    notes.append(f"Word vectors: {yardstick.vectors_name}.")
    found = score_pairs(pairs, [name for name in names if name not in BY_MODELS], yardstick)
    if "judge" in names and not no_judge:
        found["judge"] = _judged(judge or DEFAULT_JUDGE, pairs, hardware, progress)
        if too_long := int(np.isnan(found["judge"]).sum()):
            notes.append(f"Pairs too long to judge: {too_long:,}.")
    if model is None:
        notes.append("Confidence is left out: it needs --model, a model trained on this data.")
    else:
        found["confidence"] = _confidence(model, pairs, hardware)
    taus = {(a, b): _kendall(found[a], found[b]) for a, b in combinations(found, 2)}
    analysis = Analysis(pairs, [rows[index][0] for index in chosen], found, taus, notes)
    if output is not None:
        write_page(Path(output), Path(data).name, analysis)
    if scores is not None:
        write_scores(Path(scores), analysis)
    return analysis


def _are_replies(
    is_dialogue_data: bool, model: str | Path | None, judge: str | Path | None, no_judge: bool
) -> bool:
    """Pairs are contexts and responses if the model is a dialogue model."""
    are_replies = open_model(model, "generator")[1].is_dialogue if model else is_dialogue_data
    if is_dialogue_data and not are_replies:
        raise InputError(
            f"{model} is a paraphraser, and these are dialogues. Give another --model."
        )
    if judge is not None and (are_replies or no_judge):
        raise InputError("--judge is for paraphrase pairs, without --no-judge. Leave it out.")
    if judge is not None:
        open_model(judge, "judge")
    return are_replies


def _check_outputs(
    output: str | Path | None, scores: str | Path | None, inputs: Sequence[str | Path | None]
) -> None:
    if scores is not None and Path(scores).suffix.lower() not in SCORE_KINDS:
        raise InputError(f"--scores {scores}: end the name in one of {', '.join(SCORE_KINDS)}.")
    taken = [Path(path) for path in inputs if path is not None]
    for path in (Path(path) for path in (output, scores) if path is not None):
        check_can_write(path)
        if any(is_same_file(path, other) for other in taken):
            raise InputError(f"{path} is named twice, and would be replaced. Pick another name.")
        taken.append(path)


def _judged(
    judge: str | Path,
    pairs: Sequence[Pair],
    hardware: Hardware,
    progress: Callable[[int, int], None],
) -> Floats:
    from otherwords.learn.curricula.model_scores import judge_scores  # loads torch

    return judge_scores(judge, pairs, hardware, progress)


def _confidence(model: str | Path, pairs: Sequence[Pair], hardware: Hardware) -> Floats:
    from otherwords.learn.curricula.model_scores import confidence_scores
    from otherwords.learn.models import open_generator

    return confidence_scores(open_generator(model), pairs, hardware)


def _kendall(first: Floats, second: Floats) -> float:
    """τ-b, which allows for ties. NaN if either attribute never varies."""
    from scipy.stats import kendalltau  # slow to load

    is_known = ~np.isnan(first + second)
    return (
        float(kendalltau(first[is_known], second[is_known])[0]) if is_known.sum() > 1 else math.nan
    )
