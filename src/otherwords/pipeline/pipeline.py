"""Split, protect, draft, check, judge, select."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from otherwords.batching import in_chunks
from otherwords.engine.cache import built_model
from otherwords.engine.generator import Int8Generator
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import DEFAULT_GENERATOR, DEFAULT_REVISER
from otherwords.engine.runtimes import choose_device
from otherwords.errors import InputError, ModelError
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.interfaces import Drafter, Scorer
from otherwords.pipeline.judge import Judge
from otherwords.pipeline.model import LazyModel
from otherwords.pipeline.options import BATCH_TEXTS, MAX_TEXT_CHARACTERS, Options, as_text
from otherwords.pipeline.protect import check_stand_ins, split_and_protect
from otherwords.pipeline.results import Result
from otherwords.pipeline.reviser import Reviser
from otherwords.pipeline.search import Search
from otherwords.pipeline.second_pass import SecondPass
from otherwords.pipeline.select import select
from otherwords.text.moves import MOVES
from otherwords.text.spans import Text

# With a seed, this many times `n` are sought, so that there is something to choose from.
_SEEDED_SURPLUS = 2


class Pipeline:
    def __init__(
        self,
        model: str | Path = DEFAULT_GENERATOR,
        *,
        judge: str | Path | Judge | None = None,
        second_pass: bool = False,
        reviser: str | Path | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self._hardware = Hardware(device, threads)
        self._model = LazyModel[Drafter](model, "generator")
        manifest = self._model.manifest
        if manifest.is_dialogue:
            raise ModelError(f"{model} writes replies, not paraphrases. Use `otherwords chat`.")
        if manifest.base:
            choose_device(self._hardware)
        assert manifest.drafting, "a generator's manifest is read with its drafting"
        self._drafting = manifest.drafting
        check_stand_ins(model, self._drafting)
        if self._drafting.revises:
            raise ModelError(f"{model} only revises drafts. Give it as --reviser, not as --model.")
        self.reviser = None
        if second_pass or reviser is not None:
            self.reviser = Reviser(DEFAULT_REVISER if reviser is None else reviser, self._hardware)
        if not isinstance(judge, Judge):
            judge = Judge(self._drafting.judge if judge is None else judge, threads=threads)
        self.judge = judge

    @property
    def identity(self) -> str:
        """Differs between pipelines whose models differ."""
        others = [model.folder.resolve() for model in (self.judge, self.reviser) if model]
        return repr((self._model.folder.resolve(), self._model.manifest, *others))

    def paraphrase(
        self,
        text: str | Text,
        n: int = 3,
        *,
        change: str = "any",
        keep: Sequence[str] = (),
        min_meaning: float | None = None,
        seed: int | None = None,
        explain: bool = False,
    ) -> Result:
        """Up to `n` paraphrases of one text. With fewer, `shortfall` says why."""
        options = Options(n, change, keep, min_meaning, seed, explain)
        return self._batch([as_text(text, "The text")], options, self._moves(change))[0]

    def paraphrase_many(
        self,
        texts: Iterable[str | Text],
        n: int = 3,
        *,
        change: str = "any",
        keep: Sequence[str] = (),
        min_meaning: float | None = None,
        seed: int | None = None,
        explain: bool = False,
    ) -> Iterator[Result]:
        """One result for each text: lazy, batched, and in input order."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise InputError("paraphrase_many takes a list of texts. For one, use paraphrase.")
        options, moves = Options(n, change, keep, min_meaning, seed, explain), self._moves(change)
        checked = (as_text(text, f"Text {number}") for number, text in enumerate(texts, 1))
        batches = in_chunks(checked, BATCH_TEXTS)
        return (result for batch in batches for result in self._batch(batch, options, moves))

    def load(self) -> tuple[Drafter, Scorer]:
        """Load the weights now, downloading and building them if this is their first use."""
        return self._model.engine(self._new_drafter), self.judge.load()

    def pass_mark(self, options: Options) -> float:
        return self._drafting.min_meaning if options.min_meaning is None else options.min_meaning

    def _new_drafter(self) -> Drafter:
        folder, manifest = self._model.folder, self._model.manifest
        if not manifest.base:
            from otherwords.learn.writing import TorchDrafter  # only a whole model needs torch

            return TorchDrafter(folder, self._hardware)
        built = built_model(folder, manifest, choose_device(self._hardware))
        with ThreadPoolExecutor(1) as beside:  # loading is most of a short command's time
            generator = beside.submit(Int8Generator, built, self._drafting, self._hardware)
            self.judge.load()
        return generator.result()

    def _moves(self, change: str) -> list[str]:
        moves = [move for move in self._drafting.moves if change in ("any", MOVES.get(move))]
        if not moves:
            raise ModelError(
                f"The model {self._model.folder} was not trained to change {change}. "
                "Use the change any, or train it on such pairs."
            )
        if self.reviser:
            self.reviser.revisions(change)  # refuses now, not halfway through a file
        return moves

    def _batch(self, texts: Sequence[Text], options: Options, moves: list[str]) -> list[Result]:
        fitting = [text for text in texts if len(text.text) <= MAX_TEXT_CHARACTERS]
        pools = [[Pool(s) for s in split_and_protect(text, options.keep)] for text in fitting]
        if open_pools := [pool for own in pools for pool in own if not pool.sentence.obstacle]:
            self._search(open_pools, options, moves)
        results = (select(text, own, options) for text, own in zip(fitting, pools, strict=True))
        return [
            next(results)
            if len(text.text) <= MAX_TEXT_CHARACTERS
            else Result(text.text, [], "too_long", [] if options.explain else None)
            for text in texts
        ]

    def _search(self, pools: Sequence[Pool], options: Options, moves: list[str]) -> None:
        drafter, scorer = self.load()
        for pool in pools:
            if not drafter.can_read(pool.sentence.masked.text):
                pool.sentence = replace(pool.sentence, obstacle="too_long")
        wanted = options.n * (1 if options.seed is None else _SEEDED_SURPLUS)
        search = Search(drafter, scorer, moves, self.pass_mark(options), wanted)
        pools = [pool for pool in pools if not pool.sentence.obstacle]
        search.fill(pools)
        if self.reviser and (short := search.short(pools)):
            revisions = self.reviser.revisions(options.change)
            SecondPass(search, self.reviser.load(), revisions).fill(short)
