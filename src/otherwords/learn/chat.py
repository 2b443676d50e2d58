"""Talking to a trained dialogue model."""

import math
from collections.abc import Sequence
from pathlib import Path

from otherwords.engine.beams import check_beams
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import open_model
from otherwords.errors import InputError, ModelError
from otherwords.formats.lines import is_text
from otherwords.learn.data import Pair
from otherwords.learn.models import open_generator
from otherwords.learn.tensors import evaluating, torch_device
from otherwords.learn.validation import loss_of
from otherwords.learn.writing import best_outputs
from otherwords.text.turns import CONTEXT_TURNS, as_turns, context_of


class Chat:
    """One conversation. `turns` holds those that the model still sees, its own included."""

    def __init__(
        self, model: str | Path, *, beams: int = 1, device: str = "auto", threads: int | None = None
    ) -> None:
        check_beams(beams)
        folder, manifest = open_model(model, "generator")
        if not manifest.is_dialogue:
            raise ModelError(
                f"{model} is a paraphraser, and a dialogue model is needed here. Train one: "
                "otherwords train dialogue-seq2seq --set data.train=FILE -o DIR"
            )
        self._model = open_generator(folder).to(torch_device(Hardware(device, threads))).eval()
        self._beams = beams
        self.turns: list[str] = []

    def reply(self, text: str) -> str:
        said = as_turns([text]) if isinstance(text, str) and is_text(text) else []
        if not said:
            raise InputError(f"There is nothing to reply to in {text!r}. Give a line of text.")
        (answer,) = self.replies([context_of([*self.turns, *said])])
        self.turns = [*self.turns, *said, answer][-CONTEXT_TURNS:]
        return answer

    def reset(self) -> None:
        self.turns = []

    def replies(self, contexts: Sequence[str]) -> list[str]:
        """One for each context, which has one turn a line. The conversation is left as it is."""
        fitted = list(map(self._model.fitted, contexts))
        return [output.text for output in best_outputs(self._model, fitted, self._beams)]

    def perplexity(self, contexts: Sequence[str], responses: Sequence[str]) -> float:
        """A word that the model lacks counts as its unknown token."""
        fitted = self._model.fitted
        pairs = [Pair(fitted(c), fitted(r)) for c, r in zip(contexts, responses, strict=True)]
        with evaluating(self._model):
            return math.exp(loss_of(self._model, pairs))

    def reads_whole(self, text: str) -> bool:
        """False if a turn is cut to the length that the model was trained on."""
        return self._model.fitted(text) == text
