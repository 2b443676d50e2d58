"""LoRA adapters on pretrained models."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, inject_adapter_in_model
from safetensors import SafetensorError
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from otherwords.engine.adapter import damaged_adapter, read_adapter, write_adapter
from otherwords.engine.hub import fetch_base, open_model, pinned
from otherwords.engine.manifest import Base, Manifest, Role
from otherwords.errors import ModelError
from otherwords.learn.recipe.models import Adapted

DEFAULT_RANK = 16


@dataclass(frozen=True)
class Origin:
    """What training starts from."""

    base: Base
    rank: int
    alpha: float
    trained: tuple[Path, Manifest] | None = None

    @classmethod
    def of(cls, settings: Adapted, role: Role) -> "Origin":
        if settings.start_from:
            folder, manifest = open_model(settings.start_from, role)
            return cls(
                manifest.adapted_base(), manifest.lora_rank, manifest.lora_alpha, (folder, manifest)
            )
        rank = settings.rank or DEFAULT_RANK
        return cls(pinned(Base(str(settings.base), settings.revision)), rank, 2.0 * rank)


def load_adapted(model_class: Any, origin: Origin, layers: str, **config: Any) -> Any:
    """The frozen base, with a trainable adapter on each linear layer that matches `layers`."""
    folder = fetch_base(origin.base)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network = model_class.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, **config
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"{folder} is damaged ({error}). Delete it and run again.") from None
    settings = LoraConfig(r=origin.rank, lora_alpha=int(origin.alpha), target_modules=layers)
    inject_adapter_in_model(settings, network)
    if origin.trained:
        saved, parameters = read_adapter(origin.trained[0]), _adapter_parameters(network)
        if {n: v.shape for n, v in saved.items()} != {n: p.shape for n, p in parameters.items()}:
            raise damaged_adapter(origin.trained[0], f"it does not fit {origin.base.name}")
        for name, parameter in parameters.items():
            parameter.data.copy_(torch.from_numpy(saved[name]))
    return network


@contextmanager
def precision(settings: Adapted, device: torch.device) -> Iterator[None]:
    """For a forward pass."""
    with ExitStack() as stack:
        if settings.bfloat16:
            stack.enter_context(torch.autocast(device.type, torch.bfloat16))
            # A CPU's fused attention is slower in bfloat16 than the plain one.
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield


def save_adapter(network: nn.Module, folder: Path) -> None:
    parameters = _adapter_parameters(network)
    write_adapter(folder, {name: p.detach().cpu().numpy() for name, p in parameters.items()})


def _adapter_parameters(network: nn.Module) -> dict[str, nn.Parameter]:
    return {
        name.replace(".default.", "."): parameter
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    }
