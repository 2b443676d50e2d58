"""METEOR, by NLTK. Its figures cannot be compared with those of the Java METEOR 1.5."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace

import nltk
from nltk.stem.porter import PorterStemmer
from nltk.translate.meteor_score import meteor_score
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from otherwords.metrics.bootstrap import Measure, mean_percent
from otherwords.metrics.wordnet import WordNet

_PARAMETERS = {"alpha": 0.9, "beta": 3.0, "gamma": 0.5}
_TOKENIZER = Tokenizer13a()


def measure_meteor(
    outputs: Sequence[str], references: Sequence[Sequence[str]], wordnet: WordNet
) -> Measure:
    """The mean over outputs, each against the reference that suits it best."""
    # NLTK would stem and look up a word anew each time that it occurs.
    stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
    synonyms = SimpleNamespace(synsets=cache(wordnet.reader.synsets))
    best = [
        meteor_score(
            map(_tokens, own), _tokens(output), stemmer=stemmer, wordnet=synonyms, **_PARAMETERS
        )
        for output, own in zip(outputs, references, strict=True)
    ]
    parameters = "|".join(f"{name}:{value}" for name, value in _PARAMETERS.items())
    return mean_percent(
        best,
        f"nltk|refs:best|case:lc|tok:13a|stem:porter|wordnet:{wordnet.variant}|{parameters}"
        f"|version:{nltk.__version__}",
    )


def _tokens(text: str) -> list[str]:
    return list(_TOKENIZER(text.lower()).split())
