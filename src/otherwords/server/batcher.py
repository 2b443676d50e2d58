"""One bounded queue in front of the models, which merges concurrent requests into batches."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from starlette.exceptions import HTTPException

from otherwords.server.refusals import busy

# From items to one result each. Requests share a batch if their works are equal.
Work = Callable[[Sequence[Any]], Sequence[Any]]

BATCH_ITEMS = 32
# Clients that were answered together come back together: a batch waits while they arrive.
_QUIET_SECONDS, _MOST_WAITS = 0.015, 10


@dataclass(eq=False)
class _Job:
    work: Work
    items: Sequence[Any]
    answer: asyncio.Future[list[Any]]
    results: list[Any] = field(default_factory=list)

    @property
    def left(self) -> int:
        return len(self.items) - len(self.results)

    def upcoming(self, count: int) -> Sequence[Any]:
        return self.items[len(self.results) :][:count]


class Batcher:
    """Lives on the event loop. Only the work itself runs in a thread, one batch at a time."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._jobs: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None
        self._seconds_an_item = 1.0

    @property
    def waiting(self) -> int:
        return sum(job.left for job in self._open_jobs())

    def check_room(self, count: int) -> None:
        if count > self._capacity:
            raise HTTPException(
                413,
                f"The request has {count:,} items, and the queue holds {self._capacity:,}. "
                "Send fewer at once, or start the server with a higher --max-queue.",
            )
        if (excess := self.waiting + count - self._capacity) > 0:
            raise busy("The queue is full.", excess * self._seconds_an_item)

    def submit(self, work: Work, items: Sequence[Any]) -> asyncio.Future[list[Any]]:
        """The items' results, in order. Cancelling the future takes them out of the queue."""
        self.check_room(len(items))
        job = _Job(work, items, asyncio.get_running_loop().create_future())
        if not items:
            job.answer.set_result([])
        self._jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return job.answer

    def _open_jobs(self) -> list[_Job]:
        self._jobs = [job for job in self._jobs if not job.answer.done()]
        return self._jobs

    async def _drain(self) -> None:
        while self._open_jobs():
            await self._let_others_arrive()
            if shares := self._shares():
                await self._run(shares)
                # Those that have had a turn go to the back, so no request starves another.
                self._jobs.sort(key=shares.__contains__)

    async def _let_others_arrive(self) -> None:
        for _ in range(_MOST_WAITS):
            if (before := self.waiting) >= BATCH_ITEMS:
                return
            await asyncio.sleep(_QUIET_SECONDS)
            if self.waiting == before:
                return

    def _shares(self) -> dict[_Job, int]:
        """How many items each job puts in the next batch: one in turn, until it is full."""
        jobs = self._open_jobs()
        alike = [job for job in jobs if job.work == jobs[0].work][:BATCH_ITEMS]
        turns = [job for turn in range(BATCH_ITEMS) for job in alike if turn < job.left]
        return {job: turns[:BATCH_ITEMS].count(job) for job in alike}

    async def _run(self, shares: dict[_Job, int]) -> None:
        first, *others = shares
        items = [item for job, count in shares.items() for item in job.upcoming(count)]
        started = time.monotonic()
        try:
            results = iter(await asyncio.to_thread(first.work, items))
        except Exception as error:
            if others:  # the fault may be one request's, and the rest deserve their answers
                for job, count in shares.items():
                    await self._run({job: count})
            elif not first.answer.done():
                first.answer.set_exception(error)
            return
        self._seconds_an_item = (time.monotonic() - started) / len(items)
        for job, count in shares.items():
            job.results += [next(results) for _ in range(count)]
            if not (job.left or job.answer.done()):
                job.answer.set_result(job.results)
