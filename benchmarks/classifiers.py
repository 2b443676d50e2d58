"""The two intent classifiers. Their settings are the same for every training set."""

from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from benchmarks.cache import Embed
from benchmarks.few_shot import Labelled


def logistic_regression() -> LogisticRegression:
    # The default of C=1 underfits a few unit-length rows, so that mere repetition would gain.
    return LogisticRegression(C=10, solver="newton-cg", tol=1e-5)


def tfidf_accuracy(train: Sequence[Labelled], held_out: Sequence[Labelled]) -> float:
    words = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    return _accuracy(make_union(words, characters), train, held_out)


def embedding_accuracy(
    train: Sequence[Labelled], held_out: Sequence[Labelled], embed: Embed
) -> float:
    return _accuracy(FunctionTransformer(embed), train, held_out)


def _accuracy(features: Any, train: Sequence[Labelled], held_out: Sequence[Labelled]) -> float:
    model = make_pipeline(features, logistic_regression())
    model.fit([e.text for e in train], [e.intent for e in train])
    return 100 * float(model.score([e.text for e in held_out], [e.intent for e in held_out]))
