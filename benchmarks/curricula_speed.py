"""What curricula cost: the attribute pass, and the scheduler's share of a training step.

python -m benchmarks.curricula_speed DIALOGUES [--recipe dialogue-seq2seq] [--steps 240]
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from otherwords.formats.dialogues import read_examples
from otherwords.learn.checkpoint import read_state
from otherwords.learn.curricula.attributes import easiest_first, score_pairs
from otherwords.learn.curricula.guided import GuidedSampler
from otherwords.learn.data import pairs_in
from otherwords.learn.generators.interface import Generator
from otherwords.learn.run import train

SCHEDULING = [
    (GuidedSampler, "next_batch"),
    (GuidedSampler, "after_step"),
    (Generator, "tell_watcher"),
]


def attribute_seconds(data: Path) -> tuple[int, float]:
    """From the file to the orderings, fitting the word vectors included."""
    started = time.monotonic()
    pairs = pairs_in(read_examples(data))
    easiest_first(score_pairs(pairs))
    return len(pairs), time.monotonic() - started


def scheduler_share(data: Path, recipe: str, steps: int) -> float:
    """Choosing, watching and validating, over the rest of the steps' time."""
    spent: list[float] = []

    def timed(method):
        def call(*arguments):
            started = time.monotonic()
            result = method(*arguments)
            spent.append(time.monotonic() - started)
            return result

        return call

    settings = [f"data.train={data}", f"training.steps={steps}", "sampler.kind=curricula"]
    # One validation, and no pilot run. All is open, so batches are as long as a plain run's.
    settings += [f"sampler.validate_every={steps}", "sampler.order=random"]
    settings += ["sampler.competence_steps=1"]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for owner, name in SCHEDULING:
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        train(recipe, folder, set=settings, device="cpu", threads=1)
        return sum(spent) / (read_state(folder).seconds - sum(spent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recipe", default="dialogue-seq2seq")
    parser.add_argument("--steps", type=int, default=240, help="between two validations")
    arguments = parser.parse_args()
    pairs, seconds = attribute_seconds(arguments.data)
    print(f"attributes: {pairs:,} pairs, at {1e5 * seconds / pairs:.1f} s for 100,000")
    share = scheduler_share(arguments.data, arguments.recipe, arguments.steps)
    print(f"scheduler: adds {share:.1%} to a step of {arguments.recipe}")


if __name__ == "__main__":
    main()
