"""An example that is only a slot's value has no words to change, but can be said as an answer."""

import zlib

from otherwords.formats.datasets.interface import Utterance
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.results import Paraphrase, Result
from otherwords.text import lexicon
from otherwords.text.distance import WORD, change

_FRAMES = ("it's ", "that's ", "that would be ")


def is_an_answer(utterance: Utterance, result: Result) -> bool:
    """Slot values and names alone, as in "Leeds" or "Paris, France". "Leeds?" is none."""
    if result.shortfall != "nothing_to_reword" or not utterance.slots or "?" in utterance.text:
        return False
    # An ordinary word may be out of reach too, but then the text is more than a value.
    return not any(
        word[0].islower() and lexicon.is_common(word[0])
        for word in WORD.finditer(utterance.text)
        if not any(slot.start <= word.start() < slot.end for slot in utterance.slots)
    )


def framed(value: Utterance, scorer: Scorer, min_meaning: float) -> list[Paraphrase]:
    """At most one, so that frames do not swamp an intent. Values take turns among those passed."""
    text = value.text.lstrip()
    pairs = [(text, frame + text) for frame in _FRAMES]
    if not all(map(scorer.can_read, pairs)):
        return []
    scored = zip(pairs, scorer.score(pairs), strict=True)
    passed = [(new, round(score, 4)) for (_, new), score in scored if score >= min_meaning]
    if not passed:
        return []
    new, meaning = passed[zlib.crc32(text.encode()) % len(passed)]
    shift = len(new) - len(value.text)
    spans = tuple(span.shifted(shift) for span in value.as_text().spans)
    return [Paraphrase(new, meaning, round(change(text, new), 4), spans)]
