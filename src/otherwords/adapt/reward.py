"""What a draft is worth: meaning × change × intact spans."""

from collections.abc import Sequence
from typing import NamedTuple

from otherwords.engine.generator import Hypothesis
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence
from otherwords.text.distance import change

# More change than this earns no more: beyond it, drafts mostly lose their meaning.
FULL_CHANGE = 0.3


class Assessed(NamedTuple):
    text: str  # with the originals back in place of stand-ins
    meaning: float  # 0 if it fails one of the pipeline's checks
    reward: float


def assess(drafts: Sequence[tuple[Sentence, Hypothesis]], scorer: Scorer) -> list[Assessed]:
    checked = []
    for sentence, hypothesis in drafts:
        pool = Pool(sentence)
        pool.add(hypothesis, ())
        checked.append(((sentence.text, pool.candidates[0].text), pool.candidates[0].fault))
    sound = sorted({pair for pair, fault in checked if not fault and scorer.can_read(pair)})
    meanings = dict(zip(sound, scorer.score(sound) if sound else (), strict=True))
    assessed = []
    for pair, fault in checked:
        meaning = 0.0 if fault else meanings.get(pair, 0.0)
        assessed.append(Assessed(pair[1], meaning, meaning * min(change(*pair) / FULL_CHANGE, 1)))
    return assessed
