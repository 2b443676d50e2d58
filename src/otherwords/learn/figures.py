"""What the plots of runs, studies and corpora share."""

import io
import math
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

COLUMNS = 4
_PANEL_INCHES = 3.2


def new_panels(
    titles: Sequence[str], height: float, columns: int = COLUMNS, width: float = _PANEL_INCHES
) -> tuple[Any, dict[str, Any]]:
    """A figure, and its panels by title."""
    columns, rows = min(len(titles), columns), math.ceil(len(titles) / columns)
    # A bare Figure draws with Agg, and leaves the caller's pyplot alone.
    figure = Figure((1.5 + width * columns, 0.3 + height * rows), layout="constrained")
    panels = {}
    for number, title in enumerate(titles, start=1):
        panels[title] = figure.add_subplot(rows, columns, number, title=title)
        panels[title].grid(alpha=0.3)
    return figure, panels


def as_png(figure: Any) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
