"""Rewording a document sentence by sentence, and leaving all else as it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from otherwords.augment.rewrap import rewrap
from otherwords.errors import InputError
from otherwords.formats import markdown as markdown_prose
from otherwords.formats import plain_prose
from otherwords.formats.prose import Passage, Place, blanked, replaced
from otherwords.pipeline.options import Options, as_text
from otherwords.pipeline.pipeline import Pipeline
from otherwords.text.sentences import find_sentences
from otherwords.text.spans import Text

_MARK = "\ufeff"


@dataclass(frozen=True)
class Rewritten:
    text: str
    sentences: int
    changed: int


@dataclass(frozen=True)
class _Sentence:
    passage: Passage
    place: Place  # in the passage
    source: Text  # with its line ends


@dataclass(frozen=True)
class _Edit:
    passage: Passage
    place: Place
    text: str


def rewrite_document(
    pipeline: Pipeline,
    text: str,
    options: Options,
    markdown: bool,
    progress: Callable[[int, int], None],
    can_encode: Callable[[str], bool] = lambda text: True,
    name: str = "The text",
) -> Rewritten:
    """A paraphrase that fails `can_encode` is not used. Messages call the text `name`."""
    whole = as_text(text, name)
    if whole.spans:
        raise InputError("A document cannot have spans. Give a string, and use keep.")
    mark, text = _MARK * whole.text.startswith(_MARK), whole.text.removeprefix(_MARK)
    find_passages, structure = (
        (markdown_prose.find_passages, markdown_prose.structure)
        if markdown
        else (plain_prose.find_passages, plain_prose.structure)
    )
    try:
        passages = find_passages(text)
    except InputError as error:
        raise InputError(f"{name}, {error}") from None
    sentences = [s for passage in passages for s in _sentences(passage, options.keep)]
    offered = (e for e in _edits(pipeline, sentences, options, progress) if can_encode(e.text))

    # A passage is quick to read back, so few faults are left for the whole document to show.
    edits: list[_Edit] = []
    for passage, own in groupby(offered, lambda edit: edit.passage):
        edits += _harmless(list(own), partial(_edited_passage, passage), structure)
    edits = _harmless(edits, partial(_edited_document, text), structure)
    return Rewritten(mark + _edited_document(text, edits), len(sentences), len(edits))


def _sentences(passage: Passage, keep: Sequence[str]) -> Iterator[_Sentence]:
    unwrapped = blanked(passage.text, passage.asides).replace("\n", " ")
    unwrapped = replaced(unwrapped, ((at, "\n" * (at[1] - at[0])) for at in passage.breaks))
    visible = [span for span in passage.spans if unwrapped[span.start : span.end].strip()]
    for start, end in find_sentences(unwrapped, keep, visible):
        spans = [s.shifted(-start) for s in passage.spans if start <= s.start and s.end <= end]
        yield _Sentence(passage, (start, end), Text(passage.text[start:end], spans))


def _edits(
    pipeline: Pipeline,
    sentences: Sequence[_Sentence],
    options: Options,
    progress: Callable[[int, int], None],
) -> Iterator[_Edit]:
    progress(0, len(sentences))
    results = pipeline.paraphrase_many(
        (Text(s.source.text.replace("\n", " "), s.source.spans) for s in sentences),
        n=1,
        change=options.change,
        keep=options.keep,
        min_meaning=options.min_meaning,
        seed=options.seed,
    )
    for done, (sentence, result) in enumerate(zip(sentences, results, strict=True), start=1):
        if result.paraphrases and (new := rewrap(sentence.source, result.paraphrases[0])):
            yield _Edit(sentence.passage, sentence.place, new)
        progress(done, len(sentences))


def _harmless(
    edits: list[_Edit],
    apply: Callable[[Sequence[_Edit]], str],
    structure: Callable[[str], object],
) -> list[_Edit]:
    """The edits that together leave the structure as it is. The others are found by halving."""
    expected = structure(apply([]))
    accepted: list[_Edit] = []
    waiting = [edits] if edits else []
    while waiting:
        trial = waiting.pop()
        if structure(apply(accepted + trial)) == expected:
            accepted += trial
        elif half := len(trial) // 2:
            waiting += [trial[half:], trial[:half]]
    return accepted


def _edited_passage(passage: Passage, edits: Sequence[_Edit]) -> str:
    return replaced(passage.text, ((edit.place, edit.text) for edit in edits))


def _edited_document(text: str, edits: Sequence[_Edit]) -> str:
    lines: list[tuple[Place, str]] = []
    for passage, own in groupby(edits, lambda edit: edit.passage):
        lines += zip(passage.lines, _edited_passage(passage, list(own)).split("\n"), strict=True)
    return replaced(text, lines)
