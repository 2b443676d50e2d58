"""The application: its routes, its page and its docs."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

import otherwords
from otherwords.pipeline.pipeline import Pipeline
from otherwords.server import bodies
from otherwords.server.batcher import Batcher
from otherwords.server.datasets import dataset_routes
from otherwords.server.gate import Gate
from otherwords.server.refusals import add_refusals
from otherwords.server.settings import Settings
from otherwords.server.texts import text_routes

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": bodies.Refusal, "description": description}
    for status, description in {
        401: "The server has an API key, and the request does not.",
        413: "The body is too large, or has more items than the queue holds.",
        422: "The body is malformed.",
        503: "The server is busy. Retry-After gives the seconds to wait.",
    }.items()
}


def create_app(pipeline: Pipeline, settings: Settings) -> FastAPI:
    app = FastAPIOffline(
        title="otherwords",
        summary=otherwords.__doc__,
        version=otherwords.__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(Gate, settings=settings)
    add_refusals(app)
    batcher = Batcher(settings.max_queue)
    # The gate checks the key. This only gives the docs a place to enter it.
    keyed = [Depends(HTTPBearer(auto_error=False))] if settings.api_key else []
    for routes in (text_routes(pipeline, batcher), dataset_routes(pipeline)):
        app.include_router(routes, dependencies=keyed, responses=_REFUSALS)

    @app.get("/health")
    async def health() -> bodies.Health:
        """Answers at once, however full the queue is."""
        return bodies.Health(status="ok", version=otherwords.__version__, waiting=batcher.waiting)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    # Windows may say text/plain, which browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/page", StaticFiles(directory=_PAGE))
    return app
