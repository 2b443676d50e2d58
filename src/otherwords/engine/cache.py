"""The cache of built int8 models. An entry appears whole or not at all."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from otherwords.engine.adapter import damaged_adapter
from otherwords.engine.hub import fetch_base
from otherwords.engine.manifest import ADAPTER_FILE, Manifest
from otherwords.errors import ModelError

# Raise this when a builder's output changes, so that older entries are not reused.
_BUILD_VERSION = 2
_CONTENTS_FILE = "contents.json"

_log = logging.getLogger("otherwords")


def cache_folder() -> Path:
    chosen = os.environ.get("OTHERWORDS_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("otherwords", appauthor=False)


def built_model(model: Path, manifest: Manifest, device: str = "cpu") -> Path:
    """The folder with the model's int8 form, built now if it is missing or incomplete."""
    entry = cache_folder() / f"{manifest.role}-{_key(model, manifest, device)}"
    if _is_whole(entry):
        return entry
    from filelock import FileLock  # a warm start never needs it

    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            if not _is_whole(entry):  # another process may have built it while this one waited
                base = manifest.adapted_base().name
                _log.info("First use: preparing the %s from %s.", manifest.role, base)
                build_at(model, manifest, entry, device)
    except OSError as error:
        raise ModelError(
            f"Cannot write to the cache {entry.parent}: {error.strerror}. "
            "Free some space, or set OTHERWORDS_CACHE to another folder."
        ) from None
    return entry


def damaged_entry(entry: Path, error: Exception) -> ModelError:
    reason = str(error).strip().partition("\n")[0]
    return ModelError(f"Cannot load {entry} ({reason}). Delete that folder and run again.")


def _key(model: Path, manifest: Manifest, device: str) -> str:
    try:
        with (model / ADAPTER_FILE).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise damaged_adapter(model, error.strerror) from None
    base = manifest.adapted_base()
    base_files = [] if base.revision else sorted(Path(base.name).glob("*"))
    changed = [path.stat().st_mtime_ns for path in base_files if path.is_file()]
    scale = manifest.lora_alpha / manifest.lora_rank
    digest.update(repr((_BUILD_VERSION, base, changed, scale, device)).encode())
    return digest.hexdigest()[:20]


def _sizes(folder: Path) -> dict[str, int]:
    paths = folder.glob("[!.]*")
    return {path.name: path.stat().st_size for path in paths if path.name != _CONTENTS_FILE}


def _is_whole(entry: Path) -> bool:
    try:
        return bool(json.loads((entry / _CONTENTS_FILE).read_bytes()) == _sizes(entry))
    except (OSError, ValueError):
        return False


def build_at(model: Path, manifest: Manifest, entry: Path, device: str) -> None:
    base = fetch_base(manifest.adapted_base())
    for leftover in entry.parent.glob(f"{entry.name}.partial-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    partial = Path(tempfile.mkdtemp(prefix=f"{entry.name}.partial-", dir=entry.parent))
    try:
        output = partial / "model"
        output.mkdir()
        _run_builder(model, base, output, device)
        (output / _CONTENTS_FILE).write_text(json.dumps(_sizes(output)))
        shutil.rmtree(entry, ignore_errors=True)
        output.rename(entry)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _run_builder(model: Path, base: Path, output: Path, device: str) -> None:
    # The same import path as this process has, and nothing from the working directory.
    search_path = os.pathsep.join(filter(None, sys.path))
    builder = subprocess.run(
        [sys.executable, "-P", "-m", "otherwords.engine.build", model, base, output, device],
        env={**os.environ, "PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for this process to answer
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if builder.returncode:
        cause = builder.stderr.strip().rpartition("\n")[2] or f"exit code {builder.returncode}"
        raise ModelError(
            builder.stdout.strip()
            or f"Cannot build {model} ({cause}). It needs 3 GB of memory and 1 GB of disk."
        )
