"""What the training loop needs of a sampler."""

from typing import Any, Protocol


class Sampler(Protocol):
    batches_per_epoch: int

    def next_batch(self) -> list[int]:
        """The indices of the examples for the next step."""

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on exactly, as JSON values."""

    def load_state_dict(self, state: dict[str, Any]) -> None: ...
