"""Running a graph of cells level by level, with a hand-written backward pass."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from otherwords.learn.layers.trees.compiling import Ints, Scratch
from otherwords.learn.layers.trees.graph import Graph
from otherwords.learn.layers.trees.kernels import NONE, backward_level, forward_level

State = tuple[Tensor, Tensor]  # h and c


class Weights(NamedTuple):
    left: Tensor  # [gates * width, width]
    right: Tensor
    bias: Tensor
    squashes: bool  # whether tanh(c) is handed up in place of c


def states_of(
    graph: Graph, cell: Weights, leaves: State, wanted: Ints, tokens: Tensor | None = None
) -> Tensor:
    """[wanted nodes, width]: their h. With `tokens`, a leaf on the right is its row there."""
    return _run(graph, wanted, None, *leaves, tokens, *cell)


def scores_of(graph: Graph, cell: Weights, leaves: State, query: Tensor) -> Tensor:
    """[nodes]: q · h"""
    return _run(graph, None, query, *leaves, None, *cell)


class _Levels(torch.autograd.Function):
    """Products go through torch's BLAS, on tensors that share the kernels' arrays."""

    @staticmethod
    def forward(
        ctx: Any, graph: Graph, wanted: Ints | None, query: Tensor | None, leaf_h: Tensor,
        leaf_c: Tensor, tokens: Tensor | None, left: Tensor, right: Tensor, bias: Tensor,
        squashes: bool,
    ) -> Tensor:  # fmt: skip
        (leaf_count, width), gate_count = leaf_h.shape, len(bias) // leaf_h.shape[1]
        nodes, slots = len(graph.children), graph.slot_bounds[1][-1]
        ctx.scratch = Scratch(
            *[(nodes, width)] * 4,
            *[(slots, width)] * 2,
            (nodes, gate_count, width),
            (slots, gate_count, width),
        )
        h, c, _, _, inputs, _, gates, projected = ctx.scratch.arrays
        h[:leaf_count], c[:leaf_count] = leaf_h.detach().numpy(), leaf_c.detach().numpy()
        read, products = torch.from_numpy(inputs), torch.from_numpy(projected).flatten(1)
        weights, biases = (left.T, right.T), bias.detach().numpy().reshape(gate_count, width)

        ctx.used = [np.flatnonzero(graph.slots[:leaf_count, side] != NONE) for side in (0, 1)]
        for side, (first, end, *_) in enumerate(graph.slot_bounds):
            if side and tokens is not None:
                torch.mm(tokens[ctx.used[side]], weights[side], out=products[first:end])
            else:
                np.take(h, ctx.used[side], 0, inputs[first:end], "clip")
                torch.mm(read[first:end], weights[side], out=products[first:end])
        for level in range(1, len(graph.node_bounds) - 1):
            first, end = graph.node_bounds[level : level + 2]
            forward_level(
                first, end, graph.children, graph.slots, h, c, gates, inputs, projected, biases,
                squashes,
            )  # fmt: skip
            for weight, bounds in zip(weights, graph.slot_bounds, strict=True):
                if (first := bounds[level]) < (end := bounds[level + 1]):
                    torch.mm(read[first:end], weight, out=products[first:end])

        ctx.graph, ctx.wanted, ctx.squashes = graph, wanted, squashes
        ctx.save_for_backward(query, tokens, left, right)
        return torch.from_numpy(h[wanted]) if query is None else torch.from_numpy(h) @ query

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        graph, (query, tokens, *weights) = ctx.graph, ctx.saved_tensors
        # The projections are needed no longer, so their gradients take their place.
        h, c, d_h, d_c, inputs, d_inputs, gates, d_projected = ctx.scratch.arrays
        read, d_read, d_states = map(torch.from_numpy, (inputs, d_inputs, d_h))
        d_products = torch.from_numpy(d_projected).flatten(1)
        d_bias = np.zeros(gates.shape[1:], np.float32)
        spare = np.empty((7, h.shape[1]), np.float32)
        d_c.fill(0)
        d_projected.fill(0)
        if query is None:
            d_query = None
            d_states.zero_().index_add_(0, torch.from_numpy(ctx.wanted), d_output)
        else:
            d_query = d_output @ torch.from_numpy(h)
            torch.outer(d_output, query, out=d_states)

        for level in range(len(graph.node_bounds) - 2, 0, -1):
            for weight, bounds in zip(weights, graph.slot_bounds, strict=True):
                if (first := bounds[level]) < (end := bounds[level + 1]):
                    torch.mm(d_products[first:end], weight, out=d_read[first:end])
            first, end = graph.node_bounds[level : level + 2]
            backward_level(
                first, end, graph.children, graph.slots, c, gates, d_h, d_c, d_inputs, d_projected,
                d_bias, spare, ctx.squashes,
            )  # fmt: skip

        d_tokens, d_weights = None, []
        for side, (first, end, *_) in enumerate(graph.slot_bounds):
            used, last = torch.from_numpy(ctx.used[side]), graph.slot_bounds[side][-1]
            if side and tokens is not None:
                d_tokens = torch.zeros_like(tokens)
                d_tokens[used] = d_products[first:end] @ weights[side]
                d_weights.append(d_products[first:end].T @ tokens[used])
            else:
                torch.mm(d_products[first:end], weights[side], out=d_read[first:end])
                d_states.index_add_(0, used, d_read[first:end])
                d_weights.append(d_products[first:last].T @ read[first:last])
        d_leaves = (torch.from_numpy(d[: graph.node_bounds[1]].copy()) for d in (d_h, d_c))
        d_biases = torch.from_numpy(d_bias).flatten()
        return None, None, d_query, *d_leaves, d_tokens, *d_weights, d_biases, None


_run: Callable[..., Tensor] = _Levels.apply
