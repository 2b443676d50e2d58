"""T5 on CTranslate2."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from otherwords.engine.cache import damaged_entry
from otherwords.engine.runtimes import load_ctranslate2
from otherwords.engine.t5.family import SAMPLED_FROM, Ids, Task, Written

_BATCH_ROWS = 256


class CudaT5:
    """It runs on the device `cpu` too, where the tests hold the two engines to each other."""

    def __init__(self, built: Path, tokenizer: Tokenizer, device: str = "cuda") -> None:
        self._tokenizer = tokenizer
        try:
            self._translator = load_ctranslate2().Translator(str(built), device)
        except (RuntimeError, ValueError, MemoryError) as error:
            raise damaged_entry(built, error) from None

    def search(self, tasks: Sequence[Task], width: int) -> list[list[Written]]:
        found = self._translate(tasks, width, beam_size=width)
        return [outputs[: task.outputs] for task, outputs in zip(tasks, found, strict=True)]

    def sample(self, tasks: Sequence[Task], count: int, seed: int) -> list[list[Written]]:
        """The runtime takes only the first seed that it is given."""
        load_ctranslate2().set_random_seed(seed)
        return self._translate(tasks, count, beam_size=1, sampling_topk=SAMPLED_FROM)

    def score(self, tasks: Sequence[Task]) -> list[list[float]]:
        results = self._translator.score_batch(
            [self._tokens(task.source) for task in tasks],
            [self._tokens(task.opening[:-1]) for task in tasks],  # it adds the end token
            max_input_length=0,
        )
        return [result.log_probs for result in results]

    def _translate(self, tasks: Sequence[Task], count: int, **search: int) -> list[list[Written]]:
        results = self._translator.translate_batch(
            [self._tokens(task.source) for task in tasks],
            [self._tokens(task.opening) for task in tasks],
            num_hypotheses=count,
            max_batch_size=max(_BATCH_ROWS // count, 1),
            max_input_length=0,
            max_decoding_length=max((task.limit for task in tasks), default=1),
            return_scores=True,
            return_end_token=True,
            disable_unk=True,
            **search,
        )
        return [
            [
                # Held to its own limit, so that a long neighbour in the batch changes nothing.
                Written(self._ids(tokens[: task.limit]), score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result, task in zip(results, tasks, strict=True)
        ]

    def _tokens(self, ids: Ids) -> list[str | None]:
        return list(map(self._tokenizer.id_to_token, ids))

    def _ids(self, tokens: Sequence[str]) -> Ids:
        """The embeddings are padded past the tokenizer's last token."""
        ids = map(self._tokenizer.token_to_id, tokens)
        return tuple(index for index in ids if index is not None)
