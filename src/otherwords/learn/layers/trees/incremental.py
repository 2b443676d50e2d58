"""The parser in linear time: a merge changes two candidates, so only those are worked out."""

import numpy as np
import torch
from torch import Tensor

from otherwords.learn.layers.trees.compiling import Ints, Scratch
from otherwords.learn.layers.trees.graph import Rows, empty_table
from otherwords.learn.layers.trees.kernels import NONE, choose_merges
from otherwords.learn.layers.trees.levels import State, Weights


@torch.no_grad()
def parse(rows: Rows, leaves: State, cell: Weights, query: Tensor, draws: Tensor) -> Ints:
    """Merges, as wide as `rows`. `draws` has a uniform number for each, or -1 to take the best.

    Rows share the nodes that they have in common, so a greedy parse beside a sample costs only
    as much as it differs.
    """
    (leaf_count, width), steps = leaves[0].shape, int(rows.lengths.sum())
    most_nodes, most_slots = leaf_count + 3 * steps, leaf_count + steps
    scratch = Scratch(
        *[(most_nodes, width)] * 2, (most_nodes,), (most_slots, width), (2 * most_slots, 5, width)
    )
    h, c, scores, inputs, projected = scratch.arrays
    h[:leaf_count], c[:leaf_count] = (part.detach().numpy() for part in leaves)
    inputs[:leaf_count] = h[:leaf_count]
    read, products = torch.from_numpy(inputs), torch.from_numpy(projected).view(most_slots, -1)
    both_sides = torch.cat([cell.left, cell.right]).T

    slots = np.full(most_nodes, NONE, np.int64)
    slots[:leaf_count] = np.arange(leaf_count)
    merges, pairs = np.zeros_like(rows.items), np.full_like(rows.items, NONE)
    table, children = empty_table(3 * steps), np.empty((most_nodes, 2), np.int64)
    state = rows.items.copy(), pairs, rows.lengths, draws.numpy(), merges, table, children, slots
    constants = cell.bias.detach().numpy().reshape(5, width), query.detach().numpy(), cell.squashes
    gates, odds = np.empty((1, 5, width), np.float32), np.empty(merges.shape[1])
    count, done, end = leaf_count, 0, leaf_count
    for step in range(rows.lengths.max() - 2):
        torch.mm(read[done:end], both_sides, out=products[done:end])
        done = end
        count, end = choose_merges(
            step, count, end, *state, h, c, scores, inputs, projected, gates, odds, *constants
        )
    return merges
