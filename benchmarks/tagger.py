"""A small slot tagger: logistic regression on each token's features, then the best BIO path."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline

from benchmarks.classifiers import logistic_regression
from benchmarks.few_shot import Labelled
from benchmarks.tokens import Token, tokens_of, touches
from otherwords.text.spans import Span

OUTSIDE, BEGIN, INSIDE = "O", "B-", "I-"
WINDOW = 2


def slot_f1(train: Sequence[Labelled], held_out: Sequence[Labelled]) -> float:
    tagger = Tagger(train)
    return span_f1([e.slots for e in held_out], [tagger.slots(e.text) for e in held_out])


def span_f1(gold: Sequence[Sequence[Span]], found: Sequence[Sequence[Span]]) -> float:
    """In percent, over the slots of all texts. A slot is right if both ends and its label are."""
    right = sum(len(set(g) & set(f)) for g, f in zip(gold, found, strict=True))
    return 200 * right / max(sum(map(len, gold)) + sum(map(len, found)), 1)


class Tagger:
    def __init__(self, train: Sequence[Labelled]) -> None:
        features = [own for e in train for own in _features(tokens_of(e.text))]
        tags = [tag for example in train for tag in _tags(example)]
        self._model = make_pipeline(DictVectorizer(), logistic_regression()).fit(features, tags)
        self._tags = [str(tag) for tag in self._model.classes_]
        self._opening = np.array([_step(OUTSIDE, tag) for tag in self._tags])
        self._steps = np.array([[_step(last, tag) for tag in self._tags] for last in self._tags])

    def slots(self, text: str) -> list[Span]:
        tokens = tokens_of(text)
        slots: list[Span] = []
        for token, tag in zip(tokens, self._best_path(tokens) if tokens else [], strict=True):
            if tag != OUTSIDE:
                start = slots.pop().start if tag.startswith(INSIDE) else token.start()
                slots.append(Span(start, token.end(), tag[2:]))
        return slots

    def _best_path(self, tokens: Sequence[Token]) -> list[str]:
        """Viterbi's algorithm."""
        first, *rest = self._model.predict_log_proba(list(_features(tokens)))
        best, came_from = first + self._opening, []
        for scores in rest:
            through = best[:, None] + self._steps  # last tag, this tag
            came_from.append(through.argmax(0))
            best = through.max(0) + scores
        path = [best.argmax()]
        for last in reversed(came_from):
            path.append(last[path[-1]])
        return [self._tags[index] for index in reversed(path)]


def _step(last: str, tag: str) -> float:
    """Only a slot that has begun may go on."""
    return -np.inf if tag.startswith(INSIDE) and last[2:] != tag[2:] else 0.0


def _tags(example: Labelled) -> Iterator[str]:
    last = None
    for token in tokens_of(example.text):
        slot = next((slot for slot in example.slots if touches(token, slot)), None)
        yield OUTSIDE if slot is None else (INSIDE if slot == last else BEGIN) + slot.label
        last = slot


def _features(tokens: Sequence[Token]) -> Iterator[dict[str, str]]:
    padded = ["<start>"] * WINDOW + [token[0] for token in tokens] + ["<end>"] * WINDOW
    for place in range(WINDOW, len(padded) - WINDOW):
        word = padded[place].lower()
        features = {"prefix": word[:3], "suffix": word[-3:]}
        for offset in range(-WINDOW, WINDOW + 1):
            features[f"word{offset:+}"] = padded[place + offset].lower()
            features[f"shape{offset:+}"] = _shape(padded[place + offset])
        yield features


def _shape(word: str) -> str:
    """`McCoy7` has the shape `AaAa0`."""
    kinds = "".join(
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", kinds)
