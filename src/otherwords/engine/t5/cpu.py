"""T5 on ONNX Runtime. The latest sources stay encoded, for the next move or round."""

import random
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from otherwords.engine import sessions
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import read_config
from otherwords.engine.t5 import family
from otherwords.engine.t5.family import Ids, Task, Written
from otherwords.engine.t5.steps import Row, Steps
from otherwords.engine.t5.writers import Detours, Sampling, Writer

Own = TypeVar("Own", bound=Writer)

_BATCH_SLOTS = 5000  # tokens with keys and values, which take 74 KB each in flan-t5-base
_SLOTS_A_DETOUR = 4
_REMEMBERED = 512  # encoded sources
# Padding in whole vectors adds exact zeros, so a long neighbour cannot move a result.
_MEMORY_STEP = 8


class CpuT5:
    def __init__(self, built: Path, hardware: Hardware, start: int, end: int) -> None:
        self._config, self._embeddings = read_config(built), sessions.open_embeddings(built)
        files = family.ENCODER_FILE, family.MEMORY_FILE, family.DECODER_FILE
        with ThreadPoolExecutor(hardware.thread_count) as pool:
            opened = pool.map(lambda file: sessions.open_session(built / file, hardware), files)
        self._encoder, self._memory, self._decoder = opened
        self._start, self._end = start, end
        self._remembered: dict[Ids, np.ndarray] = {}
        self._lock = threading.Lock()

    def search(self, tasks: Sequence[Task], width: int) -> list[list[Written]]:
        writers = [Detours(task, self._end) for task in tasks]
        for batch, steps in self._batches(writers, 1, width - 1):
            self._write(batch, steps, lanes=1, choices=width, is_last=width == 1)
            for writer in batch:
                writer.branch_off()
            self._write(batch, steps, lanes=width - 1, choices=1)
        return [sorted(own.written, key=lambda output: -output.confidence) for own in writers]

    def sample(self, tasks: Sequence[Task], count: int, seed: int) -> list[list[Written]]:
        chance = random.Random(seed)
        writers = [Sampling(task, self._end, count, chance) for task in tasks]
        for batch, steps in self._batches(writers, count):
            self._write(batch, steps, lanes=count, choices=family.SAMPLED_FROM)
        return [writer.written for writer in writers]

    def score(self, tasks: Sequence[Task]) -> list[list[float]]:
        writers = [Writer(task, self._end) for task in tasks]
        for batch, steps in self._batches(writers, 1):
            self._write(batch, steps, lanes=1, choices=1)
        return [writer.opening_log_p for writer in writers]

    def _batches(
        self, writers: Sequence[Own], whole: int, detours: int = 0
    ) -> Iterator[tuple[list[Own], Steps]]:
        """Sized for tasks that each write this many outputs of either kind."""
        waiting = sorted(writers, key=lambda writer: -len(writer.task.source))
        while waiting:
            slots = (1 + whole) * len(waiting[0].task.source) + _SLOTS_A_DETOUR * detours
            count = max(_BATCH_SLOTS // slots, 1)
            batch, waiting = waiting[:count], waiting[count:]
            yield batch, self._begin([writer.task.source for writer in batch])

    def _write(
        self, batch: Sequence[Writer], steps: Steps, lanes: int, choices: int, is_last: bool = True
    ) -> None:
        while rows := [
            Row(task, own.slots, own.ids[-1] if own.ids else self._start, writer.forced or 0)
            for task, writer in enumerate(batch)
            for own in writer.live
        ]:
            if is_last:
                steps.keep(sorted({row.task for row in rows}))
            answers = iter(steps.advance(rows, lanes, choices))
            for writer in batch:
                if writer.live:
                    writer.advance([next(answers) for _ in writer.live])

    def _begin(self, sources: Sequence[Ids]) -> Steps:
        lengths = list(map(len, sources))
        longest = sessions.rounded_up(max(lengths), _MEMORY_STEP)
        encoded = np.zeros((len(sources), longest, self._config["d_model"]), np.float32)
        for row, states in zip(encoded, self._encoded(sources), strict=True):
            row[: len(states)] = states
        memory = self._memory.run(None, {"encoded": encoded})
        padding = sessions.padding_mask(lengths, longest)
        return Steps(self._decoder, self._config, self._embeddings, memory, padding)

    def _encoded(self, sources: Sequence[Ids]) -> list[np.ndarray]:
        with self._lock:
            known = {ids: self._remembered[ids] for ids in sources if ids in self._remembered}
        new = [ids for ids in dict.fromkeys(sources) if ids not in known]
        for batch, inputs in sessions.padded_batches(new, self._embeddings):
            place = np.arange(inputs["words"].shape[1])
            buckets = family.position_buckets(self._config, place - place[:, None], both_ways=True)
            [states] = self._encoder.run(None, {**inputs, "buckets": buckets})
            known |= {new[i]: own[: len(new[i])] for i, own in zip(batch, states, strict=True)}
        with self._lock:
            self._remembered = dict(list((self._remembered | known).items())[-_REMEMBERED:])
        return [known[ids] for ids in sources]
