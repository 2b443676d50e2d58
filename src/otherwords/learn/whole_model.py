"""The folder of a model that is stored whole: its settings, its vocabulary and its weights."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from otherwords.engine.manifest import (
    MANIFEST_FILE,
    VOCABULARY_FILE,
    WEIGHTS_FILE,
    Drafting,
    Manifest,
    Role,
)
from otherwords.errors import ModelError
from otherwords.files import write_whole
from otherwords.learn.recipe.section import Section
from otherwords.learn.vocabulary import Vocabulary

Settings = TypeVar("Settings", bound=Section)


def save_whole(
    folder: Path,
    model: nn.Module,
    settings: Section,
    vocabulary: Vocabulary,
    drafting: Drafting | None = None,
) -> None:
    architecture = settings.model_dump(exclude={"judge", "min_meaning"})
    if vectors := architecture["vectors"]:  # the folder holds them, so their path is of no use
        architecture["vectors"] = Path(vectors).name
    weights = {name: value.cpu().contiguous() for name, value in model.state_dict().items()}
    write_whole(folder / WEIGHTS_FILE, save(weights))
    write_whole(folder / VOCABULARY_FILE, json.dumps(vocabulary.words).encode())
    kind = architecture.pop("kind")
    role: Role = "generator" if drafting else "judge"
    Manifest(role, kind, drafting=drafting, architecture=architecture).write(folder)


def read_architecture(folder: Path, manifest: Manifest, settings: type[Settings]) -> Settings:
    try:
        return settings.model_validate({**(manifest.architecture or {}), "kind": manifest.kind})
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"] == ("kind",):
            raise ModelError(
                f"{folder} is a {manifest.kind}, which this otherwords lacks. Upgrade otherwords."
            ) from None
        reason = " ".join([*map(str, fault["loc"]), fault["msg"]])
        raise _damaged(folder / MANIFEST_FILE, reason) from None


def read_vocabulary(folder: Path) -> Vocabulary:
    path = folder / VOCABULARY_FILE
    try:
        words = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise _damaged(path, error) from None
    if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise _damaged(path, "it is not a list of words")
    return Vocabulary(words)


def load_weights(folder: Path, model: nn.Module) -> None:
    path = folder / WEIGHTS_FILE
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise _damaged(path, error) from None
    except RuntimeError:
        raise _damaged(path, "it does not fit the manifest and the vocabulary") from None


def _damaged(path: Path, reason: object) -> ModelError:
    return ModelError(f"{path} is missing or damaged ({reason}). Restore it or train again.")
