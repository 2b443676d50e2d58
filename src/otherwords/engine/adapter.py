"""The adapter file: LoRA matrices in half precision, with a checksum."""

import zlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from otherwords.engine.manifest import ADAPTER_FILE
from otherwords.errors import ModelError
from otherwords.files import write_whole

# For the base's `LAYER.weight`, an adapter holds `LAYER.lora_A.weight` and `LAYER.lora_B.weight`.
Tensors = dict[str, np.ndarray]


def write_adapter(folder: Path, tensors: Tensors) -> None:
    halves = {name: np.ascontiguousarray(value, np.float16) for name, value in tensors.items()}
    write_whole(folder / ADAPTER_FILE, save(halves, {"crc32": _checksum(halves)}))


def read_adapter(folder: Path) -> Tensors:
    path = folder / ADAPTER_FILE
    try:
        with safe_open(path, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if (file.metadata() or {}).get("crc32") != _checksum(tensors):
                raise ValueError("its checksum is wrong")
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise damaged_adapter(folder, error) from None
    return {name: value.astype(np.float32) for name, value in tensors.items()}


def damaged_adapter(folder: Path, reason: object) -> ModelError:
    return ModelError(
        f"{folder / ADAPTER_FILE} is missing or damaged ({reason}). "
        "Restore it from a copy, train again, or reinstall otherwords if the model is bundled."
    )


def _checksum(tensors: Tensors) -> str:
    value = 0
    for name in sorted(tensors):
        value = zlib.crc32(name.encode() + tensors[name].tobytes(), value)
    return f"{value:08x}"
