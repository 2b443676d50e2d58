"""Drafting with an int8 generator on CTranslate2."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from otherwords.engine.cache import damaged_entry
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import Drafting
from otherwords.engine.runtimes import load_ctranslate2
from otherwords.engine.tokens import MAX_SOURCE_TOKENS, load_tokenizer
from otherwords.errors import InputError

_END = "</s>"
_BATCH_ROWS = 64
_SAMPLED_FROM = 10  # the likeliest tokens


class Request(NamedTuple):
    text: str
    move: str
    opening: str = ""  # words that the draft must begin with


@dataclass(frozen=True)
class Hypothesis:
    text: str
    confidence: float  # the mean log-probability of its tokens
    finished: bool = True
    earlier: tuple[str, ...] = ()  # what the decoders before the last wrote, if there are any


class Int8Generator:
    def __init__(self, built: Path, drafting: Drafting, hardware: Hardware) -> None:
        device = choose_device(hardware)
        self._drafting = drafting
        try:
            self._translator = load_ctranslate2().Translator(
                str(built), device, compute_type="default", intra_threads=hardware.thread_count
            )
        except (RuntimeError, ValueError, MemoryError) as error:
            raise damaged_entry(built, error) from None
        self._tokenizer = load_tokenizer(built)

    def can_read(self, text: str) -> bool:
        return len(self._source(text)) <= MAX_SOURCE_TOKENS

    def draft(self, requests: Sequence[Request], beams: int) -> list[list[Hypothesis]]:
        """For each request, its `beams` best outputs. No sampling."""
        return self._translate(requests, beams, beam_size=beams)

    def sample(self, requests: Sequence[Request], count: int, seed: int) -> list[list[Hypothesis]]:
        """For each request, `count` samples. The runtime takes only the first seed it is given."""
        load_ctranslate2().set_random_seed(seed)
        return self._translate(requests, count, beam_size=1, sampling_topk=_SAMPLED_FROM)

    def _translate(
        self, requests: Sequence[Request], count: int, **search: int
    ) -> list[list[Hypothesis]]:
        if not requests:
            return []
        sources = [self._source(request.text) for request in requests]
        limits = [most_tokens(len(source)) for source in sources]
        results = self._translator.translate_batch(
            sources,
            [self._target(request.move, request.opening) for request in requests],
            num_hypotheses=count,
            max_batch_size=max(_BATCH_ROWS // count, 1),
            max_input_length=0,
            max_decoding_length=max(limits),
            return_scores=True,
            return_end_token=True,
            disable_unk=True,
            **search,
        )
        return [
            [
                # Held to its own limit, so that a long neighbour in the batch changes nothing.
                Hypothesis(self._text(tokens), score, tokens[-1] == _END and len(tokens) < limit)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result, limit in zip(results, limits, strict=True)
        ]

    def log_probabilities(self, requests: Sequence[tuple[str, str, str]]) -> list[list[float]]:
        """For each (text, move, output), the log-probability of each token of the output."""
        results = self._translator.score_batch(
            [self._source(text) for text, _, _ in requests],
            [self._target(move, output) for _, move, output in requests],
            max_input_length=0,
        )
        return [result.log_probs[1:] for result in results]

    def _source(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(self._drafting.prompt.replace("{text}", text)).tokens)

    def _target(self, move: str, text: str) -> list[str]:
        return [self._drafting.moves[move], *self._tokenizer.encode(text).tokens[:-1]]

    def _text(self, tokens: Sequence[str]) -> str:
        ids = [self._tokenizer.token_to_id(token) for token in tokens[1:]]
        return str(self._tokenizer.decode([index for index in ids if index is not None])).strip()


def most_tokens(prompt_tokens: int) -> int:
    """An output that reaches this length is not going to end."""
    return 2 * prompt_tokens + 8


def choose_device(hardware: Hardware) -> str:
    if hardware.device == "cpu":
        return "cpu"
    if load_ctranslate2().get_cuda_device_count():
        return "cuda"
    if hardware.device == "cuda":
        raise InputError("There is no CUDA device here. Use the device cpu, or auto.")
    return "cpu"
