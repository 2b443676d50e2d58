"""Where a model runs."""

import os
from dataclasses import dataclass

from otherwords.errors import InputError

DEVICES = ("auto", "cpu", "cuda")
MAX_THREADS = 256
# Models this small gain little from more threads than this.
_MAX_DEFAULT_THREADS = 8


def refuse_a_launcher(job: str, advice: str) -> None:
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise InputError(f"{job} runs in one process, and a launcher has started several. {advice}")


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"device must be one of {', '.join(DEVICES)}, not {self.device!r}.")
        threads = self.threads
        if threads is not None and not (type(threads) is int and 1 <= threads <= MAX_THREADS):
            raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {threads!r}.")

    @property
    def thread_count(self) -> int:
        has_affinity = hasattr(os, "sched_getaffinity")
        cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
        return self.threads or min(cores, _MAX_DEFAULT_THREADS)
