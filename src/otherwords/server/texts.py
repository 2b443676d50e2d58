"""The routes for texts: paraphrasing, judging and splitting."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from otherwords.errors import InputError
from otherwords.pipeline.options import Options, as_text
from otherwords.pipeline.pipeline import Pipeline
from otherwords.server import bodies
from otherwords.server.batcher import Batcher
from otherwords.text.sentences import find_sentences
from otherwords.text.spans import Text

_MAX_SPLIT_CHARACTERS = 50_000
_CLIENT_LEFT = 499


@dataclass(frozen=True)
class _Paraphrasing:
    pipeline: Pipeline
    options: Options

    def __call__(self, texts: Sequence[Text]) -> list[dict[str, Any]]:
        results = self.pipeline.paraphrase_many(texts, **asdict(self.options))
        return [result.to_dict() for result in results]


def text_routes(pipeline: Pipeline, batcher: Batcher) -> APIRouter:
    router = APIRouter()

    @router.post("/paraphrase", response_model=bodies.Paraphrased)
    async def paraphrase(body: bodies.ParaphraseBody, request: Request) -> JSONResponse:
        """One result for each text, in order. With fewer than `n`, `shortfall` says why."""
        work = _Paraphrasing(pipeline, body.options(body.explain))
        work([])  # checks the options against the model
        texts = [text.checked(f"texts[{place}]") for place, text in enumerate(body.texts)]
        return JSONResponse({"results": await _while_wanted(batcher.submit(work, texts), request)})

    @router.post("/judge")
    async def judge(body: bodies.JudgeBody, request: Request) -> bodies.Judged:
        """For each pair, the probability that the target says what the source says."""
        batcher.check_room(len(body.pairs))  # before the pairs are tokenized

        def checked() -> list[tuple[str, str]]:
            numbered = enumerate(body.pairs)
            return [pipeline.judge.check((p.source, p.target), f"pairs[{n}]") for n, p in numbered]

        pairs = await asyncio.to_thread(checked)
        scores = await _while_wanted(batcher.submit(pipeline.judge.score, pairs), request)
        return bodies.Judged(
            results=[
                bodies.JudgedPair(source=source, target=target, meaning=round(meaning, 4))
                for (source, target), meaning in zip(pairs, scores, strict=True)
            ]
        )

    @router.post("/sentences")
    def sentences(body: bodies.SentencesBody) -> bodies.Sentences:
        """A text's sentences, as the paraphraser finds them, and what lies between them."""
        text = as_text(body.text, "text").text
        if len(text) > _MAX_SPLIT_CHARACTERS:
            raise InputError(
                f"The text is over {_MAX_SPLIT_CHARACTERS:,} characters. Send a part of it, "
                "or use `otherwords rewrite`."
            )
        cuts = [0, *(edge for place in find_sentences(text) for edge in place), len(text)]
        pieces = [text[start:end] for start, end in pairwise(cuts)]
        return bodies.Sentences(sentences=pieces[1::2], gaps=pieces[::2])

    return router


async def _while_wanted(answer: asyncio.Future[list[Any]], request: Request) -> list[Any]:
    """A client that has left gives up its place in the queue."""
    # The body has been read, so the only message that can come is that one.
    leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise HTTPException(_CLIENT_LEFT, "The client has left.")
        return answer.result()
    finally:
        answer.cancel()
        leaving.cancel()
