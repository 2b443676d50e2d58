"""How the kernels are compiled, and the memory that they work in."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Enough for LLVM to vectorise. Without `nnan` and `ninf`, a run that diverges still shows it.
_LIBERTIES = {"arcp", "contract", "nsz", "reassoc"}
_LINE = 16  # floats in a cache line

_idle: list[Floats] = []


def compiled(function: Function) -> Function:
    """Compiled on first use, and kept on disk if there is a place for it.

    A kernel cannot allocate: counting references to arrays would double a small cell's time.
    """
    kernel = numba.njit(fastmath=_LIBERTIES, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # nowhere to write
        kernel.enable_caching()
    return cast(Function, kernel)


class Scratch:
    """Uninitialised arrays, whose memory is used again once this object is dropped.

    A pass needs tens of megabytes, and fresh pages would cost more than the work done in them.
    """

    def __init__(self, *shapes: tuple[int, ...]) -> None:
        sizes = [math.ceil(math.prod(shape) / _LINE) * _LINE for shape in shapes]
        self._home, self._block = _idle, _block_of(sum(sizes) + _LINE)
        start = -self._block.ctypes.data // 4 % _LINE
        self.arrays: list[Floats] = []
        for shape, size in zip(shapes, sizes, strict=True):
            self.arrays.append(self._block[start : start + math.prod(shape)].reshape(shape))
            start += size

    def __del__(self) -> None:
        if hasattr(self, "_block"):
            self._home.append(self._block)


def _block_of(size: int) -> Floats:
    """The block that was freed last, which is the likeliest to be in the cache."""
    with suppress(IndexError):
        if len(block := _idle.pop()) >= size:
            return block
    return np.empty(2 * size, np.float32)  # pages that are never touched cost nothing
