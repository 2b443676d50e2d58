"""Turning texts and labels into the numbers that a tree classifier reads."""

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from otherwords.errors import InputError, ModelError
from otherwords.formats.datasets.columns import listed
from otherwords.formats.labelled import Labelled
from otherwords.formats.pairs.fields import verdict_of
from otherwords.learn.recipe.trees import MAX_TOKENS, StoredTreeModel, TreeModel
from otherwords.learn.vocabulary import UNK, Vocabulary
from otherwords.text import listops
from otherwords.text.trees import Merges, Tree, treebank_tokens

_POLARITY = {"0": "negative", "1": "negative", "2": None, "3": "positive", "4": "positive"}


class TooLongError(InputError):
    """A text has more tokens than any tree classifier reads."""


class Sentence(NamedTuple):
    """In arrays, as a run may hold millions."""

    ids: "array[int]"
    reference: Merges | None = None


class Example(NamedTuple):
    sentences: tuple[Sentence, ...]
    label: int

    @property
    def length(self) -> int:
        return max(len(sentence.ids) for sentence in self.sentences)


def in_columns(batch: Sequence[Sequence[Sentence]]) -> list[Sentence]:
    """All the first sentences, then any second ones."""
    return [sentence for column in zip(*batch, strict=True) for sentence in column]


@dataclass(frozen=True)
class Inputs:
    settings: StoredTreeModel
    vocabulary: Vocabulary

    @classmethod
    def for_rows(cls, settings: TreeModel, rows: Sequence[Labelled]) -> "Inputs":
        if settings.tokens == "listops":
            words, labels = [token.lower() for token in listops.TOKENS], list(listops.DIGITS)
        else:
            counts = Counter(_word(token) for row in rows for own in _words(row) for token in own)
            words = sorted(counts, key=lambda word: (-counts[word], word))[: settings.vocabulary]
            labels = sorted({label for row in rows if (label := _class_of(row, settings))})
        if len(labels) < 2:
            raise InputError("data.train has fewer than two labels. Add rows with another.")
        fields = {**settings.model_dump(), "labels": labels, "texts": len(rows[0].texts)}
        return cls(StoredTreeModel(**fields), Vocabulary(words))

    def tokens(self, text: str) -> list[str]:
        is_listops = self.settings.tokens == "listops"
        return listops.listops_tokens(text) if is_listops else treebank_tokens(text)

    def sentence(self, text: str, where: str, tree: Tree | None = None) -> Sentence:
        tokens, reference = tree or (self.tokens(text), None)
        if len(tokens) > MAX_TOKENS:
            raise TooLongError(f"{where} has {len(tokens):,} tokens. Cut it to {MAX_TOKENS:,}.")
        if self.settings.tokens == "listops":
            try:
                solved = listops.solve(tokens)[1]
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
            reference = reference or solved
        if reference is None and self.settings.structure == "reference":
            raise InputError(
                f"{where} has no tree, and this model composes along given ones. "
                "Use rows with a `tree`, or a model of another structure."
            )
        known = self.vocabulary.ids
        ids = array("i", [known.get(_word(token), UNK) for token in tokens] or [UNK])
        return Sentence(ids, None if reference is None else array("H", reference))

    def example(self, row: Labelled) -> Example | None:
        """None for a neutral row, which a model of polarity has no class for."""
        labels, label = self.settings.labels, _class_of(row, self.settings)
        if len(row.texts) != self.settings.texts:
            wanted = "pairs" if self.settings.texts == 2 else "single texts"
            raise InputError(f"{row.where}: this model reads {wanted}. Give it rows of those.")
        if label is None:
            return None
        if label not in labels:
            raise InputError(
                f"{row.where}: the label {label!r} is none of the model's ({listed(labels)}). "
                "Mend it, or train on rows that have it."
            )
        trees = row.trees or [None] * len(row.texts)
        texts = zip(row.texts, trees, strict=True)
        sentences = tuple(self.sentence(text, row.where, tree) for text, tree in texts)
        return Example(sentences, labels.index(label))

    def usable_class(self) -> int:
        """The class that stands for a paraphrase, when the model serves as a judge."""
        labels = self.settings.labels
        found = [own for own in labels if own.lower() == "entailment" or verdict_of(own)]
        is_binary = all(verdict_of(label) is not None for label in labels)
        if self.settings.texts == 2 and len(found) == 1 and (is_binary or found[0].isalpha()):
            return labels.index(found[0])
        raise ModelError(
            "This tree classifier is no judge, which must be trained on pairs labelled 0 and 1, "
            "or with `entailment` among the labels. Run it with `otherwords parse`."
        )


def _word(token: str) -> str:
    """As the vocabulary has it."""
    return normalize("NFC", token).lower()


def _words(row: Labelled) -> list[Sequence[str]]:
    return [tree.tokens for tree in row.trees] or [treebank_tokens(text) for text in row.texts]


def _class_of(row: Labelled, settings: TreeModel) -> str | None:
    if settings.classes == "as-labelled":
        return row.label
    if row.label not in _POLARITY:
        raise InputError(
            f"{row.where}: the label {row.label!r} is no rating from 0 to 4, "
            'which model.classes = "polarity" needs. Mend it, or remove that key.'
        )
    return _POLARITY[row.label]
