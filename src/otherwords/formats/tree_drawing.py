"""Drawing trees, for a terminal and as SVG."""

import html
import re
from collections.abc import Sequence

from rich.cells import cell_len

from otherwords.text.trees import Tree, depth, fold

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# In pixels.
_FONT, _CHARACTER, _GAP, _LEVEL, _MARGIN = 15, 9, 14, 16, 16


def as_lines(tree: Tree) -> list[str]:
    """One token a line, with the root to the right of the last."""
    width = max(map(cell_len, tree.tokens))
    grid = [["  "] * depth(tree.merges) for _ in tree.tokens]

    def join(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
        """A node is its line and its height."""
        column = max(left[1], right[1])
        for (line, height), corner in ((left, "─┐"), (right, "─┴")):
            grid[line][height : column + 1] = ["──"] * (column - height) + [corner]
        for line in range(left[0] + 1, right[0]):
            grid[line][column] = " │"
        return right[0], column + 1

    fold(((line, 0) for line in range(len(grid))), tree.merges, join)
    grid[-1].append("─" * bool(tree.merges))
    return [
        f"{token} {'─' * (width - cell_len(token))}{''.join(cells)}".rstrip()
        for token, cells in zip(tree.tokens, grid, strict=True)
    ]


def as_svg(trees: Sequence[Tree], title: str) -> str:
    """The trees one under another, each with its root at the top."""
    bottom = _MARGIN + _FONT
    shapes, right = [_text(title, _MARGIN, bottom, "start")], _MARGIN + cell_len(title) * _CHARACTER
    for tree in trees:
        floor = bottom + _MARGIN + _LEVEL * depth(tree.merges)
        bottom, edge, leaves = floor + _FONT + 4, _MARGIN, []
        for token in tree.tokens:
            width = cell_len(token) * _CHARACTER
            shapes.append(_text(token, edge + width // 2, bottom, "middle"))
            leaves.append((edge + width // 2, floor))
            edge += width + _GAP
        shapes.append(f'<path d="{_branches(leaves, tree)}" fill="none" stroke="#456"/>')
        right = max(right, edge)
    width, height = right + _MARGIN, bottom + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="{_FONT}">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _branches(leaves: Sequence[tuple[int, int]], tree: Tree) -> str:
    strokes = []

    def join(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
        top = min(left[1], right[1]) - _LEVEL
        strokes.append(f"M{left[0]} {left[1]}V{top}H{right[0]}V{right[1]}")
        return (left[0] + right[0]) // 2, top

    fold(leaves, tree.merges, join)
    return "".join(strokes)


def _text(text: str, x: int, y: int, anchor: str) -> str:
    safe = html.escape(_NOT_XML.sub("\ufffd", text))
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{safe}</text>'
