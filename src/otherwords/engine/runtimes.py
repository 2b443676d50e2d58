"""Choosing and importing the two inference libraries, each with a default that must change."""

import ctypes
import os
import sys
from typing import Any

from otherwords.engine.hardware import Hardware
from otherwords.errors import InputError


def choose_device(hardware: Hardware) -> str:
    """Where a generator runs."""
    if hardware.device == "cpu":
        return "cpu"
    if _has_cuda_driver() and load_ctranslate2().get_cuda_device_count():
        return "cuda"
    if hardware.device == "cuda":
        raise InputError("There is no CUDA device here. Use the device cpu, or auto.")
    return "cpu"


def _has_cuda_driver() -> bool:
    """Far quicker to ask than CTranslate2 is to import."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def load_ctranslate2() -> Any:
    """Its OpenMP threads spin as they wait, which is many times slower if a core is in use.

    OpenMP reads the limit as it loads, so it is taken back afterwards.
    """
    is_ours = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if is_ours:
        os.environ["GOMP_SPINCOUNT"] = "2000"
    try:
        import ctranslate2
    finally:
        if is_ours:
            os.environ.pop("GOMP_SPINCOUNT", None)
    return ctranslate2


def load_onnxruntime() -> Any:
    """It reports usage to its maker by default; a local tool must send nothing."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime
