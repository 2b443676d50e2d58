"""The public judge."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from otherwords.engine.evaluator import Int8Evaluator
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import DEFAULT_JUDGE
from otherwords.engine.tokens import MAX_PAIR_TOKENS
from otherwords.errors import InputError
from otherwords.formats.lines import is_text
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.model import LazyModel
from otherwords.pipeline.options import MAX_TEXT_CHARACTERS


class Judge:
    """Says how likely it is that one text is a usable paraphrase of another.

    `model` is a bundled name, a folder or a hub name. The weights load on first use.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_JUDGE,
        *,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self._hardware = Hardware(device, threads)
        self._model = LazyModel[Scorer](model, "judge")
        if device == "cuda" and self._model.manifest.base:
            raise InputError("A judge runs on the CPU. Use the device cpu, or auto.")

    @property
    def folder(self) -> Path:
        return self._model.folder

    def score(self, pairs: Iterable[Sequence[str]]) -> list[float]:
        """One probability for each (source, target). A pair with a blank text scores 0."""
        if isinstance(pairs, str) or not isinstance(pairs, Iterable):
            raise InputError("score takes a list of pairs: score([(source, target)]).")
        checked = [self.check(pair, f"Pair {number}") for number, pair in enumerate(pairs, 1)]
        filled = [pair for pair in checked if all(map(str.strip, pair))]
        scores = dict(zip(filled, self.load().score(filled) if filled else (), strict=True))
        return [scores.get(pair, 0.0) for pair in checked]

    def check(self, pair: Sequence[str], where: str) -> tuple[str, str]:
        """The pair, if it can be scored whole. Otherwise an error that starts with `where`."""
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        if not (is_pair and all(isinstance(text, str) for text in pair)):
            raise InputError(f"{where} is not two strings. Write score([(source, target)]).")
        source, target = pair
        if not is_text(source + target):
            raise InputError(f"{where} holds bytes that are not text. Decode them as UTF-8 first.")
        is_huge = max(len(source), len(target)) > MAX_TEXT_CHARACTERS
        if is_huge or not self.load().can_read((source, target)):
            raise InputError(
                f"{where} is too long: the judge reads {MAX_PAIR_TOKENS} tokens, or about 350 "
                "words, in all. Judge it sentence by sentence."
            )
        return source, target

    def load(self) -> Scorer:
        """Load the weights now, downloading and building them if this is their first use."""
        return self._model.engine(self._new_engine)

    def _new_engine(self) -> Scorer:
        if self._model.manifest.base:
            return Int8Evaluator(self.folder, self._model.manifest, self._hardware)
        from otherwords.learn.writing import torch_scorer  # only a whole model needs torch

        return torch_scorer(self.folder, self._hardware)
