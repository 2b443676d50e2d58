"""Finding WordNet on this machine. Nothing is ever downloaded."""

import io
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from otherwords.errors import MissingExtraError

FOLDER_VARIABLE = "WNSEARCHDIR"
DEBIAN_FOLDER = "/usr/share/wordnet"

_NLTK_NAMES = ("corpora/wordnet", "corpora/wordnet.zip/wordnet/")
_LEXICOGRAPHER_FILES = 45
_MEND = (
    "Install it with `apt install wordnet-base` or `python -m nltk.downloader wordnet`, "
    f"or set {FOLDER_VARIABLE} to the folder with its data.noun."
)


@dataclass(frozen=True)
class WordNet:
    reader: Any
    variant: str  # the version, and whose copy it is


class _SynonymReader(WordNetCorpusReader):  # type: ignore[misc]
    """Does without the files that Debian's copy lacks, which have no part in synonyms."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} unnamed 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """The map between versions needs index.sense, and serves only other languages."""


def find_wordnet() -> WordNet:
    """NLTK's own copy, or else the one in WNSEARCHDIR or, if that is not set, Debian's."""
    for name in _NLTK_NAMES:
        with suppress(LookupError):
            return _load(str(nltk.data.find(name)), "nltk_data")
    named = os.environ.get(FOLDER_VARIABLE)
    folder = Path(named or DEBIAN_FOLDER).resolve()
    if not (folder / "data.noun").is_file():
        raise MissingExtraError(f"WordNet is neither in NLTK's data nor in {folder}. {_MEND}")
    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))  # NLTK reads corpora only from the folders listed there
    return _load(str(folder), FOLDER_VARIABLE if named else "debian")


@cache
def _load(root: str, origin: str) -> WordNet:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            reader = _SynonymReader(root, None)
    except (OSError, ValueError, IndexError, StopIteration, WordNetError) as error:
        raise MissingExtraError(f"The WordNet in {root} is damaged ({error}). {_MEND}") from None
    return WordNet(reader, f"{reader.get_version() or 'unknown'}-{origin}")
