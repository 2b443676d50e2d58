"""Running `augment`'s two halves on a file that came in a request."""

import logging
import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

from otherwords.augment.grower import with_slots
from otherwords.augment.paths import Paths
from otherwords.augment.run import Progress, grown
from otherwords.augment.settings import Settings
from otherwords.errors import InputError
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Dataset, Growth, Reading, Utterance
from otherwords.pipeline.pipeline import Pipeline
from otherwords.server import bodies

_MAX_NAME = 50  # characters; the end, which tells the format, is kept
# Readers advise the command's flags.
_IN_PLACE_OF_FLAGS = {
    "--text-column": "the text column field",
    "--label-column": "the label column field",
    "--encoding": "the encoding field",
    "add --new-only": "run `otherwords augment` with --new-only",
    "with --skip": "with `otherwords augment --skip`",
}
_scratches: WeakSet[tempfile.TemporaryDirectory[str]] = WeakSet()


def discard_uploads() -> None:
    for scratch in list(_scratches):
        scratch.cleanup()


def proposals_for(
    pipeline: Pipeline, body: bodies.ProposeBody, progress: Progress
) -> bodies.Proposals:
    settings = Settings(body.options())
    with (
        _opened(body.file) as (dataset, paths, notes),
        grown(pipeline, dataset, paths, settings, False, progress) as (summary, journal),
    ):
        sources = [
            bodies.Proposal(
                intent=outcome.intent,
                source=_wording(outcome.source),
                additions=[
                    bodies.Addition(example=number, wording=_wording(new)) for new in outcome.added
                ],
            )
            for number, outcome in journal.outcomes()
        ]
    return bodies.Proposals(summary=summary, sources=sources, notes=list(dict.fromkeys(notes)))


def with_additions(body: bodies.WriteBody) -> bytes:
    with _opened(body.file) as (dataset, paths, _):
        dataset.write(paths.output, _growth(dataset, body.additions), new_only=False)
        return paths.output.read_bytes()


def _wording(utterance: Utterance) -> bodies.TextBody:
    spans = [bodies.SpanBody(start=s.start, end=s.end, label=s.entity) for s in utterance.slots]
    return bodies.TextBody(text=utterance.text, spans=spans)


def _growth(dataset: Dataset, additions: list[bodies.Addition]) -> list[Growth]:
    examples = list(dataset.examples())
    added = defaultdict(list)
    for place, addition in enumerate(additions):
        text = addition.wording.checked(f"additions[{place}]")
        source = examples[addition.example] if addition.example < len(examples) else None
        if not (
            source
            and len(text.spans) == len(source.utterance.slots)
            and dataset.can_hold(source, new := with_slots(text, source.utterance))
        ):
            raise InputError(
                f"additions[{place}] does not fit example {addition.example} of this file. "
                "Send the file and the additions as /augment/proposals had them."
            )
        added[addition.example].append(new)
    return [(examples[number], added[number]) for number in sorted(added)]


@contextmanager
def _opened(file: bodies.Upload) -> Iterator[tuple[Dataset, Paths, list[str]]]:
    """Messages name the file as its owner knows it, with no folder of the server's."""
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", file.name)[-1])[-_MAX_NAME:]
    if not name.strip(" ."):
        raise InputError("file.name must be a file's name, such as nlu.yml.")
    folder = tempfile.TemporaryDirectory(prefix="otherwords-", ignore_cleanup_errors=True)
    _scratches.add(folder)
    with folder as scratch:
        path, output = (Path(scratch).resolve() / side / name for side in ("in", "out"))
        for own in (path, output):
            own.parent.mkdir()
        path.write_bytes(file.content)
        notes = _Notes(path)
        logging.getLogger("otherwords").addHandler(notes)
        try:
            reading = Reading(file.text_column, file.label_column, file.encoding, output)
            dataset, paths = open_dataset(path, reading), Paths(path, output, None, False)
            paths.check(dataset, overwrite=False)
            yield dataset, paths, notes.messages
        except InputError as error:
            message = str(error).replace(str(path), name)
            for flag, advice in _IN_PLACE_OF_FLAGS.items():
                message = message.replace(flag, advice)
            raise InputError(message) from None
        finally:
            logging.getLogger("otherwords").removeHandler(notes)


class _Notes(logging.Handler):
    """The warnings that a reader gives in this thread."""

    def __init__(self, path: Path) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._path, self._thread = path, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage().replace(str(self._path), self._path.name))
