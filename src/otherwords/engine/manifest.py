"""The description of a model folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from otherwords.errors import ModelError
from otherwords.files import write_whole

FORMAT = 1
MANIFEST_FILE = "otherwords.json"
ADAPTER_FILE = "adapter.safetensors"
RECIPE_FILE = "recipe.toml"

Role = Literal["generator", "judge"]


@dataclass(frozen=True)
class Base:
    """The pretrained model under an adapter: a hub name and commit, or a folder."""

    name: str
    revision: str | None = None


@dataclass(frozen=True)
class Drafting:
    """How to ask a generator for drafts, and whom to ask about them."""

    prompt: str
    moves: dict[str, str]  # move -> the decoder's first token
    stand_ins: int
    judge: str
    min_meaning: float


@dataclass(frozen=True)
class Manifest:
    role: Role
    kind: str
    base: Base
    lora_rank: int
    lora_alpha: float
    drafting: Drafting | None = None
    format: int = field(default=FORMAT)

    def write(self, folder: Path) -> None:
        write_whole(folder / MANIFEST_FILE, json.dumps(asdict(self), indent=2).encode() + b"\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        try:
            fields = json.loads(path.read_text(encoding="utf-8-sig"))
            if fields["format"] > FORMAT:
                raise ModelError(
                    f"{path} has format {fields['format']}, and this otherwords reads up to "
                    f"{FORMAT}. Upgrade otherwords."
                )
            drafting = Drafting(**fields["drafting"]) if fields["role"] == "generator" else None
            manifest = cls(**{**fields, "base": Base(**fields["base"]), "drafting": drafting})
            manifest._check_types()
        except FileNotFoundError:
            raise ModelError(
                f"{folder} is not an otherwords model: it has no {MANIFEST_FILE}. "
                "Give a folder that `otherwords train` wrote."
            ) from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged ({error}). Restore it or train again.") from None
        return manifest

    def _check_types(self) -> None:
        expected: list[tuple[Any, Any]] = [
            (self.base.name, str),
            (self.base.revision, str | None),
            (self.lora_rank, int),
            (self.lora_alpha, int | float),
        ]
        if drafting := self.drafting:
            expected += [(drafting.prompt, str), (drafting.moves, dict), (drafting.judge, str)]
            expected += [(drafting.min_meaning, int | float), (drafting.stand_ins, int)]
        for value, kind in expected:
            if not isinstance(value, kind):
                raise TypeError(f"{value!r} is the wrong kind of value")
        if self.lora_rank < 1:
            raise ValueError("lora_rank is below 1")
