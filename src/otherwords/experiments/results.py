"""The results file: rows of figures, with the command, commit and hardware behind them."""

import json
import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from otherwords.files import write_whole

Row = dict[str, Any]

DECIMALS = 3
_CHECKOUT = Path(__file__).parents[3]


def row(data: str, variant: str, seed: int, metrics: dict[str, float]) -> Row:
    rounded = {name: round(value, DECIMALS) for name, value in metrics.items()}
    return {"data": data, "variant": variant, "seed": seed, "metrics": rounded}


def provenance(command: str) -> dict[str, str]:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    return {
        "command": command,
        "commit": _commit() or f"otherwords {version('otherwords')}",
        "hardware": f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores",
    }


def write_results(path: Path, results: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(results, indent=1).encode() + b"\n")


def _commit() -> str:
    """Of this code, wherever it is run from. An installed copy has none."""
    if not ((_CHECKOUT / ".git").exists() and shutil.which("git")):
        return ""
    describe = ["git", "describe", "--always", "--dirty"]
    return subprocess.run(describe, capture_output=True, cwd=_CHECKOUT).stdout.decode().strip()
