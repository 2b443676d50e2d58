"""Write down what the shipped pipeline accepts, for a smaller generator to learn from."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.samples import save_records, written_sentences
from otherwords import Paraphraser
from otherwords.pipeline.results import NOT_AT_FAULT


def accepted(paraphraser: Paraphraser, texts: Sequence[str]) -> Iterator[dict[str, str]]:
    """Every draft that passed, chosen or not. A splice counts under the move of its shape."""
    for result in paraphraser.paraphrase_many(texts, explain=True):
        for draft in result.drafts or ():
            if draft.meaning is not None and draft.reason in NOT_AT_FAULT:
                move = draft.move.partition("+")[0]
                yield {"source": draft.sentence, "target": draft.text, "move": move}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=int, required=True, help="first row of the sentences")
    parser.add_argument("--stop", type=int, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .jsonl.gz file")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    texts = written_sentences(arguments.start, arguments.stop)
    paraphraser = Paraphraser(threads=arguments.threads)
    save_records(accepted(paraphraser, texts), arguments.output)


if __name__ == "__main__":
    main()
