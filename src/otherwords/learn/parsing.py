"""Labelling texts with a trained tree classifier, and showing the trees that it read them by."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import model_folder
from otherwords.errors import InputError
from otherwords.formats.lines import is_text
from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.tensors import torch_device
from otherwords.learn.tree_inputs import Sentence
from otherwords.learn.tree_predictions import predict
from otherwords.text.trees import Tree


class Checked(NamedTuple):
    texts: Sequence[str]
    sentences: Sequence[Sentence]  # none, if a text is blank


@dataclass(frozen=True)
class Parse:
    """Of one text, or of a pair. A blank text has no label and no tree."""

    texts: Sequence[str]
    label: str | None = None
    trees: Sequence[Tree] = ()

    def to_dict(self) -> dict[str, Any]:
        """The row that `--json` prints. A label that is a whole number is written as one."""
        label = self.label or ""
        is_number = label.isdecimal() and len(label) < 10 and str(int(label)) == label
        trees: Sequence[str | None] = [*map(str, self.trees)] or [None] * len(self.texts)
        shown = {"label": int(label) if is_number else self.label}
        if len(self.texts) == 1:
            return {"text": self.texts[0], **shown, "tree": trees[0]}
        source, target = self.texts
        trees_by_name = {"source_tree": trees[0], "target_tree": trees[1]}
        return {"source": source, "target": target, **shown, **trees_by_name}


class TreeReader:
    def __init__(self, model: str | Path, *, device: str = "auto", threads: int | None = None):
        hardware = Hardware(device, threads)
        self.model = TreeClassifier.open(model_folder(model)).to(torch_device(hardware))
        self.fields = ("text",) if self.model.settings.texts == 1 else ("source", "target")

    def check(self, texts: Sequence[str], where: str) -> Checked:
        """One text for each of `fields`, if they can be read whole."""
        if len(texts) != len(self.fields):
            raise InputError(f"This model reads {' and '.join(self.fields)}. Give just that.")
        if not all(map(is_text, texts)):
            raise InputError(f"{where} holds bytes that are not text. Decode them as UTF-8 first.")
        filled = texts if all(map(str.strip, texts)) else ()
        return Checked(texts, [self.model.inputs.sentence(text, where) for text in filled])

    def parse(self, inputs: Sequence[Checked]) -> list[Parse]:
        found = iter(predict(self.model, [own.sentences for own in inputs if own.sentences]))
        parses = []
        for texts, sentences in inputs:
            if not sentences:
                parses.append(Parse(texts))
                continue
            label, _, merges = next(found)
            trees = list(map(Tree, map(self.model.inputs.tokens, texts), merges))
            parses.append(Parse(texts, self.model.settings.labels[label], trees))
        return parses
