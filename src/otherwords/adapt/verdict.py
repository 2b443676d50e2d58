"""A generator's standing on held-back sentences, and whether a new one is the better."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from otherwords.adapt.reward import assess
from otherwords.engine.generator import Int8Generator, Request
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence
from otherwords.text.distance import without_near_copies, words

FORMAT = 1
# The first sets of data/written/moves-dev, which no model is trained on.
PROBE_FILE = Path(__file__).with_name("probe.jsonl")

# How far each check outside the reward may slip, as any update moves it a little.
LOSS_SLACK = 0.1  # a share of the loss
_DIFFERENT_SLACK = 0.1  # a share of the drafts that pass and differ
_REPETITION_SLACK = 2.0  # points
_LENGTH_SLACK = 0.05  # a share of the source's length
_EXAMPLES = 5


@dataclass(frozen=True)
class Standing:
    reward: float
    passed: float  # percent of the drafts
    different: float  # the same, with a sentence's near-copies of each other counted once
    probe_loss: float  # nats a token, on sentences of other fields
    repetition: float  # percent of the drafts that say a pair of words more often than the source
    length: float  # over the source's


class Drafted(NamedTuple):
    source: str
    text: str
    reward: float


class Example(NamedTuple):
    source: str
    before: str
    after: str


@dataclass(frozen=True)
class Adaptation:
    steps: int
    sentences_seen: int
    held_back: int
    before: Standing
    after: Standing
    reward_error: float  # the standard error of the reward's rise
    examples: list[Example]
    share_kept: float = 1.0  # of the way from the old weights to the tuned ones

    @property
    def objections(self) -> list[str]:
        before, after = self.before, self.after
        tests = {
            "the reward has not risen": after.reward <= before.reward + self.reward_error,
            "sentences of other fields have become less likely": (
                after.probe_loss > before.probe_loss * (1 + LOSS_SLACK)
            ),
            "fewer different paraphrases pass": (
                after.different < before.different * (1 - _DIFFERENT_SLACK)
            ),
            "drafts repeat themselves more": (
                after.repetition > before.repetition + _REPETITION_SLACK
            ),
            "drafts have moved away from their sources' length": (
                abs(after.length - 1) > abs(before.length - 1) + _LENGTH_SLACK
            ),
        }
        return [objection for objection, holds in tests.items() if holds]

    @property
    def is_better(self) -> bool:
        return not self.objections

    def to_dict(self) -> dict[str, Any]:
        verdict = {"is_better": self.is_better, "objections": self.objections}
        examples = [example._asdict() for example in self.examples]
        return {"format": FORMAT, **verdict, **asdict(self), "examples": examples}


@dataclass(frozen=True)
class Trial:
    sentences: Sequence[Sentence]
    moves: Sequence[str]
    probes: Sequence[tuple[str, str, str]]  # source, move and output, with stand-ins
    scorer: Scorer
    min_meaning: float

    def run(self, engine: Int8Generator) -> tuple[Standing, list[Drafted]]:
        """The standing of each move's greedy draft, and the drafts."""
        asked = [(s, Request(s.masked.text, move)) for s in self.sentences for move in self.moves]
        found = engine.draft([request for _, request in asked], beams=1)
        drafts = [(sentence, own[0]) for (sentence, _), own in zip(asked, found, strict=True)]
        assessed = assess(drafts, self.scorer)
        pairs = [(s.text, own.text) for (s, _), own in zip(drafts, assessed, strict=True)]
        log_p = [token for own in engine.log_probabilities(self.probes) for token in own]
        passed = defaultdict(list)
        for (source, text), own in zip(pairs, assessed, strict=True):
            if 0 < own.meaning >= self.min_meaning:
                passed[source].append(text)
        standing = Standing(
            reward=fmean(own.reward for own in assessed),
            passed=100 * sum(map(len, passed.values())) / len(pairs),
            different=100
            * sum(len(without_near_copies(own)) for own in passed.values())
            / len(pairs),
            probe_loss=-fmean(log_p or [0.0]),
            repetition=100 * fmean(_repeats(draft) > _repeats(source) for source, draft in pairs),
            length=fmean(len(words(draft)) / len(words(source)) for source, draft in pairs),
        )
        return standing, [Drafted(*p, own.reward) for p, own in zip(pairs, assessed, strict=True)]


def reward_error(before: Sequence[Drafted], after: Sequence[Drafted]) -> float:
    """Over sentences, as one sentence's drafts rise and fall together."""
    rises = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        rises[old.source].append(new.reward - old.reward)
    return stdev(map(fmean, rises.values())) / math.sqrt(len(rises))


def changed_examples(before: Sequence[Drafted], after: Sequence[Drafted]) -> list[Example]:
    """The first few sources with a draft that changed, for better or worse."""
    examples: dict[str, Example] = {}
    for (source, old, _), (_, new, _) in zip(before, after, strict=True):
        if old != new:
            examples.setdefault(source, Example(source, old, new))
    return list(examples.values())[:_EXAMPLES]


def _repeats(text: str) -> int:
    pairs = list(pairwise(words(text)))
    return len(pairs) - len(set(pairs))
