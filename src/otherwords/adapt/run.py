"""From a file of sentences to a model folder."""

import json
import math
import random
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from otherwords.adapt.holding import REHEARSAL_FILE, Tether, written_sets
from otherwords.adapt.sampling import EngineSupplier
from otherwords.adapt.verdict import PROBE_FILE, Adaptation, Trial, changed_examples, reward_error
from otherwords.engine.generator import Int8Generator
from otherwords.engine.hardware import Hardware, refuse_a_launcher
from otherwords.engine.hub import DEFAULT_GENERATOR, open_model
from otherwords.engine.manifest import ADAPTER_FILE
from otherwords.errors import InputError, ModelError
from otherwords.files import appearing_whole, check_can_write
from otherwords.formats.pairs import read_utterances
from otherwords.learn.checkpoint import RunState
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.loop import Loop, OnStep, deadline_after
from otherwords.learn.metrics_log import METRICS_FILE
from otherwords.learn.models import build_generator
from otherwords.learn.objectives.rewarded import Rewarded
from otherwords.learn.recipe.models import TrainedModel
from otherwords.learn.recipe.training import Training
from otherwords.learn.team import Team
from otherwords.pipeline.pipeline import Pipeline
from otherwords.pipeline.protect import Sentence, split_and_protect
from otherwords.text.spans import Text

REPORT_FILE = "adaptation.json"
MIN_SENTENCES = 20

_BATCH_SOURCES = 12
_EPOCHS = 5
_HOLD = 0.1
_LEARNING_RATE = 4e-4
_WARM_UP_STEPS = 3
_HELD_BACK_SHARE = 0.2
_HELD_BACK_A_MINUTE = 4
_MIN_HELD_BACK, _MAX_HELD_BACK = 4, 200
_REBUILD_SECONDS = 30


def adapt(
    file: str | Path,
    output: str | Path,
    *,
    minutes: float = 30,
    model: str | Path = DEFAULT_GENERATOR,
    judge: str | Path | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    on_step: OnStep = lambda *_: None,
    on_note: Callable[[str], None] = lambda _: None,
) -> Adaptation:
    """Tune `model` on the file's sentences. `output` gets the old weights if they are better."""
    deadline, folder, hardware = deadline_after(minutes), Path(output), Hardware(device, threads)
    refuse_a_launcher("adapt", "Start it without one.")
    check_can_write(folder, as_folder=True)
    if any(folder.glob("*")):
        raise InputError(f"{folder} is in use. Pick a new folder.")
    original, manifest = open_model(model, "generator")
    if not manifest.base:
        raise ModelError(f"{model} is no adapter. Tune it with `otherwords train rbm-sl`.")
    texts = read_utterances(file, encoding, text_column)
    engine, scorer = Pipeline(model, judge=judge, device=device, threads=threads).load()
    assert isinstance(engine, Int8Generator), "an adapter runs on the engine"
    sentences = _sentences(texts, engine, str(file), on_note)
    random.Random(seed).shuffle(sentences)
    wanted = min(_HELD_BACK_SHARE * len(sentences), _HELD_BACK_A_MINUTE * minutes, _MAX_HELD_BACK)
    count = max(round(wanted), _MIN_HELD_BACK)
    held_back, sentences = sentences[:count], sentences[count:]

    team = Team(hardware)
    settings = TrainedModel(
        kind="trained", start_from=str(original), judge=str(judge) if judge else None
    )
    generator = build_generator(settings, ())
    moves, least = list(generator.drafting.moves), generator.drafting.min_meaning
    probes = written_sets(generator, PROBE_FILE)
    triples = [(own.source, *output) for own in probes for output in own.outputs]
    trial, tether = Trial(held_back, moves, triples, scorer, least), Tether(generator, probes)
    on_note(f"Measuring the model on {count:,} held-back sentences.")
    started = time.monotonic()
    before, old_drafts = trial.run(engine)
    deadline -= time.monotonic() - started + _REBUILD_SECONDS  # for the same again at the end

    rehearsal = written_sets(generator, REHEARSAL_FILE)
    supplier = EngineSupplier(generator, engine, scorer, rehearsal, hardware, seed)
    sampler = Shuffle([len(s.masked.text) for s in sentences], _BATCH_SOURCES, seed)
    planned = _EPOCHS * sampler.batches_per_epoch
    training = Training(
        learning_rate=_LEARNING_RATE,
        warmup_share=_WARM_UP_STEPS / max(planned, 2 * _WARM_UP_STEPS),
        final_rate_share=1.0,  # the time, not the plan, usually ends the run
        weight_decay=0.0,
        checkpoint_every=planned,
    )
    state = RunState({}, "", sampler.state_dict())
    with tempfile.TemporaryDirectory() as scratch:
        objective, run = Rewarded(generator, supplier, _HOLD), Path(scratch)
        loop = Loop(objective, sentences, (), sampler, training, planned, team, run)
        with suppress(KeyboardInterrupt):  # ends training early; what it has learned is judged
            loop.run(state, deadline, _paced(on_step, deadline))
        on_note("Measuring it again.")
        share = tether.pull_back()
        after, new_drafts = trial.run(supplier.rebuild())
        seen = min(state.step * _BATCH_SOURCES, len(sentences))
        examples = changed_examples(old_drafts, new_drafts)
        error = reward_error(old_drafts, new_drafts)
        adaptation = Adaptation(state.step, seen, count, before, after, error, examples, share)
        with appearing_whole(folder) as made:
            made.mkdir()
            generator.save(made, set())
            if not adaptation.is_better:
                shutil.copyfile(original / ADAPTER_FILE, made / ADAPTER_FILE)
            shutil.copyfile(run / METRICS_FILE, made / METRICS_FILE)
            (made / REPORT_FILE).write_text(json.dumps(adaptation.to_dict(), indent=2) + "\n")
    return adaptation


def _paced(on_step: OnStep, deadline: float) -> OnStep:
    """Tells, as the total, how many steps the time allows at the pace so far."""
    started = time.monotonic()

    def paced(step: int, planned: int, figures: dict[str, float]) -> None:
        in_time = step * (deadline - started) / (time.monotonic() - started)
        on_step(step, math.ceil(max(step, min(planned, in_time))), figures)

    return paced


def _sentences(
    texts: list[Text], engine: Int8Generator, name: str, on_note: Callable[[str], None]
) -> list[Sentence]:
    """Distinct as the generator sees them, so that none held back is also trained on."""
    usable: dict[str, Sentence] = {}
    left_out: Counter[str] = Counter()
    for sentence in (s for text in texts for s in split_and_protect(text, ())):
        if sentence.obstacle or not engine.can_read(sentence.masked.text):
            left_out[(sentence.obstacle or "too_long").replace("_", " ")] += 1
        elif usable.setdefault(sentence.masked.text.lower(), sentence) is not sentence:
            left_out["repeated"] += 1
    on_note(f"{name}: {len(usable):,} sentences from {len(texts):,} texts")
    for reason, count in left_out.most_common():
        on_note(f"  left out: {count:,} ({reason})")
    if len(usable) < MIN_SENTENCES:
        raise InputError(
            f"{name} has {len(usable)} different English sentences that can be reworded, and "
            f"at least {MIN_SENTENCES} are needed. Add more; a thousand is a good number."
        )
    return list(usable.values())
