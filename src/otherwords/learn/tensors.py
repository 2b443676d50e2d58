"""Small tensor helpers that the models share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch.nn.utils.rnn import pad_sequence

from otherwords.engine.hardware import Hardware
from otherwords.errors import InputError


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> torch.Tensor:
    """[rows, longest row], filled on the right."""
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=fill).to(device)


def padding_mask(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """[rows, longest row]: 1 on tokens, 0 on padding."""
    return padded([[1] * len(row) for row in rows], 0, device)


@contextmanager
def evaluating(model: torch.nn.Module) -> Iterator[None]:
    """Without dropout or gradients, for a while."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


def torch_device(hardware: Hardware) -> str:
    """Also sets torch's thread count, if the hardware names one."""
    if hardware.device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "torch finds no CUDA device. Use the device cpu, or a CUDA build of torch."
        )
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    return "cuda" if hardware.device != "cpu" and torch.cuda.is_available() else "cpu"


def drop_dropout(model: torch.nn.Module) -> None:
    """For good, and without `eval`, in which cuDNN's LSTM gives no gradients."""
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        elif isinstance(module, torch.nn.LSTM):
            module.dropout = 0.0
