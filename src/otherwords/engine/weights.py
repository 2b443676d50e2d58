"""A base model's weights with an adapter merged in, read one tensor at a time."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from otherwords.engine.adapter import Tensors
from otherwords.errors import ModelError


class MergedWeights:
    def __init__(self, base_folder: Path, adapter: Tensors, scale: float) -> None:
        self._path = base_folder / "model.safetensors"
        self._adapter, self._scale = adapter, scale
        self._unmerged = set(adapter)
        try:
            with safe_open(self._path, "numpy") as file:
                self._names = set(file.keys())
        except (OSError, SafetensorError) as error:
            raise self._unusable(error) from None

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> np.ndarray:
        try:
            # Opened each time, so that pages already read do not stay in memory.
            with safe_open(self._path, "numpy") as file:
                weight: np.ndarray = file.get_tensor(name).astype(np.float32, copy=False)
        except (OSError, SafetensorError, TypeError) as error:
            raise self._unusable(error) from None
        down, up = (f"{name.removesuffix('.weight')}.lora_{half}.weight" for half in "AB")
        if down in self._adapter and up in self._adapter:
            update = self._adapter[up] @ self._adapter[down]
            if update.shape == weight.shape:
                self._unmerged -= {down, up}
                weight = weight + np.float32(self._scale) * update  # W + (alpha / rank) B A
        return weight

    @property
    def all_merged(self) -> bool:
        """False if part of the adapter has found no layer of its name and shape."""
        return not self._unmerged

    def _unusable(self, error: Exception) -> ModelError:
        return ModelError(
            f"{self._path.resolve()} is damaged, or not in float32 or float16 ({error}). "
            "Delete it and run again to fetch a new copy."
        )
