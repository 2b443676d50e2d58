"""The five attributes on the three dialogue corpora: violin plots, and Kendall's τ-b.

python -m benchmarks.attributes DATA RUNS    # RUNS is the output of `compare curricula`
"""

import argparse
from pathlib import Path

from benchmarks.results import printed_row
from otherwords.experiments.analysis import Analysis
from otherwords.experiments.analyze import analyze
from otherwords.experiments.results import provenance, write_results
from otherwords.learn.figures import as_png, new_panels

CORPORA = {"dailydialog": "Daily", "personachat": "Persona", "opensubtitles": "Subtitles"}
VECTORS = "vectors/glove-6b-50d-top50k.txt.gz"


def violins(analyses: list[Analysis]) -> bytes:
    figure, panels = new_panels(list(analyses[0].scores), height=2.8, columns=5, width=2.2)
    for name, panel in panels.items():
        columns = [analysis.scores[name][analysis.is_known(name)] for analysis in analyses]
        panel.violinplot(columns, showmedians=True)
        panel.set_xticks(range(1, len(columns) + 1), CORPORA.values())
    return as_png(figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--output", type=Path, default=Path("benchmarks/results/attributes.json"))
    parser.add_argument("--plot", type=Path, default=Path("docs/attributes.png"))
    options = parser.parse_args()
    analyses, rows = [], []
    for corpus in CORPORA:
        found = analyze(
            options.data / "dialogue" / corpus / "train.jsonl.gz",
            model=options.runs / corpus / "seq2seq-plain/seed-0",
            vectors=options.data / VECTORS,
            threads=1,
        )
        taus = {"/".join(names): tau for names, tau in found.correlations.items()}
        rows.append(printed_row(corpus, "kendall", 0, taus) | {"count": len(found.pairs)})
        analyses.append(found)
    options.plot.write_bytes(violins(analyses))
    origin = provenance("python -m benchmarks.attributes DATA RUNS")
    write_results(options.output, {**origin, "rows": rows})


if __name__ == "__main__":
    main()
