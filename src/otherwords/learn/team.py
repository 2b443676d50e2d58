"""The processes of a data-parallel run. A run without a launcher is a team of one.

The first process leads: it alone samples, evaluates, logs and saves. All take every step.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar, cast

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from torch import Tensor, distributed, nn

from otherwords.engine.hardware import Hardware
from otherwords.errors import TrainingError
from otherwords.learn.tensors import torch_device

Value = TypeVar("Value")

# The others wait while the leader scores a corpus. A launcher stops them if it dies.
_PATIENCE = timedelta(days=1)


class Team:
    def __init__(self, hardware: Hardware) -> None:
        is_cpu = torch_device(hardware) == "cpu"
        group = InitProcessGroupKwargs(timeout=_PATIENCE)
        self.accelerator = Accelerator(cpu=is_cpu, kwargs_handlers=[group])
        _check_is_plain(self.accelerator)
        self.rank: int = self.accelerator.process_index
        self.size: int = self.accelerator.num_processes
        self.is_leader = self.rank == 0

    def gathered(self, own: Value) -> list[Value]:
        """Every process's value, the leader's first."""
        values: list[Any] = [own] * self.size
        if self.size > 1:
            with _together():
                distributed.all_gather_object(values, own)
        return values

    def from_leader(self, make: Callable[[], Value]) -> Value:
        return cast(Value, self.gathered(make() if self.is_leader else None)[0])

    def sum_gradients(self, parameters: Sequence[Tensor], share: float) -> None:
        """Give each the sum of every process's gradient times its `share`.

        Not by DistributedDataParallel, which needs one forward call and every parameter in use.
        A parameter that no process has used keeps no gradient, so its optimiser still skips it.
        """
        if self.size == 1:
            return
        uses = self.gathered([own.grad is not None for own in parameters])
        used = [own for own, *by in zip(parameters, *uses, strict=True) if any(by)]
        if not used:
            return
        gradients = [torch.zeros_like(own) if own.grad is None else own.grad for own in used]
        flat = torch.cat([gradient.flatten() for gradient in gradients]).mul_(share)
        with _together():
            distributed.all_reduce(flat)
        for own, total in zip(used, flat.split([own.numel() for own in used]), strict=True):
            own.grad = total.view_as(own)

    def follow_running_figures(self, module: nn.Module) -> None:
        """Take the leader's buffers: counters and averages that decide what a step does."""
        running = [own for own in module.buffers() if own.dim() < 2]  # the rest are fixed tables
        if self.size > 1 and running:
            leaders = self.from_leader(lambda: [own.tolist() for own in running])
            for own, values in zip(running, leaders, strict=True):
                own.copy_(own.new_tensor(values))

    def part_chances(self) -> None:
        """Give the others their own dropout and samples. Only the leader's state needs saving."""
        if self.size > 1:
            seed = self.from_leader(lambda: int(torch.randint(2**31, ())))
            if not self.is_leader:
                torch.manual_seed(seed + self.rank)


def _check_is_plain(accelerator: Accelerator) -> None:
    kind = accelerator.distributed_type.value
    is_tuned = accelerator.mixed_precision != "no" or accelerator.gradient_accumulation_steps > 1
    if is_tuned or not (kind == "NO" or kind.startswith("MULTI_")):
        raise TrainingError(
            "Training is plain data-parallel, in 32 bits. Take mixed precision, gradient "
            "accumulation, FSDP and DeepSpeed out of Accelerate's flags and configuration."
        )


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise TrainingError(
            f"Another process of this run has stopped. Mend what it reports, then add --resume. "
            f"({str(error).splitlines()[0][:200]})"
        ) from None
