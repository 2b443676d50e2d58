"""Drafting with an int8 generator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import MANIFEST_FILE, Drafting
from otherwords.engine.runtimes import choose_device
from otherwords.engine.t5.cpu import CpuT5
from otherwords.engine.t5.cuda import CudaT5
from otherwords.engine.t5.family import END, START, Ids, T5Engine, Task, Written
from otherwords.engine.tokens import MAX_SOURCE_TOKENS, load_tokenizer
from otherwords.errors import ModelError


class Request(NamedTuple):
    text: str
    move: str
    opening: str = ""  # words that the draft must begin with
    most: int | None = None  # drafts that will be read, if fewer than the call's `beams`


@dataclass(frozen=True)
class Hypothesis:
    text: str
    confidence: float  # the mean log-probability of its tokens
    finished: bool = True
    earlier: tuple[str, ...] = ()  # what the decoders before the last wrote, if there are any


class Int8Generator:
    """`built` must be for the device that `hardware` comes to."""

    def __init__(self, built: Path, drafting: Drafting, hardware: Hardware) -> None:
        self._drafting, self._tokenizer = drafting, load_tokenizer(built)
        start, self._end = self._id_of(START), self._id_of(END)
        self._moves = {move: self._id_of(token) for move, token in drafting.moves.items()}
        self._engine: T5Engine
        if choose_device(hardware) == "cuda":
            self._engine = CudaT5(built, self._tokenizer)
        else:
            self._engine = CpuT5(built, hardware, start, self._end)

    def can_read(self, text: str) -> bool:
        return len(self._source(text)) <= MAX_SOURCE_TOKENS

    def draft(self, requests: Sequence[Request], beams: int) -> list[list[Hypothesis]]:
        """For each request, up to `beams` outputs, the surest first. No sampling."""
        tasks = [
            self._task(own)._replace(outputs=min(own.most or beams, beams)) for own in requests
        ]
        return self._read(self._engine.search(tasks, beams))

    def sample(self, requests: Sequence[Request], count: int, seed: int) -> list[list[Hypothesis]]:
        """For each request, `count` samples."""
        return self._read(self._engine.sample(list(map(self._task, requests)), count, seed))

    def log_probabilities(self, requests: Sequence[tuple[str, str, str]]) -> list[list[float]]:
        """For each (text, move, output), the log-probability of each token of the output."""
        begun = [self._task(Request(text, move, output)) for text, move, output in requests]
        whole = [Task(own.source, (*own.opening, self._end), len(own.opening) + 1) for own in begun]
        return [log_p[1:] for log_p in self._engine.score(whole)]

    def _id_of(self, token: str) -> int:
        if (index := self._tokenizer.token_to_id(token)) is None:
            raise ModelError(
                f"The generator needs {token}, which is no token of its base. "
                f"Restore its {MANIFEST_FILE}, or train again."
            )
        return int(index)

    def _task(self, request: Request) -> Task:
        source = self._source(request.text)
        opening = (self._moves[request.move], *self._tokenizer.encode(request.opening).ids[:-1])
        return Task(source, opening, most_tokens(len(source)))

    def _source(self, text: str) -> Ids:
        return tuple(self._tokenizer.encode(self._drafting.prompt.replace("{text}", text)).ids)

    def _read(self, outputs: Sequence[Sequence[Written]]) -> list[list[Hypothesis]]:
        return [
            [
                Hypothesis(self._tokenizer.decode(ids[1:]).strip(), score, ids[-1] == self._end)
                for ids, score in own
            ]
            for own in outputs
        ]


def most_tokens(prompt_tokens: int) -> int:
    """An output that reaches this length is not going to end."""
    return 2 * prompt_tokens + 8
