"""A classifier of sentences or of pairs, which reads each text along a tree."""

import random
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from torch import Tensor, nn

from otherwords.engine.manifest import TREE_KIND, Manifest
from otherwords.errors import ModelError, RecipeError
from otherwords.formats.labelled import Labelled
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.layers.trees.encoder import TreeEncoder
from otherwords.learn.layers.trees.graph import Rows
from otherwords.learn.layers.trees.head import Head
from otherwords.learn.layers.trees.leaves import LastState, Leaves
from otherwords.learn.layers.trees.parsers import EasyFirst, Gumbel, Parser, ShiftReduce
from otherwords.learn.recipe.trees import MAX_TOKENS, LeafKind, StoredTreeModel, TreeModel
from otherwords.learn.tree_inputs import Inputs, Sentence, in_columns
from otherwords.learn.vocabulary import Vocabulary
from otherwords.learn.whole_model import (
    load_weights,
    read_architecture,
    read_vocabulary,
    save_whole,
)
from otherwords.text import trees


class TreeClassifier(Evaluator):
    """An input is one `Sentence` or two. A batch's texts are all the first, then all the second."""

    pairs_at_once = 128

    def __init__(self, settings: StoredTreeModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.inputs = settings, Inputs(settings, vocabulary)
        self.composer: TreeEncoder | LastState = (
            LastState(self._embedding(), settings.hidden)
            if settings.structure == "lstm"
            else self._encoder(settings.leaves, settings.hidden)
        )
        self.head = Head(
            settings.hidden,
            settings.texts == 2,
            settings.classifier_hidden,
            len(settings.labels),
            settings.dropout,
        )
        self.parser = self._parser()

    @classmethod
    def for_rows(cls, settings: TreeModel, rows: Sequence[Labelled]) -> Self:
        inputs = Inputs.for_rows(settings, rows)
        model = cls(inputs.settings, inputs.vocabulary)
        if settings.vectors:
            found, vectors = inputs.vocabulary.vectors_from(settings.vectors)
            if vectors.shape[1] != settings.embedding:
                raise RecipeError(
                    f"{settings.vectors} has {vectors.shape[1]} dimensions. Set model.embedding so."
                )
            for table in model.modules():
                if isinstance(table, nn.Embedding):  # words without a vector stay random
                    table.weight.data.normal_(std=float(vectors.std(correction=0)))[found] = vectors
        return model

    @classmethod
    def open(cls, folder: Path, as_judge: bool = False) -> Self:
        manifest = Manifest.read(folder)
        if manifest.kind != TREE_KIND:
            raise ModelError(
                f"{folder} is a {manifest.kind}, but a {TREE_KIND} is needed here. "
                "Train one with `otherwords train tree-classifier`."
            )
        model = cls(read_architecture(folder, manifest, StoredTreeModel), read_vocabulary(folder))
        load_weights(folder, model)
        if as_judge:
            model.inputs.usable_class()
        return model

    def save(self, folder: Path) -> None:
        save_whole(folder, self, self.settings, self.inputs.vocabulary)

    def forward(self, batch: Sequence[Sequence[Sentence]]) -> tuple[Tensor, Ints]:
        """Logits [inputs, classes], and the merges of the greedy or given trees."""
        sentences, composer = in_columns(batch), self.composer
        texts = Rows.of([sentence.ids for sentence in sentences])
        if isinstance(composer, LastState):
            return self.head(composer(texts)), np.zeros_like(texts.items)
        if self.parser:
            merges = self.parser.greedy(texts, composer)
        else:
            merges = Rows.of([[*self._given(sentence), 0] for sentence in sentences]).items
        return self.head(composer.roots(texts, merges)), merges

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        usable = self.inputs.usable_class()
        classes, _ = self(
            [[self.inputs.sentence(text, "A text") for text in pair] for pair in pairs]
        )
        others = [index for index in range(classes.shape[1]) if index != usable]
        log_odds: Tensor = classes[:, usable] - classes[:, others].logsumexp(1)
        return log_odds

    def can_read(self, pair: tuple[str, str]) -> bool:
        return all(len(self.inputs.tokens(text)) <= MAX_TOKENS for text in pair)

    def _given(self, sentence: Sentence) -> trees.Merges:
        match self.settings.structure, len(sentence.ids):
            case "left-branching", length:
                return trees.left_branching(length)
            case "balanced", length:
                return trees.balanced(length)
            case "random", length:  # the same each time, so that results can be repeated
                return trees.at_random(length, random.Random(zlib.crc32(sentence.ids)))
        return sentence.reference or ()

    def _parser(self) -> Parser | None:
        settings = self.settings
        match settings.structure:
            case "cooperative":
                width = settings.parser_hidden or settings.hidden
                return EasyFirst(width, self._encoder(settings.parser_leaves, width))
            case "tied":
                return EasyFirst(settings.hidden, None)
            case "gumbel":
                return Gumbel(settings.hidden)
            case "rl-spinn":
                return ShiftReduce(settings.hidden, settings.tracker_hidden)
        return None

    def _encoder(self, kind: LeafKind, width: int) -> TreeEncoder:
        settings = self.settings
        leaves = Leaves(kind, self._embedding(), width)
        return TreeEncoder(leaves, width, settings.squashes_memory, settings.compiled)

    def _embedding(self) -> nn.Embedding:
        table = nn.Embedding(len(self.inputs.vocabulary), self.settings.embedding)
        nn.init.normal_(table.weight, std=0.01)
        return table.requires_grad_(self.settings.tunes_vectors or not self.settings.vectors)
