"""What the training loop needs of a sampler."""

from typing import Any, Protocol


class Sampler(Protocol):
    batches_per_epoch: int

    def next_batch(self) -> list[int]:
        """The indices of the examples for the next step."""

    def after_step(self, loss: float) -> dict[str, float]:
        """Called once the batch has been learned from. Returns figures to log."""

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on exactly. Each value is JSON or one tensor."""

    def load_state_dict(self, state: dict[str, Any]) -> None: ...
