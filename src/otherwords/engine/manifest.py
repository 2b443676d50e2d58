"""The description of a model folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from otherwords.errors import ModelError
from otherwords.files import write_whole

FORMAT = 1
TREE_KIND = "tree-classifier"
MANIFEST_FILE = "otherwords.json"
ADAPTER_FILE = "adapter.safetensors"
WEIGHTS_FILE = "weights.safetensors"
VOCABULARY_FILE = "vocabulary.json"
RECIPE_FILE = "recipe.toml"

DIALOGUE_KINDS = ("dialogue-seq2seq", "cvae", "transformer", "hred", "dialogwae")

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
    revises: bool = False  # it reads a draft with its source, and serves only as a second pass


@dataclass(frozen=True)
class Manifest:
    """An adapter names its base. A whole model, which runs on torch, gives its architecture."""

    role: Role
    kind: str
    base: Base | None = None
    lora_rank: int = 0
    lora_alpha: float = 0.0
    drafting: Drafting | None = None
    architecture: dict[str, Any] | None = None
    format: int = field(default=FORMAT)

    @property
    def files(self) -> tuple[str, ...]:
        """What the model needs beside this manifest."""
        return (ADAPTER_FILE,) if self.base else (WEIGHTS_FILE, VOCABULARY_FILE)

    @property
    def is_dialogue(self) -> bool:
        return self.kind in DIALOGUE_KINDS

    def adapted_base(self) -> Base:
        if self.base is None:
            raise ModelError(
                f"A {self.kind} is a whole model, and an adapter on a pretrained one is needed "
                'here. To train it further, use model.kind = "trained".'
            )
        return self.base

    def write(self, folder: Path) -> None:
        unused = ("architecture",) if self.base else ("base", "lora_rank", "lora_alpha")
        fields = {name: value for name, value in asdict(self).items() if name not in unused}
        write_whole(folder / MANIFEST_FILE, json.dumps(fields, indent=2).encode() + b"\n")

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
            base = None if "architecture" in fields else Base(**fields["base"])
            manifest = cls(**{**fields, "base": base, "drafting": drafting})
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
        expected: list[tuple[Any, Any]] = [(self.kind, str)]
        if base := self.base:
            expected += [(base.name, str), (base.revision, str | None)]
            expected += [(self.lora_rank, int), (self.lora_alpha, int | float)]
        else:
            expected += [(self.architecture, dict)]
        if drafting := self.drafting:
            expected += [(drafting.prompt, str), (drafting.moves, dict), (drafting.judge, str)]
            expected += [(drafting.min_meaning, int | float), (drafting.stand_ins, int)]
            expected += [(drafting.revises, bool)]
        for value, kind in expected:
            if not isinstance(value, kind):
                raise TypeError(f"{value!r} is the wrong kind of value")
        if self.base and self.lora_rank < 1:
            raise ValueError("lora_rank is below 1")
