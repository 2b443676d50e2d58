"""An analysis as a page to read, and as a table of every row's scores."""

import csv
import io
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from otherwords.experiments.analysis import Analysis
from otherwords.files import write_whole
from otherwords.formats import page
from otherwords.formats.datasets.delimited import guarded
from otherwords.learn.curricula.attributes import EASY_IF_HIGH, easiest_first
from otherwords.learn.figures import as_png, new_panels

SCORE_KINDS = (".jsonl", ".csv", ".tsv")

_SHOWN = 8
_DECIMALS = 4
_MEANINGS = {
    "specificity": "How rare the target's words are, from 0 to 1.",
    "repetitiveness": "The share of the target's tokens that it has used before.",
    "relatedness": "The cosine between the target and the text that it answers or rewords.",
    "continuity": "The cosine between the response and the next turn.",
    "distance": "The edit distance in words between source and target, over the longer length.",
    "judge": "The judge's probability that the pair is a paraphrase.",
    "confidence": "Minus the model's cross-entropy a token.",
}


def write_page(path: Path, name: str, analysis: Analysis) -> None:
    write_whole(path, page.page(f"The difficulty of {name}", _blocks(analysis)))


def write_scores(path: Path, analysis: Analysis) -> None:
    rows, kind = list(_rows(analysis)), path.suffix.lower()
    if kind == ".jsonl":
        write_whole(path, "".join(json.dumps(row) + "\n" for row in rows).encode())
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if kind == ".tsv" else ",")
    writer.writerow(rows[0])
    writer.writerows([guarded(v) if isinstance(v, str) else v for v in r.values()] for r in rows)
    write_whole(path, text.getvalue().encode("utf-8-sig", "replace"))  # the mark is for Excel


def _rows(analysis: Analysis) -> Iterator[dict[str, Any]]:
    columns = {name: own.round(_DECIMALS).tolist() for name, own in analysis.scores.items()}
    for index, (where, pair) in enumerate(zip(analysis.places, analysis.pairs, strict=True)):
        scores = {n: None if math.isnan(own[index]) else own[index] for n, own in columns.items()}
        yield {"where": where, "source": pair.source, "target": pair.target, **scores}


def _blocks(analysis: Analysis) -> Iterator[str]:
    yield page.element("p", " ".join([f"Scored: {len(analysis.pairs):,}.", *analysis.notes]))
    # An undefined score would stretch a plot, and crowd out the hardest real examples.
    is_known = {name: analysis.is_known(name) for name in analysis.scores}
    figure, panels = new_panels(list(analysis.scores), height=3.2, columns=6, width=1.9)
    for name, panel in panels.items():
        if is_known[name].any():
            panel.violinplot(analysis.scores[name][is_known[name]], showmedians=True)
        panel.set_xticks([])
    yield page.image(as_png(figure), "A violin plot of each attribute")
    yield page.element("h2", "Kendall correlations")
    yield page.table(["Attribute", "Attribute", "τ-b"], analysis.correlation_rows())
    for name, ordering in easiest_first(analysis.scores).items():
        known = ordering[is_known[name][ordering]]
        remarks = [_MEANINGS[name], f"{'High' if name in EASY_IF_HIGH else 'Low'} is easy."]
        if lacking := len(ordering) - len(known):
            remarks.append(f"Undefined, and left out here and in the plot: {lacking:,}.")
        yield page.element("h2", name.title())
        yield page.element("p", " ".join(remarks))
        for title, shown in (("Easiest", known[:_SHOWN]), ("Hardest", known[::-1][:_SHOWN])):
            yield page.element("h3", title)
            rows = [
                (f"{analysis.scores[name][i]:z.3f}", *analysis.pairs[i][:2], _line(analysis, i))
                for i in shown
            ]
            yield page.table(["Score", "Source", "Target", "Where"], rows)


def _line(analysis: Analysis, index: int) -> str:
    """A place, without its file's folders."""
    return Path(analysis.places[index]).name
