"""One optimiser for each part of an objective, and the schedule that they all follow."""

import torch

from otherwords.learn.objectives.interface import Part
from otherwords.learn.recipe.training import Optimizing, Training


def build_optimizer(part: Part, settings: Optimizing) -> torch.optim.Optimizer:
    trainable = [p for p in part.module.parameters() if p.requires_grad and p.numel()]
    if settings.optimizer == "adagrad":
        return torch.optim.Adagrad(
            trainable, weight_decay=settings.weight_decay, initial_accumulator_value=0.1
        )
    return torch.optim.AdamW(
        trainable, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )


def rate_share(settings: Training, step: int, total_steps: int) -> float:
    """The share of the peak rate: a linear rise, then a linear fall to `final_rate_share`."""
    warmup = round(settings.warmup_share * total_steps)
    if step < warmup:
        return (step + 1) / warmup
    fallen = (step - warmup) / (total_steps - warmup)
    return 1 - fallen * (1 - settings.final_rate_share)
