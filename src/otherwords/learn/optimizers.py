"""One optimiser for each part of an objective, and the schedule that they all follow."""

import math

import torch

from otherwords.learn.checkpoint import RunState
from otherwords.learn.objectives.interface import Part
from otherwords.learn.recipe.training import Optimizing, Training


def build_optimizer(part: Part, settings: Optimizing) -> torch.optim.Optimizer:
    """All but AdamW add their weight decay to the gradient, as an L2 term."""
    trainable = [p for p in part.module.parameters() if p.requires_grad and p.numel()]
    decay, momentum = settings.weight_decay, settings.momentum
    match settings.optimizer:
        case "adamw":
            betas = 0.9, settings.beta2 or 0.98
            return torch.optim.AdamW(trainable, betas=betas, weight_decay=decay, fused=True)
        case "adam" | "amsgrad":
            betas, keeps_max = (0.9, settings.beta2 or 0.999), settings.optimizer == "amsgrad"
            return torch.optim.Adam(
                trainable, betas=betas, weight_decay=decay, amsgrad=keeps_max, fused=True
            )
        case "adagrad":
            return torch.optim.Adagrad(trainable, weight_decay=decay, initial_accumulator_value=0.1)
        case "adadelta":
            return torch.optim.Adadelta(trainable, weight_decay=decay)
        case "rmsprop":
            return torch.optim.RMSprop(trainable, weight_decay=decay)
        case "sgd":
            return torch.optim.SGD(
                trainable, weight_decay=decay, momentum=momentum, nesterov=momentum > 0
            )


def gradient_cap(settings: Optimizing) -> tuple[float, float]:
    """The most that the gradient may measure, and the order of the norm that measures it."""
    if settings.gradient_cap == "none":
        return math.inf, 2
    return settings.max_gradient_norm, math.inf if settings.gradient_cap == "entry" else 2


def rate_share(settings: Training, step: int, total_steps: int, cuts: int = 0) -> float:
    """The share of the peak rate: a linear rise, then the schedule. `cuts` counts plateaus."""
    warmup = settings.warmup_steps
    if warmup is None:
        warmup = round(settings.warmup_share * total_steps)
    if settings.schedule == "plateau":
        return min((step + 1) / max(warmup, 1), 1) * settings.plateau_factor**cuts
    if step < warmup:
        return (step + 1) / warmup
    if settings.schedule == "inverse-sqrt":
        return math.sqrt(max(warmup, 1) / (step + 1))
    fallen = (step - warmup) / (total_steps - warmup)
    return 1 - fallen * (1 - settings.final_rate_share)


def watch_gains(settings: Training, state: RunState, merit: float) -> None:
    """Take in one dev check, whose `merit` is the higher the better."""
    mark = state.last_gain
    if mark is None or merit > mark + settings.min_gain * abs(mark):
        state.last_gain, state.checks_without_gain = merit, 0
        return
    state.checks_without_gain += 1
    if settings.schedule == "plateau" and state.checks_without_gain % settings.plateau_checks == 0:
        state.rate_cuts += 1
    state.has_given_up = state.checks_without_gain == settings.stop_checks
