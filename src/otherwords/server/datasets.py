"""The routes for training sets. Each request brings the file, so the server keeps nothing."""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from otherwords.errors import OtherwordsError
from otherwords.pipeline.pipeline import Pipeline
from otherwords.server import bodies
from otherwords.server.refusals import FAILED, busy
from otherwords.server.uploads import proposals_for, with_additions

_log = logging.getLogger("otherwords")
_JSON_LINES = "application/x-ndjson"
_RETRY_SECONDS = 30


class _AbandonedError(Exception):
    """The client has left."""


class _Run:
    """Grows one file in a thread, and hands its progress and its end to the event loop."""

    def __init__(self, pipeline: Pipeline, body: bodies.ProposeBody) -> None:
        self._loop = asyncio.get_running_loop()
        self._events: asyncio.Queue[dict[str, Any] | Exception] = asyncio.Queue()
        self.is_abandoned = threading.Event()
        self.is_over = False
        self.working = self._loop.run_in_executor(None, self._work, pipeline, body)

    async def next_event(self) -> dict[str, Any]:
        if isinstance(event := await self._events.get(), Exception):
            raise event
        return event

    async def lines(self, event: dict[str, Any]) -> AsyncIterator[str]:
        try:
            while "done" in event:
                yield json.dumps(event) + "\n"
                event = await self.next_event()
        except OtherwordsError as error:
            event = {"detail": str(error)}
        except Exception:
            _log.exception("Growing a training set failed.")
            event = {"detail": FAILED}
        yield json.dumps(event) + "\n"

    def _work(self, pipeline: Pipeline, body: bodies.ProposeBody) -> None:
        end: dict[str, Any] | Exception
        try:
            end = proposals_for(pipeline, body, self._progress).model_dump()
        except Exception as error:
            end = error
        self.is_over = True
        self._tell(end)

    def _progress(self, done: int, total: int) -> None:
        if self.is_abandoned.is_set():
            raise _AbandonedError
        self._tell({"done": done, "total": total})

    def _tell(self, event: dict[str, Any] | Exception) -> None:
        self._loop.call_soon_threadsafe(self._events.put_nowait, event)


def dataset_routes(pipeline: Pipeline) -> APIRouter:
    router = APIRouter()
    run: _Run | None = None

    @router.post(
        "/augment/proposals",
        response_class=StreamingResponse,
        responses={200: {"model": bodies.Proposals, "content": {_JSON_LINES: {}}}},
    )
    async def propose(body: bodies.ProposeBody) -> Response:
        """New examples for a training set, as JSON lines.

        Lines of `{"done", "total"}` come first. The last holds the proposals, or a `detail`.
        """
        nonlocal run
        if run and run.is_abandoned.is_set():
            await asyncio.wait([run.working])  # it stops once its batch is done
        if run and not run.is_over:
            raise busy("Another training set is being grown.", _RETRY_SECONDS)
        run = own = _Run(pipeline, body)
        first = await own.next_event()  # the file is read by now, so its faults get a status
        return StreamingResponse(
            own.lines(first),
            media_type=_JSON_LINES,
            background=BackgroundTask(own.is_abandoned.set),
        )

    @router.post("/augment/file", response_class=Response)
    def write(body: bodies.WriteBody) -> Response:
        """The training set in its own format, with these of the proposed additions."""
        return Response(with_additions(body), media_type="application/octet-stream")

    return router
