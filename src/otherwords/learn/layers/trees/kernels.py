"""The compiled elementwise halves of a cell, and the step of the incremental parser.

Gates lie in the order i, f_l, u, o, f_r. A cell with only the first four is torch's LSTM cell.
Each loop writes one array and reads few, which is what LLVM will vectorise. Kernels that call
each other share this file, because Numba's cache notices no change in any other.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otherwords.learn.layers.trees.compiling import Floats, Ints, compiled

_INPUT, _KEEP_LEFT, _UPDATE, _OUTPUT, _KEEP_RIGHT = range(5)
_HALF, _ONE, _SATURATED = np.float32(0.5), np.float32(1), np.float32(6.29)
NONE = -1


@compiled
def tanh(x: Any) -> Any:
    """Lambert's continued fraction, cut at its ninth term: within 1e-5 of the truth."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    s, f = x * x, np.float32
    above = (((s + f(990)) * s + f(135135)) * s + f(4729725)) * s + f(34459425)
    below = (((f(45) * s + f(13860)) * s + f(945945)) * s + f(16216200)) * s + f(34459425)
    return x * above / below


@compiled
def _cell(
    node: int, left: int, right: int, left_slot: int, right_slot: int, row: int | np.int64,
    h: Floats, c: Floats, gates: Floats, projected: Floats, bias: Floats, squashes: bool,
) -> None:  # fmt: skip
    """Fill h[node], c[node] and gates[row] from the children's projections."""
    count, width = bias.shape
    for gate in range(count):
        scale = _ONE if gate == _UPDATE else _HALF  # σ(x) = (1 + tanh(x / 2)) / 2
        for k in range(width):
            total = projected[left_slot, gate, k] + projected[right_slot, gate, k] + bias[gate, k]
            gates[row, gate, k] = scale * tanh(scale * total) + (_ONE - scale)
    for k in range(width):
        new = gates[row, _INPUT, k] * gates[row, _UPDATE, k]
        c[node, k] = new + gates[row, _KEEP_LEFT, k] * c[left, k]
    if count > _KEEP_RIGHT:
        for k in range(width):
            c[node, k] += gates[row, _KEEP_RIGHT, k] * c[right, k]
    if squashes:
        for k in range(width):
            c[node, k] = tanh(c[node, k])
        for k in range(width):
            h[node, k] = gates[row, _OUTPUT, k] * c[node, k]
    else:
        for k in range(width):
            h[node, k] = gates[row, _OUTPUT, k] * tanh(c[node, k])


@compiled
def forward_level(
    first: int, end: int, children: Ints, slots: Ints, h: Floats, c: Floats, gates: Floats,
    inputs: Floats, projected: Floats, bias: Floats, squashes: bool,
) -> None:  # fmt: skip
    """Work out one level's nodes, and copy each h to where the next products read it."""
    for node in range(first, end):
        left, right = children[node, 0], children[node, 1]
        left_slot, right_slot = slots[left, 0], slots[right, 1]
        _cell(
            node, left, right, left_slot, right_slot, node, h, c, gates, projected, bias, squashes
        )
        for side in range(2):
            slot = slots[node, side]
            if slot != NONE:
                for k in range(h.shape[1]):
                    inputs[slot, k] = h[node, k]


@compiled
def backward_level(
    first: int, end: int, children: Ints, slots: Ints, c: Floats, gates: Floats, d_h: Floats,
    d_c: Floats, d_inputs: Floats, d_projected: Floats, d_bias: Floats, spare: Floats,
    squashes: bool,
) -> None:  # fmt: skip
    """Add one level's gradients to those of its children's memories and projections."""
    count, width = d_bias.shape
    d_gates, squashed, d_memory = spare[:5], spare[5], spare[6]  # d_gates: before σ and tanh
    for node in range(first, end):
        for side in range(2):
            slot = slots[node, side]
            if slot != NONE:
                for k in range(width):
                    d_h[node, k] += d_inputs[slot, k]
        if squashes:
            for k in range(width):
                squashed[k] = c[node, k]
        else:
            for k in range(width):
                squashed[k] = tanh(c[node, k])
        for k in range(width):
            slope = _ONE - squashed[k] * squashed[k]
            handed_up = d_c[node, k] * (slope if squashes else _ONE)
            d_memory[k] = handed_up + d_h[node, k] * gates[node, _OUTPUT, k] * slope
        for k in range(width):
            o = gates[node, _OUTPUT, k]
            d_gates[_OUTPUT, k] = d_h[node, k] * squashed[k] * o * (_ONE - o)
        for k in range(width):
            i, u = gates[node, _INPUT, k], gates[node, _UPDATE, k]
            d_gates[_INPUT, k] = d_memory[k] * u * i * (_ONE - i)
        for k in range(width):
            i, u = gates[node, _INPUT, k], gates[node, _UPDATE, k]
            d_gates[_UPDATE, k] = d_memory[k] * i * (_ONE - u * u)
        for side in range(count - 3):
            child, gate = children[node, side], _KEEP_RIGHT if side else _KEEP_LEFT
            for k in range(width):
                f = gates[node, gate, k]
                d_gates[gate, k] = d_memory[k] * c[child, k] * f * (_ONE - f)
            for k in range(width):
                d_c[child, k] += d_memory[k] * gates[node, gate, k]
        left_slot, right_slot = slots[children[node, 0], 0], slots[children[node, 1], 1]
        for gate in range(count):
            for k in range(width):
                d_projected[left_slot, gate, k] += d_gates[gate, k]
            for k in range(width):
                d_projected[right_slot, gate, k] += d_gates[gate, k]
            for k in range(width):
                d_bias[gate, k] += d_gates[gate, k]


@compiled
def node_of(left: int, right: int, table: Ints, children: Ints, count: int) -> int:
    """The node with these children. If there is none yet, it becomes number `count`."""
    mask = len(table) - 1
    place = ((left * 2654435761 + right * 2246822519) >> 13) & mask
    while table[place] != NONE:
        if children[table[place], 0] == left and children[table[place], 1] == right:
            return int(table[place])
        place = (place + 1) & mask
    table[place], children[count, 0], children[count, 1] = count, left, right
    return count


@compiled
def _merge(nodes: Ints, pairs: Ints, row: int, size: int, position: int) -> None:
    """Put a pair's parent in its place in a row of `size` nodes. Only two pairs change."""
    nodes[row, position] = pairs[row, position]
    for later in range(position + 1, size - 1):
        nodes[row, later], pairs[row, later] = nodes[row, later + 1], pairs[row, later + 1]
    pairs[row, position] = pairs[row, max(position - 1, 0)] = NONE


@compiled
def wire(
    nodes: Ints, pairs: Ints, lengths: Ints, merges: Ints, with_rivals: bool, count: int,
    table: Ints, children: Ints, levels: Ints, noted: Ints,
) -> int:  # fmt: skip
    """Make the nodes of given merges, and return how many nodes there are.

    `noted` gets each merge's parent or, `with_rivals`, every candidate of each free choice.
    """
    written = 0
    for row in range(len(lengths)):
        for step in range(lengths[row] - 1 - with_rivals):
            size, chosen = lengths[row] - step, merges[row, step]
            first, end = (0, size - 1) if with_rivals else (chosen, chosen + 1)
            for position in range(first, end):
                if pairs[row, position] == NONE:
                    left, right = nodes[row, position], nodes[row, position + 1]
                    pairs[row, position] = node_of(left, right, table, children, count)
                    if pairs[row, position] == count:
                        levels[count] = 1 + max(levels[left], levels[right])
                        count += 1
                noted[written] = pairs[row, position]
                written += 1
            _merge(nodes, pairs, row, size, chosen)
    return count


@compiled
def choose_merges(
    step: int, count: int, slot_count: int, nodes: Ints, pairs: Ints, lengths: Ints,
    draws: NDArray[np.float64], merges: Ints, table: Ints, children: Ints, slots: Ints,
    h: Floats, c: Floats, scores: Floats, inputs: Floats, projected: Floats, gates: Floats,
    odds: NDArray[np.float64], bias: Floats, query: Floats, squashes: bool,
) -> tuple[int, int]:  # fmt: skip
    """One merge in each row that still has a choice; a draw below 0 takes the best.

    Returns the counts of nodes and of slots. Slot s has projections 2s and 2s + 1, and the caller
    must project the new ones.
    """
    for row in range(len(lengths)):
        size = lengths[row] - step
        if size < 3:
            continue
        chosen = 0
        for position in range(size - 1):
            if pairs[row, position] == NONE:
                left, right = nodes[row, position], nodes[row, position + 1]
                node = pairs[row, position] = node_of(left, right, table, children, count)
                if node == count:
                    count += 1
                    # A literal 0 would have the cell compiled once more, for that type.
                    a, b, only = 2 * slots[left], 2 * slots[right] + 1, np.int64(0)
                    _cell(node, left, right, a, b, only, h, c, gates, projected, bias, squashes)
                    score = np.float32(0)
                    for k in range(len(query)):
                        score += query[k] * h[node, k]
                    scores[node] = score
            if scores[pairs[row, position]] > scores[pairs[row, chosen]]:
                chosen = position
        if draws[row, step] >= 0:
            best, total = scores[pairs[row, chosen]], 0.0
            for position in range(size - 1):
                total += math.exp(scores[pairs[row, position]] - best)
                odds[position] = total
            chosen = 0
            while chosen < size - 2 and odds[chosen] <= draws[row, step] * total:
                chosen += 1
        merges[row, step], parent = chosen, pairs[row, chosen]
        if size > 3 and slots[parent] == NONE:
            for k in range(h.shape[1]):
                inputs[slot_count, k] = h[parent, k]
            slots[parent] = slot_count
            slot_count += 1
        _merge(nodes, pairs, row, size, chosen)
    return count, slot_count
