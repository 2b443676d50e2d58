"""A model whose weights load on first use, once in each process."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from otherwords.engine.hub import name_from_anywhere, open_model
from otherwords.engine.manifest import Role

Engine = TypeVar("Engine")


class LazyModel(Generic[Engine]):
    """It is sent to a worker as its name, which the worker opens for itself."""

    def __init__(self, name: str | Path, role: Role) -> None:
        self.folder, self.manifest = open_model(name, role)
        self._name = name_from_anywhere(name, self.folder)
        # By process id. An engine's threads do not survive a fork, and freeing it would hang.
        self._engines: dict[int, Engine] = {}
        self._locks: dict[int, threading.Lock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyModel, (self._name, self.manifest.role)

    def engine(self, load: Callable[[], Engine]) -> Engine:
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._engines:
                self._engines[process] = load()
            return self._engines[process]
