"""Pairs and sentences that `train` and `adapt` read, one module a format."""

from otherwords.formats.pairs.detect import read_records
from otherwords.formats.pairs.record import Record, Wording
from otherwords.formats.pairs.sentences import read_sentences, read_utterances

__all__ = ["Record", "Wording", "read_records", "read_sentences", "read_utterances"]
