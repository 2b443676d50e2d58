"""A run's figures, one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.files import write_whole

METRICS_FILE = "metrics.jsonl"


class MetricsLog:
    def __init__(self, folder: Path, step: int) -> None:
        """Open the log at `step`: steps after the last checkpoint will be taken again."""
        self.path = folder / METRICS_FILE
        lines = self.path.read_bytes().splitlines(keepends=True) if self.path.exists() else []
        write_whole(self.path, b"".join(line for line in lines if _step_of(line) <= step))

    def add(self, figures: dict[str, Any]) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(figures) + "\n")


def read_log(folder: Path) -> list[dict[str, float]]:
    path = folder / METRICS_FILE
    # Another process may be writing the last line.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        return [json.loads(line) for line in lines]
    except ValueError:
        raise InputError(f"{path} is damaged. Restore it or train again.") from None


def _step_of(line: bytes) -> float:
    try:
        return float(json.loads(line)["step"])
    except (ValueError, KeyError, TypeError):
        return float("inf")  # cut short by a crash
