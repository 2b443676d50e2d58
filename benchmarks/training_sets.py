"""One draw of examples, and the training sets that are grown from it, each made once."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.cache import digest, remembered
from benchmarks.few_shot import Labelled, read_examples, repeated, write_examples
from benchmarks.slot_edits import edited_outside_slots
from otherwords import Paraphraser
from otherwords.engine.manifest import ADAPTER_FILE, MANIFEST_FILE

N = 3

# From an augmenter's name, texts, a count and a seed, to that many edits of each text.
Nlpaug = Callable[[str, Sequence[str], int, int], list[list[str]]]


@dataclass(frozen=True)
class Augmenters:
    paraphraser: Paraphraser
    models: str  # differs whenever the paraphraser's weights or thresholds do
    nlpaug: Nlpaug


def digest_of_models(*folders: Path) -> str:
    files = [folder / name for folder in folders for name in (MANIFEST_FILE, ADAPTER_FILE)]
    return digest(*(hashlib.sha256(file.read_bytes()).digest() for file in files))


class TrainingSets:
    """Every set starts with the originals."""

    def __init__(
        self, originals: list[Labelled], seed: int, folder: Path, augmenters: Augmenters
    ) -> None:
        self.originals, self._seed, self._augmenters = originals, seed, augmenters
        self._folder = folder / f"seed-{seed}-{digest(originals)}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def repeated(self) -> list[Labelled]:
        return repeated(self.originals, len(self.otherwords(swap_slots=False)[0]))

    def nlpaug(self, augmenter: str) -> list[Labelled]:
        path = self._folder / f"nlpaug-{augmenter}.jsonl"
        if not path.exists():
            print(f"Making {path}", file=sys.stderr, flush=True)
            texts = [example.text for example in self.originals]
            edits = self._augmenters.nlpaug(augmenter, texts, N, self._seed)
            added = [
                edited_outside_slots(source, edit)
                for source, own in zip(self.originals, edits, strict=True)
                for edit in own
            ]
            write_examples(path, self.originals + added)
        return read_examples(path)

    def otherwords(self, swap_slots: bool) -> tuple[list[Labelled], dict[str, Any]]:
        """The examples, and the summary of the run that made them."""
        name = f"otherwords{'-swap-slots' * swap_slots}-{self._augmenters.models}"
        source, output = self._folder / "originals.jsonl", self._folder / f"{name}.jsonl"

        def progress(done: int, total: int) -> None:
            print(f"Making {output}: {done} of {total}", file=sys.stderr, flush=True)

        def grow() -> dict[str, Any]:
            write_examples(source, self.originals)
            return self._augmenters.paraphraser.augment(
                source, output, n=N, swap_slots=swap_slots, resume=True, progress=progress
            ).to_dict()

        summary_file = output.with_suffix(".summary.json")
        if not output.exists():
            summary_file.unlink(missing_ok=True)
        summary = remembered(summary_file, grow)
        return read_examples(output), summary
