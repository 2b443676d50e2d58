"""Dialogue corpora and chat logs, one module a format."""

from otherwords.formats.dialogues.detect import is_dialogue_file, read_dialogues, read_examples
from otherwords.formats.dialogues.dialogue import Dialogue, Exchange, exchanges

__all__ = [
    "Dialogue",
    "Exchange",
    "exchanges",
    "is_dialogue_file",
    "read_dialogues",
    "read_examples",
]
