"""The results file: rows of figures, with the command, commit and hardware behind them."""

import json
import os
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from otherwords.files import write_whole

Row = dict[str, Any]


def row(data: str, variant: str, seed: int, metrics: dict[str, float]) -> Row:
    rounded = {name: round(value, 3) for name, value in metrics.items()}
    print(f"{data:14} {variant:13} {json.dumps(rounded)}", flush=True)
    return {"data": data, "variant": variant, "seed": seed, "metrics": rounded}


def provenance(command: str) -> dict[str, str]:
    described = subprocess.run(["git", "describe", "--always", "--dirty"], capture_output=True)
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    return {
        "command": command,
        "commit": described.stdout.decode().strip(),
        "hardware": f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores",
    }


def write_results(path: Path, results: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(results, indent=1).encode() + b"\n")
