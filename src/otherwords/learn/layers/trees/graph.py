"""The cells that a batch's merges need, each once, in the order of their levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.layers.trees.kernels import NONE, wire


class Rows(NamedTuple):
    """Sequences of token ids, of leaves' numbers or of merges."""

    items: Ints  # [rows, at least the longest], filled with 0
    lengths: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Rows":
        lengths = np.array([len(row) for row in rows], np.int64)
        flat = np.fromiter(chain.from_iterable(rows), np.int64, lengths.sum())
        return cls(np.zeros((len(rows), max(lengths.max(), 1)), np.int64), lengths).holding(flat)

    @property
    def is_item(self) -> np.typing.NDArray[np.bool_]:
        return np.arange(self.items.shape[1]) < self.lengths[:, None]

    @property
    def flat(self) -> Ints:
        return self.items[self.is_item]

    def holding(self, flat: Ints) -> "Rows":
        """Rows of the same shape with other items."""
        items = np.zeros_like(self.items)
        items[self.is_item] = flat
        return Rows(items, self.lengths)

    def take(self, rows: Ints) -> "Rows":
        return Rows(self.items[rows], self.lengths[rows])

    def repeated(self, times: int) -> "Rows":
        return self.take(np.tile(np.arange(len(self.lengths)), times))

    def mirrored(self) -> "Rows":
        places = (self.lengths[:, None] - 1 - np.arange(self.items.shape[1])).clip(0)
        return Rows(np.take_along_axis(self.items, places, 1), self.lengths)


@dataclass(frozen=True)
class Graph:
    """Leaves are level 0, and a cell is one level above its higher child.

    A node has a slot for each side on which it is a child. There it is projected, once.
    """

    children: Ints  # [nodes, 2]
    slots: Ints  # [nodes, 2]; all left slots come before all right ones
    node_bounds: list[int]  # level l holds the nodes from [l] up to [l + 1]
    slot_bounds: list[list[int]]  # the same for the slots of each side
    noted: Ints  # row by row and step by step: each parent, or all of a choice's candidates

    @classmethod
    def of(cls, leaves: Rows, leaf_count: int, merges: Ints, with_rivals: bool = False) -> "Graph":
        """`merges` is as wide as `leaves`. Like subtrees are made once, across the rows too."""
        lengths = leaves.lengths
        steps = int(lengths.sum()) - len(lengths)
        most = steps * (3 if with_rivals else 1)
        rivals = (lengths * (lengths - 1) // 2 - 1).clip(0)
        noted = np.empty(rivals.sum() if with_rivals else steps, np.int64)
        children = np.zeros((leaf_count + most, 2), np.int64)
        levels = np.zeros(leaf_count + most, np.int64)
        nodes, pairs, table = leaves.items.copy(), np.full_like(merges, NONE), empty_table(most)
        count = wire(
            nodes, pairs, lengths, merges, with_rivals, leaf_count, table, children, levels, noted
        )

        order = levels[:count].argsort(kind="stable")
        renamed = np.empty(count, np.int64)
        renamed[order] = np.arange(count)
        children = renamed[children[order]]
        bounds = np.concatenate([[0], np.bincount(levels[:count]).cumsum()])
        is_child = np.zeros((2, count), np.bool_)
        is_child[0, children[leaf_count:, 0]] = is_child[1, children[leaf_count:, 1]] = True
        before = np.concatenate([[0], is_child.cumsum()])
        slots = np.where(is_child, before[:-1].reshape(2, count), NONE).T.copy()
        slot_bounds = [before[bounds].tolist(), before[count + bounds].tolist()]
        return cls(children, slots, bounds.tolist(), slot_bounds, renamed[noted])

    def roots(self, leaves: Rows) -> Ints:
        roots, has_merges = leaves.items[:, 0].copy(), leaves.lengths > 1
        roots[has_merges] = self.noted[(leaves.lengths - 1).cumsum()[has_merges] - 1]
        return roots


def empty_table(cells: int) -> Ints:
    """A hash table from children to their parent, under half full with this many."""
    return np.full(2 << cells.bit_length(), NONE, np.int64)
