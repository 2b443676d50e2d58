"""Sentences without pairs: the texts of any file that `augment` reads."""

from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Reading
from otherwords.text.spans import Text


def read_utterances(
    path: str | Path, encoding: str | None = None, text_column: str | None = None
) -> list[Text]:
    """The originals, in order, with their slots as spans. Marked additions are left out."""
    dataset = open_dataset(Path(path), Reading(text_column=text_column, encoding=encoding))
    originals = [example.utterance for example in dataset.examples() if not example.is_addition]
    if not originals:
        raise InputError(f"{path} has no sentences. Give a file with one a line, or a dataset.")
    return [utterance.as_text() for utterance in originals]


def read_sentences(
    path: str | Path, encoding: str | None = None, text_column: str | None = None
) -> list[str]:
    return [utterance.text.strip() for utterance in read_utterances(path, encoding, text_column)]
