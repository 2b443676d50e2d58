"""What a request must pass before its body is parsed: the key, and the limit on its size."""

from dataclasses import dataclass
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from otherwords.server.refusals import refusal
from otherwords.server.settings import Settings

_NO_KEY = "The API key is missing or wrong. Send the header Authorization: Bearer KEY."


@dataclass(frozen=True)
class Gate:
    """Only a POST makes a model work, so the page, the docs and /health need no key."""

    app: ASGIApp
    settings: Settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope.get("method") == "POST":
            headers = Headers(scope=scope)
            receive = self._limited(receive, int(headers.get("content-length", 0)))
            if not self._has_the_key(headers):
                answer = refusal(401, _NO_KEY, {"WWW-Authenticate": "Bearer"})
        await answer(scope, receive, send)

    def _has_the_key(self, headers: Headers) -> bool:
        if (key := self.settings.api_key) is None:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = [headers.get("x-api-key", ""), token.strip() * (scheme.lower() == "bearer")]
        return any(compare_digest(own.encode(), key.encode()) for own in offered)

    def _limited(self, receive: Receive, declared: int) -> Receive:
        """A chunked body declares no length, so the bytes are counted too."""
        megabytes, received = self.settings.max_megabytes, 0

        def check() -> None:
            if max(declared, received) > megabytes * 1e6:
                advice = "Send less at once, or start the server with a higher --max-megabytes."
                raise HTTPException(413, f"The body is over {megabytes:g} MB. {advice}")

        async def counted() -> Message:
            nonlocal received
            check()
            message = await receive()
            received += len(message.get("body", b""))
            check()
            return message

        return counted
