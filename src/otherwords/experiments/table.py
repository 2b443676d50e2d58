"""A study's standings as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean

from otherwords.experiments.cells import as_text, markdown_table, spread
from otherwords.experiments.leads import leads
from otherwords.experiments.standings import JUDGE_METRICS, Standing
from otherwords.experiments.study import Study

_DECIMALS = 2
_NONE = "–"
_COUNTS_HEADER = ("Variant", "Against", "Ahead on", "Ahead by over the spread", "Behind by over it")
_KEY = (
    "A cell is the mean ± the standard deviation over seeds, "
    "or one seed's score with its 95% bootstrap interval."
)


def study_tables(study: Study, standings: Sequence[Standing], scored_on: str) -> str:
    blocks = []
    for data in study.data:
        own = [standing for standing in standings if standing.data == data]
        blocks += [f"## {data} ({scored_on})", *_blocks(study, own)]
    return "\n\n".join([*blocks, _KEY])


def _blocks(study: Study, standings: Sequence[Standing]) -> Iterator[str]:
    scored = [standing for standing in standings if standing.rows]
    if generators := [standing for standing in scored if not standing.is_judge]:
        yield _scores("Variant", generators, study.metrics_on(generators[0].data))
    if judges := [standing for standing in scored if standing.is_judge]:
        yield _scores("Judge", judges, JUDGE_METRICS)
    if study.by_seed and (each := _by_seed(scored, study.by_seed)):
        yield each
    if lines := list(_counts(study, scored)):
        yield markdown_table(_COUNTS_HEADER, lines, labels=len(_COUNTS_HEADER))
    published = [
        (standing, figures)
        for standing in standings
        if (figures := study.variants[standing.variant].published.get(standing.data))
    ]
    if published:
        yield _beside_published(published)
    if replying := [standing for standing in scored if standing.samples]:
        yield _replies(replying)
    lacking = [
        f"- {standing.variant}, seed {seed}: {why}"
        for standing in standings
        for seed, why in standing.lacking.items()
    ]
    if lacking:
        yield "\n".join(lacking)


def _scores(title: str, standings: Sequence[Standing], metrics: Sequence[str]) -> str:
    lines = [
        [standing.label, str(len(standing.rows)), *(_cell(standing, name) for name in metrics)]
        for standing in standings
    ]
    return markdown_table([title, "Seeds", *metrics], lines)


def _counts(study: Study, standings: Sequence[Standing]) -> Iterator[list[str]]:
    for own, rival in product(standings, repeat=2):
        if rival.variant not in study.variants[own.variant].against:
            continue
        if not (found := leads(own, rival, study.counted)):
            continue
        ahead = [name for name, lead in found.items() if lead.size > 0]
        clear = [name for name, lead in found.items() if lead.is_clear]
        won = [name for name in clear if name in ahead]
        lost = [name for name in clear if name not in ahead]
        has_spread = any(lead.spread is not None for lead in found.values())
        cells = [", ".join(names) or ("none" if has_spread else _NONE) for names in (won, lost)]
        yield [own.label, rival.label, f"{len(ahead)} of {len(found)}", *cells]


def _replies(standings: Sequence[Standing]) -> str:
    """Random words score well on most metrics of replies, so some are shown."""
    header = ["Reply to", *(as_text(query) for query, _ in standings[0].samples)]
    lines = [[s.label, *(as_text(reply) for _, reply in s.samples)] for s in standings]
    return markdown_table(header, lines, labels=len(header))


def _cell(standing: Standing, metric: str) -> str:
    score = spread(standing.values(metric), _DECIMALS) or _NONE
    if interval := standing.interval(metric):
        return f"{score} [{', '.join(map(_figure, interval))}]"
    return score


def _by_seed(standings: Sequence[Standing], metric: str) -> str | None:
    """A mean hides that some seeds succeed while others fail."""
    found = [
        (standing.label, {row["seed"]: row["metrics"].get(metric) for row in standing.rows})
        for standing in standings
    ]
    seeds = sorted({seed for _, values in found for seed in values})
    lines = [[label, *(_figure(values.get(seed)) for seed in seeds)] for label, values in found]
    header = [metric, *(f"seed {seed}" for seed in seeds)]
    return markdown_table(header, lines) if len(seeds) > 1 else None


def _beside_published(published: Sequence[tuple[Standing, dict[str, float]]]) -> str:
    metrics = list(dict.fromkeys(name for _, figures in published for name in figures))
    lines = []
    for standing, figures in published:
        cells = [standing.label]
        for name in metrics:
            ours = standing.values(name)
            cells += [_figure(fmean(ours) if ours else None), _figure(figures.get(name))]
        lines.append(cells)
    header = [title for name in metrics for title in (name, "published")]
    return markdown_table(["Variant", *header], lines)


def _figure(value: float | None) -> str:
    return _NONE if value is None else f"{value:z.{_DECIMALS}f}"
