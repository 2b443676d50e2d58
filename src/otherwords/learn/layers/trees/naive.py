"""The same trees in plain torch, with every candidate worked out again at every step.

It runs on any device, is the oracle for the compiled layers, and is what Gumbel's gradient needs.
Leaves are [rows, tokens, width] here.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from otherwords.learn.layers.trees.choices import Scored
from otherwords.learn.layers.trees.levels import State, Weights

# (step, scores [rows, pairs] that are very low at padding) -> one-hot [rows, pairs]
Choose = Callable[[int, Tensor], Tensor]

_PADDING = -1e9  # finite, so that a finished row's softmax is no NaN


def parent_of(cell: Weights, left: State, right: State) -> State:
    total = functional.linear(left[0], cell.left, cell.bias) + right[0] @ cell.right.T
    i, f_left, u, o, f_right = total.chunk(5, -1)
    c = i.sigmoid() * u.tanh() + f_left.sigmoid() * left[1] + f_right.sigmoid() * right[1]
    squashed = c.tanh()
    return o.sigmoid() * squashed, squashed if cell.squashes else c


def compose(cell: Weights, nodes: State, lengths: Tensor, merges: Tensor) -> Tensor:
    """[rows, width]: each root's h."""
    rows = torch.arange(len(lengths), device=lengths.device)
    for step in range(int(lengths.max()) - 1):
        (h, c), at = nodes, merges[:, step]
        parent = parent_of(cell, (h[rows, at], c[rows, at]), (h[rows, at + 1], c[rows, at + 1]))
        chosen = functional.one_hot(at, h.shape[1] - 1) * (step < lengths - 1)[:, None]
        nodes = _merged(nodes, (parent[0][:, None], parent[1][:, None]), chosen)
    return nodes[0][:, 0]


def merge_all(
    cell: Weights, query: Tensor, nodes: State, lengths: Tensor, choose: Choose
) -> Tensor:
    """[rows, width]: each root's h, after the merges that `choose` makes."""
    for step in range(int(lengths.max()) - 1):
        h, c = nodes
        parents = parent_of(cell, (h[:, :-1], c[:, :-1]), (h[:, 1:], c[:, 1:]))
        is_pair = torch.arange(h.shape[1] - 1, device=h.device) < (lengths - 1 - step)[:, None]
        chosen = choose(step, (parents[0] @ query).masked_fill(~is_pair, _PADDING))
        nodes = _merged(nodes, parents, chosen * is_pair)
    return nodes[0][:, 0]


@torch.no_grad()
def parse(cell: Weights, query: Tensor, nodes: State, lengths: Tensor, draws: Tensor) -> Tensor:
    """Merges, shaped like `draws`, which has a uniform number for each, or -1 to take the best."""
    merges = torch.zeros_like(draws, dtype=torch.long)

    def choose(step: int, scores: Tensor) -> Tensor:
        passed = (scores.softmax(1).cumsum(1) <= draws[:, step, None]).sum(1)
        position = torch.where(draws[:, step] < 0, scores.argmax(1), passed)
        merges[:, step] = position.minimum(lengths - 2 - step).clamp(min=0)
        return functional.one_hot(merges[:, step], scores.shape[1])

    merge_all(cell, query, nodes, lengths, choose)
    return merges


def replay(cell: Weights, query: Tensor, nodes: State, lengths: Tensor, merges: Tensor) -> Scored:
    steps = [0 * query.sum().expand(3, len(lengths))]  # a gradient, even if no row has a choice

    def choose(step: int, scores: Tensor) -> Tensor:
        chosen, log_p = functional.one_hot(merges[:, step], scores.shape[1]), scores.log_softmax(1)
        nats, candidates = -(log_p.exp() * log_p).sum(1), lengths - 1 - step
        entropy = nats / (candidates.clamp(min=2).log() * (lengths - 2).clamp(min=1))
        steps.append(torch.stack([(log_p * chosen).sum(1), entropy, nats]) * (candidates > 1))
        return chosen

    merge_all(cell, query, nodes, lengths, choose)
    return Scored(*torch.stack(steps).sum(0).unbind())


def straight_through(temperature: Tensor) -> Choose:
    """Gumbel's choice: one-hot going forwards, and the softmax's gradient going back."""
    return lambda _, scores: functional.gumbel_softmax(scores, temperature, hard=True)  # type: ignore[arg-type]


def _merged(nodes: State, parents: State, chosen: Tensor) -> State:
    """Node j becomes (1 - Y_j) node_j + y_j parent_j + (Y_j - y_j) node_(j+1)."""
    y = chosen[:, :, None].to(nodes[0].dtype)
    reached = y.cumsum(1)
    h, c = (
        (1 - reached) * own[:, :-1] + y * parent + (reached - y) * own[:, 1:]
        for own, parent in zip(nodes, parents, strict=True)
    )
    return h, c
