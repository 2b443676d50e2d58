"""A study's scores and learning curves as PNG files."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from otherwords.errors import MissingExtraError
from otherwords.experiments.standings import JUDGE_METRICS, Standing
from otherwords.experiments.study import Study
from otherwords.files import write_whole

try:
    from matplotlib.ticker import MaxNLocator

    from otherwords.learn.figures import COLUMNS, as_png, new_panels
except ModuleNotFoundError:
    raise MissingExtraError.of("train", "Plotting", ["matplotlib"]) from None

_NOT_CURVES = ("step", "seconds", "learning_rate")
_COLOURS = 10  # in matplotlib's cycle; past them, the line's style changes
_LINE_STYLES = ("-", "--", ":", "-.")
_FEW_POINTS = 12


def write_plots(folder: Path, study: Study, standings: Sequence[Standing], scored_on: str) -> None:
    places = {name: place for place, name in enumerate(study.variants)}
    for data in study.data:
        own = [standing for standing in standings if standing.data == data]
        generators = [standing for standing in own if not standing.is_judge]
        judges = [standing for standing in own if standing.is_judge]
        scores = (
            ("scores", score_figure(generators, study.metrics_on(data), places)),
            ("judges", score_figure(judges, JUDGE_METRICS, places)),
        )
        for name, figure in scores:
            _save(figure, f"{data} ({scored_on})", folder / f"{name}-{data}.png")
        _save(curve_figure(own, places), f"{data}: training", folder / f"curves-{data}.png")


def score_figure(
    standings: Sequence[Standing], metrics: Sequence[str], places: dict[str, int]
) -> Any:
    """A panel a metric and a line a variant, with the table's spread or interval."""
    scored = [standing for standing in standings if standing.rows]
    metrics = [name for name in metrics if any(standing.values(name) for standing in scored)]
    if not metrics:
        return None
    figure, panels = new_panels(metrics, height=1.0 + 0.3 * len(scored))
    for index, (metric, panel) in enumerate(panels.items()):
        for line, standing in enumerate(scored):
            if values := standing.values(metric):
                mean, deviation = fmean(values), stdev(values) if len(values) > 1 else 0.0
                low, high = standing.interval(metric) or (mean - deviation, mean + deviation)
                colour = _style(places[standing.variant])["color"]
                panel.hlines(line, low, high, color=colour)
                panel.plot(mean, line, "o", color=colour)
        panel.set_yticks(range(len(scored)), [standing.label for standing in scored])
        panel.set_ylim(len(scored) - 0.5, -0.5)
        panel.tick_params(labelleft=index % COLUMNS == 0)
    return figure


def curve_figure(standings: Sequence[Standing], places: dict[str, int]) -> Any:
    """A panel for each figure that any run logged, and a line a run."""
    logs = [(standing.variant, log) for standing in standings for log in standing.logs]
    logged = dict.fromkeys(name for _, log in logs for entry in log for name in entry)
    names = sorted(logged.keys() - _NOT_CURVES, key=lambda name: (name.startswith("dev_"), name))
    if not names:
        return None
    figure, panels = new_panels(names, height=2.5)
    legend = {}
    for name, panel in panels.items():
        for variant, log in logs:
            if points := [(entry["step"], entry[name]) for entry in log if name in entry]:
                style = _style(places[variant]) | {"marker": "." * (len(points) < _FEW_POINTS)}
                (legend[variant],) = panel.plot(*zip(*points, strict=True), linewidth=1.2, **style)
        panel.set_xlabel("step")
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    variants = sorted(legend, key=places.__getitem__)
    figure.legend([legend[name] for name in variants], variants, loc="outside right center")
    return figure


def _style(place: int) -> dict[str, str]:
    """A variant looks the same in every plot."""
    lap, colour = divmod(place, _COLOURS)
    return {"color": f"C{colour}", "linestyle": _LINE_STYLES[lap % len(_LINE_STYLES)]}


def _save(figure: Any, title: str, path: Path) -> None:
    if figure is None:
        path.unlink(missing_ok=True)  # it would show another split's scores
        return
    figure.suptitle(title)
    write_whole(path, as_png(figure))
