"""One self-contained page on which to review a run's additions."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from html import escape
from importlib.resources import files
from itertools import groupby, pairwise
from pathlib import Path

from otherwords.augment.summary import REJECTIONS, IntentCount, Outcome, Summary
from otherwords.formats.datasets.interface import Utterance
from otherwords.formats.page import opening
from otherwords.text.distance import WORD

_SHORTFALLS = {
    **{key: f"a paraphrase was rejected ({reason})" for key, reason in REJECTIONS.items()},
    "empty": "it is blank",
    "not_english": "it is not English",
    "nothing_to_reword": "it has no ordinary words to change",
    "too_long": "it is too long",
    "too_few_passed": "no draft passed the checks",
}


def write_report(path: Path, name: str, summary: Summary, outcomes: Iterable[Outcome]) -> None:
    """`outcomes` come sorted by intent, and are streamed."""
    with path.open("w", encoding="utf-8", errors="replace") as page:
        page.writelines(f"{line}\n" for line in _page(name, summary, outcomes))


def _page(name: str, summary: Summary, outcomes: Iterable[Outcome]) -> Iterator[str]:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    yield from opening(f"Additions to {name}", style)
    yield (
        f"<p>Read {summary.read:,} examples and added {summary.added:,}. "
        f"Sources with none: {summary.sources_with_none:,} of {summary.sources:,}.</p>"
    )
    if summary.rejected:
        yield "<h2>Drafts rejected</h2><table>"
        for reason, count in summary.rejected.items():
            yield f'<tr><td class="count">{count:,}</td><td>{escape(REJECTIONS[reason])}</td></tr>'
        yield "</table>"
    counts = sorted(summary.intents, key=lambda count: count.intent or "")  # as `outcomes` are
    yield from _chart(counts)
    yield "<p>Below, <mark>changed words</mark> are shaded and <u>slots</u> are underlined.</p>"
    places = {count.intent: place for place, count in enumerate(counts)}
    for intent, own in groupby(outcomes, key=lambda outcome: outcome.intent):
        yield f'<h2 id="intent-{places[intent]}">{_title(intent)}</h2><dl>'
        for outcome in own:
            yield f"<dt>{_marked(outcome.source, outcome.source)}</dt>"
            yield from (f"<dd>{_marked(new, outcome.source)}</dd>" for new in outcome.added)
            if outcome.shortfall:
                yield f'<dd class="none">None: {escape(_SHORTFALLS[outcome.shortfall])}.</dd>'
        yield "</dl>"
    yield "</body></html>"


def _chart(counts: Sequence[IntentCount]) -> Iterator[str]:
    largest = max((count.after for count in counts), default=0)
    yield '<h2>Examples <span class="before">before</span> <span class="added">added</span></h2>'
    yield '<table class="chart">'
    for place, count in enumerate(counts):
        bars = "".join(
            f'<span class="{kind}" style="width:{100 * size / largest:.2f}%"></span>'
            for kind, size in (("before", count.before), ("added", count.after - count.before))
        )
        title = _title(count.intent)
        link = f'<a href="#intent-{place}">{title}</a>' if count.after > count.before else title
        yield (
            f'<tr><th scope="row">{link}</th><td class="bars">{bars}</td>'
            f'<td class="count">{count.before:,} → {count.after:,}</td></tr>'
        )
    yield "</table>"


def _title(intent: str | None) -> str:
    return "No intent" if intent is None else escape(intent)


def _marked(utterance: Utterance, source: Utterance) -> str:
    changed = _changed_stretches(source.text, utterance.text)
    stretches = changed + [(slot.start, slot.end) for slot in utterance.slots]
    cuts = sorted({0, len(utterance.text), *(edge for stretch in stretches for edge in stretch)})
    html = ""
    for start, end in pairwise(cuts):
        piece = escape(utterance.text[start:end])
        if any(first <= start < last for first, last in changed):
            piece = f"<mark>{piece}</mark>"
        html += (
            f"<u>{piece}</u>" if any(s.start <= start < s.end for s in utterance.slots) else piece
        )
        for slot in utterance.slots:
            if slot.end == end:
                label = " · ".join(filter(None, (slot.entity, slot.role, slot.group)))
                html += f"<small>{escape(label)}</small>"
    return html


def _changed_stretches(source: str, text: str) -> list[tuple[int, int]]:
    found = list(WORD.finditer(text))
    before, after = WORD.findall(source.lower()), [word.group().lower() for word in found]
    return [
        (found[start].start(), found[end - 1].end())
        for kind, _, _, start, end in SequenceMatcher(
            None, before, after, autojunk=False
        ).get_opcodes()
        if kind in ("replace", "insert")
    ]
