"""Every refusal is a status and `{"detail": "one message"}`."""

import json
import math
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from otherwords.errors import OtherwordsError

FAILED = "The server failed on this request. Its log has the cause."
_FAULTS_NAMED = 5


def busy(reason: str, seconds: float) -> HTTPException:
    wait = max(math.ceil(seconds), 1)
    return HTTPException(503, f"{reason} Try again in {wait} s.", {"Retry-After": str(wait)})


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, as a message may quote a field's name that is not valid text.
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


def add_refusals(app: FastAPI) -> None:
    @app.exception_handler(OtherwordsError)
    async def _of_ours(_: Request, error: OtherwordsError) -> Response:
        return refusal(422, str(error))

    @app.exception_handler(HTTPException)
    async def _of_http(_: Request, error: HTTPException) -> Response:
        if error.status_code == 400:  # FastAPI's, for a body that it could not decode
            return refusal(422, "The body is not JSON in UTF-8, or it nests too deeply.")
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def _of_a_body(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return refusal(422, "Send JSON, with the header Content-Type: application/json.")
        return refusal(422, " ".join(map(_described, error.errors()[:_FAULTS_NAMED])))

    @app.exception_handler(Exception)
    async def _of_anything_else(_: Request, __: Exception) -> Response:
        return refusal(500, FAILED)


def _described(fault: dict[str, Any]) -> str:
    steps = fault["loc"][1:]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}, at character {steps[0]}."
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    if not where and not isinstance(fault["input"], dict | str):
        return 'The body must be a JSON object, such as {"texts": ["..."]}. See /docs.'
    problem = {
        "extra_forbidden": "there is no such field; /docs lists them",
        "missing": "this field is required",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return f"{where.lstrip('.')[:80] or 'The body'}: {problem[:1].lower()}{problem[1:]}."
