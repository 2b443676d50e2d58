"""Finding models: bundled, in a folder, or on the Hugging Face hub."""

import json
import re
from pathlib import Path
from typing import Any

from otherwords.engine.manifest import MANIFEST_FILE, Base, Manifest, Role
from otherwords.errors import ModelError

BUNDLED = Path(__file__).parents[1] / "models"
DEFAULT_GENERATOR = "paraphraser"
DEFAULT_JUDGE = "judge"
DEFAULT_REVISER = "reviser"
CONFIG_FILE = "config.json"
BASE_FILES = (CONFIG_FILE, "tokenizer.json", "model.safetensors")

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?")


def open_model(name: str | Path, role: Role) -> tuple[Path, Manifest]:
    """The folder and manifest for a bundled name, a folder, or `owner/name[@revision]`."""
    folder = model_folder(name)
    manifest = Manifest.read(folder)
    if manifest.role != role:
        raise ModelError(f"{name} is a {manifest.role}, but a {role} is needed here.")
    return folder, manifest


def lasting_name(name: str, role: Role) -> str:
    return name_from_anywhere(name, open_model(name, role)[0])


def name_from_anywhere(name: str | Path, folder: Path) -> str:
    """A name that opens the model that was found in `folder` from any working directory."""
    return str(folder.resolve() if folder == Path(name).expanduser() else name)


def fetch_base(base: Base) -> Path:
    """The folder with a base model's files, downloaded if they are not yet on this machine."""
    folder = Path(base.name)
    if base.revision or not folder.is_dir():
        if not _HUB_NAME.fullmatch(base.name):
            raise ModelError(f"The base model {base.name} is neither a folder nor a hub name.")
        return _download(base.name, base.revision, BASE_FILES)
    if missing := [file for file in BASE_FILES if not (folder / file).is_file()]:
        raise ModelError(f"The base model {folder} lacks {', '.join(missing)}. Save it again.")
    return folder


def pinned(base: Base) -> Base:
    """The same base, by a name that will mean the same files later and from any directory."""
    folder = fetch_base(base)
    if folder == Path(base.name):
        return Base(str(folder.resolve()))
    return Base(base.name, folder.name)  # the hub's cache names a snapshot after its commit


def read_config(base_folder: Path) -> dict[str, Any]:
    path = base_folder / CONFIG_FILE
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path} is damaged ({error}). Delete it and fetch it again.") from None


def model_folder(name: str | Path) -> Path:
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST_FILE}"))
    if name in bundled:
        return BUNDLED / name
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    on_hub = _HUB_NAME.fullmatch(name) if isinstance(name, str) else None
    if on_hub and not path.parent.is_dir():
        snapshot = _download(on_hub[1], on_hub[2], (MANIFEST_FILE,))
        return _download(on_hub[1], snapshot.name, Manifest.read(snapshot).files)
    raise ModelError(
        f"There is no model at {str(name)!r}. Give a model folder, a hub name (owner/name) "
        f"or a bundled name ({', '.join(bundled)})."
    )


def _download(name: str, revision: str | None, files: tuple[str, ...]) -> Path:
    # Imported here: a warm start never needs it, and it is slow to load.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for file in files:
        path = try_to_load_from_cache(name, file, revision=revision)
        if not isinstance(path, str):
            try:
                path = hf_hub_download(name, file, revision=revision)
            except Exception as error:  # the hub client lets its HTTP library's errors through
                raise ModelError(_download_failure(name, file, error)) from None
        snapshot = Path(path).parent
        revision = snapshot.name  # every file comes from one commit
    return snapshot


def _download_failure(name: str, file: str, error: Exception) -> str:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    status = getattr(response, "status_code", None)
    if status in (401, 403, 404):
        return (
            f"The hub has no {file} for {name}, or refuses it (HTTP {status}). "
            "Check the name and revision, and log in if the model is private."
        )
    return (
        f"Cannot download {name} ({getattr(error, 'strerror', None) or type(error).__name__}). "
        "The first use of a model needs the network and free disk space; later runs work offline. "
        "Connect, unset HF_HUB_OFFLINE if it is set, and run the command again."
    )
