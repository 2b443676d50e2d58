"""Importing the two inference libraries, each with the one default that must change."""

import os
from typing import Any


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
