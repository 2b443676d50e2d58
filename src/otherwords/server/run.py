"""Listening, until a signal says to stop."""

import ipaddress
import os
import signal
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn

from otherwords.errors import InputError
from otherwords.pipeline.pipeline import Pipeline
from otherwords.server.app import create_app
from otherwords.server.settings import Settings
from otherwords.server.uploads import discard_uploads


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self.should_exit and sig == signal.SIGINT:
            discard_uploads()
            os._exit(128 + sig)  # an orderly exit would wait for the model's thread
        super().handle_exit(sig, frame)


def serve(
    pipeline: Pipeline, settings: Settings, host: str, port: int, on_note: Callable[[str], None]
) -> None:
    """The first SIGINT or SIGTERM closes the port; accepted requests are then finished."""
    with _listening(host, port) as listener:  # first, so a port in use costs no model load
        address, port = listener.getsockname()[:2]
        if warning := exposure_warning(address, settings):
            on_note(warning)
        pipeline.load()
        if pipeline.reviser:
            pipeline.reviser.load()
        server = _Server(uvicorn.Config(create_app(pipeline, settings), log_level="warning"))
        # Uvicorn raises the signal again once it has stopped, which would make that a failure.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        shown = f"[{address}]" if listener.family == socket.AF_INET6 else address
        on_note(f"Serving on http://{shown}:{port}, with the API's docs at /docs. Ctrl-C stops it.")
        server.run([listener])


def exposure_warning(address: str, settings: Settings) -> str | None:
    if settings.api_key or ipaddress.ip_address(address).is_loopback:
        return None
    return (
        f"Warning: {address} is beyond loopback and there is no API key, so anyone who can reach "
        "it can use the server. Set OTHERWORDS_API_KEY, or give --api-key."
    )


def _listening(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    if not host.strip():  # to a socket, that would mean every interface
        raise InputError("--host is blank. Give an address, such as 127.0.0.1.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Pick another --host or --port."
        ) from None
    # Connections inherit this. Without it, a body waits until its headers are acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
