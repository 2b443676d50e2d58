"""A run's whole state in one safetensors file, so that it is replaced in one step."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from otherwords.errors import TrainingError
from otherwords.files import write_whole

FORMAT = 1
CHECKPOINT_FILE = "checkpoint.safetensors"

Optimizers = Mapping[str, torch.optim.Optimizer]


@dataclass
class RunState:
    recipe: dict[str, Any]
    data_digest: str
    sampler: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    unlogged: dict[str, list[float]] = field(default_factory=dict)
    best: float | None = None  # of the figure that `keep_best` names
    best_step: int | None = None
    last_gain: float | None = None  # the watched figure, when it last gained enough
    checks_without_gain: int = 0
    rate_cuts: int = 0
    has_given_up: bool = False
    format: int = FORMAT


def save_checkpoint(
    folder: Path, state: RunState, model: nn.Module, optimizers: Optimizers
) -> None:
    tensors = {f"model/{name}": p.detach() for name, p in _changing(model).items()}
    for part, optimizer in optimizers.items():
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{part}/{index}/{name}": v for name, v in moments.items()}
    tensors["random/cpu"] = torch.get_rng_state()
    if torch.cuda.is_initialized():
        tensors["random/cuda"] = torch.cuda.get_rng_state()
    large = {name: v for name, v in state.sampler.items() if isinstance(v, torch.Tensor)}
    tensors |= {f"sampler/{name}": value for name, value in large.items()}
    small = {name: value for name, value in state.sampler.items() if name not in large}
    header = json.dumps(asdict(replace(state, sampler=small)))
    write_whole(folder / CHECKPOINT_FILE, save(tensors, {"state": header}))


def read_state(folder: Path) -> RunState:
    path = folder / CHECKPOINT_FILE
    try:
        with safe_open(path, "pt") as file:
            fields, names = json.loads(file.metadata()["state"]), file.keys()
            large = {
                name.removeprefix("sampler/"): file.get_tensor(name).clone()
                for name in names
                if name.startswith("sampler/")
            }
        if fields["format"] > FORMAT:
            raise TrainingError(f"{path} comes from a later otherwords. Upgrade otherwords.")
        return RunState(**{**fields, "sampler": fields["sampler"] | large})
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise TrainingError(f"{path} is damaged ({error}). Train into a new folder.") from None


def restore_tensors(folder: Path, model: nn.Module, optimizers: Optimizers) -> None:
    tensors = load_file(folder / CHECKPOINT_FILE)
    for name, parameter in _changing(model).items():
        saved = tensors.get(f"model/{name}")
        if saved is None or saved.shape != parameter.shape:
            raise TrainingError(f"{folder / CHECKPOINT_FILE} does not fit the recipe's model.")
        parameter.data.copy_(saved)
    for part, optimizer in optimizers.items():
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            if key.startswith(f"optimizer/{part}/"):
                index, name = key.split("/")[2:]
                moments[int(index)][name] = value.clone()
        optimizer.load_state_dict({**optimizer.state_dict(), "state": dict(moments)})
    torch.set_rng_state(tensors["random/cpu"])
    if "random/cuda" in tensors and torch.cuda.is_initialized():
        torch.cuda.set_rng_state(tensors["random/cuda"])


def _changing(model: nn.Module) -> dict[str, torch.Tensor]:
    trainable = {name: p for name, p in model.named_parameters() if p.requires_grad}
    stored = model.state_dict().keys()
    return {**trainable, **{name: b for name, b in model.named_buffers() if name in stored}}
