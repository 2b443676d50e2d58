"""A run's page: its validation curves and, with curricula, what they chose."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from otherwords.files import write_whole
from otherwords.formats import page
from otherwords.learn.curricula.guided import CHOICE, COMPETENCE
from otherwords.learn.curricula.multi import MultiCurriculum
from otherwords.learn.curricula.planning import Example, pairs_of
from otherwords.learn.figures import as_png, new_panels
from otherwords.learn.metrics_log import read_log

REPORT_FILE = "report.html"

_SHOWN = 10
_CURVES = ("loss", "validation_score", "policy_reward")
_OF_ORDERINGS = {"probability of being chosen": CHOICE, "share that is open": COMPETENCE}

Log = Sequence[Mapping[str, float]]


def write_run_report(
    folder: Path, examples: Sequence[Example], curricula: MultiCurriculum | None
) -> None:
    log = read_log(folder)
    blocks = [*_curves(log), *(_choices(log, examples, curricula) if curricula else ())]
    write_whole(folder / REPORT_FILE, page.page(f"The run {folder.resolve().name}", blocks))


def _curves(log: Log) -> Iterator[str]:
    logged = dict.fromkeys(name for entry in log for name in entry)
    names = [name for name in logged if name in _CURVES or name.startswith("dev_")]
    yield page.element("h2", "Training and validation")
    if not names:
        yield page.element("p", "Nothing has been logged yet.")
        return
    figure, panels = new_panels(names, height=2.2)
    for name, panel in panels.items():
        _plot(panel, log, name)
    yield page.image(as_png(figure), f"By step: {', '.join(names)}")


def _choices(log: Log, examples: Sequence[Example], curricula: MultiCurriculum) -> Iterator[str]:
    yield page.element("h2", "Curricula")
    first = curricula.names[0]
    if titles := [t for t, key in _OF_ORDERINGS.items() if any(key + first in e for e in log)]:
        figure, panels = new_panels(titles, height=3.2, width=4.5)
        for title, panel in panels.items():
            lines = [_plot(panel, log, _OF_ORDERINGS[title] + name) for name in curricula.names]
        figure.legend(lines, curricula.names, loc="outside right center")
        yield page.image(as_png(figure), f"By step, each ordering's {' and '.join(titles)}")
    standings = zip(curricula.names, curricula.counts, curricula.competences, strict=True)
    rows = [(name, f"{count:,}", f"{share:.0%}") for name, count, share in standings]
    yield page.table(["Ordering", "Batches", "Open"], rows)

    draws, offered = curricula.draws, curricula.orderings[0]
    ranked = offered[draws[offered].argsort(kind="stable")]
    never = int((draws[offered] == 0).sum())
    yield page.element("p", f"Examples never drawn: {never:,} of {len(offered):,}.")
    for title, shown in (("Drawn most", ranked[::-1][:_SHOWN]), ("Drawn least", ranked[:_SHOWN])):
        yield page.element("h3", title)
        pairs = {index: pairs_of(examples[index])[0] for index in shown}
        rows = [(f"{draws[index]:,}", pair.source, pair.target) for index, pair in pairs.items()]
        yield page.table(["Times", "Source", "Target"], rows)


def _plot(panel: Any, log: Log, name: str) -> Any:
    points = [(entry["step"], entry[name]) for entry in log if name in entry]
    panel.set_xlabel("step")
    panel.locator_params("x", nbins=4, integer=True)
    return panel.plot(*zip(*points, strict=True), marker=".", markersize=3, linewidth=1.2)[0]
