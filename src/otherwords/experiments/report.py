"""A study's results, tables and plots, written whole from everything that is finished."""

from collections import defaultdict
from collections.abc import Sequence

from filelock import FileLock

from otherwords.experiments.ledger import Ledger
from otherwords.experiments.plots import write_plots
from otherwords.experiments.results import Row, write_results
from otherwords.experiments.standings import Standing, standings
from otherwords.experiments.table import study_tables
from otherwords.files import write_whole

FORMAT = 1


def write_report(ledger: Ledger, origin: dict[str, str]) -> tuple[list[Row], str]:
    """Returns the rows and the Markdown. `origin` is the command, commit and hardware."""
    study, folder = ledger.plan.study, ledger.plan.places.output
    scored_on = ledger.split + (f", a sample of {ledger.sample:,}" if ledger.sample else "")
    # Without the lock, an older reading could be written after a newer one.
    with FileLock(folder / ".results.lock"):
        found = standings(ledger)
        rows = [entry for standing in found for entry in standing.rows]
        settings = {"split": ledger.split, "sample": ledger.sample}
        results = {"settings": settings, "signatures": _signatures(found), "rows": rows}
        write_results(folder / "results.json", {"format": FORMAT, **origin, **results})
        table = study_tables(study, found, scored_on)
        write_whole(folder / "results.md", f"{table}\n".encode())
        write_plots(folder, study, found, scored_on)
    return rows, table


def _signatures(found: Sequence[Standing]) -> dict[str, dict[str, str]]:
    """By data set, since a signature holds the number of references."""
    signatures: dict[str, dict[str, str]] = defaultdict(dict)
    for standing in found:
        signatures[standing.data] |= standing.signatures
    return signatures
