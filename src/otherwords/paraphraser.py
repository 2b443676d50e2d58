"""The public paraphraser: the pipeline, and the jobs that are built on it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from otherwords.augment.summary import Summary
from otherwords.pipeline.options import Options
from otherwords.pipeline.pipeline import Pipeline


class Paraphraser(Pipeline):
    """Says a text in other words, and checks that it still means the same.

    `model` and `judge` are each a bundled name, a folder or a hub name; the judge defaults to
    the one that the model was calibrated with. With `second_pass`, or a `reviser` of your own,
    drafts are revised for a sentence that is short of paraphrases. The weights load on first use.
    """

    def augment(
        self,
        file: str | Path,
        output: str | Path,
        n: int = 3,
        *,
        text_column: str | None = None,
        label_column: str | None = None,
        encoding: str | None = None,
        balance: bool = False,
        only: Sequence[str] = (),
        skip: Sequence[str] = (),
        swap_slots: bool = False,
        new_only: bool = False,
        report: str | Path | None = None,
        resume: bool = False,
        overwrite: bool = False,
        change: str = "any",
        keep: Sequence[str] = (),
        min_meaning: float | None = None,
        seed: int | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> Summary:
        """Write a training set again, with up to `n` new examples for each that it has."""
        # Imported here, so that a single paraphrase does not wait for them.
        from otherwords.augment.paths import Paths
        from otherwords.augment.run import run_augment
        from otherwords.augment.settings import Settings
        from otherwords.formats.datasets.detect import open_dataset
        from otherwords.formats.datasets.interface import Reading

        options = Options(n, change, keep, min_meaning, seed, explain=False)
        settings = Settings(options, balance, only, skip, swap_slots)
        paths = Paths(Path(file), Path(output), Path(report) if report else None, new_only)
        dataset = open_dataset(
            paths.input, Reading(text_column, label_column, encoding, paths.output)
        )
        paths.check(dataset, overwrite)
        return run_augment(self, dataset, paths, settings, resume, progress)

    def rewrite(
        self,
        text: str,
        *,
        markdown: bool = True,
        change: str = "any",
        keep: Sequence[str] = (),
        min_meaning: float | None = None,
        seed: int | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> str:
        """A document with its prose reworded. A sentence with no good paraphrase stays."""
        from otherwords.augment.rewrite import rewrite_document

        options = Options(1, change, keep, min_meaning, seed, explain=False)
        return rewrite_document(self, text, options, markdown, progress).text
