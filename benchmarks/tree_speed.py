"""Training speed of latent trees, compiled and naive: `python -m benchmarks.tree_speed`.

Both take the same whole steps from the same weights, at the paper's size for ListOps, on one
thread. The batches are spread evenly over an epoch's lengths, as long ones dominate the time.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import torch

from benchmarks.results import printed_row
from otherwords.experiments.results import provenance, write_results
from otherwords.learn.expressions import expressions
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.recipe.trees import TreeModel, TreeObjective
from otherwords.learn.tree_parts import build_tree_objective

BATCH_SIZE = 64
RATES = {"model": 1.0, "parser": 0.1}


def examples_a_second(compiled: bool, options: argparse.Namespace) -> float:
    torch.manual_seed(0)
    rows = expressions(100 * BATCH_SIZE, "speed", options.max_tokens)
    sizes = {"embedding": options.hidden, "hidden": options.hidden}
    model = TreeModel(kind="tree-classifier", tokens="listops", compiled=compiled, **sizes)
    settings = TreeObjective(kind="trees", passes=options.passes, entropy_weight=1e-4)
    objective = build_tree_objective(model, settings, rows, BATCH_SIZE, 0)
    optimizers = {
        name: torch.optim.Adadelta(part.module.parameters(), RATES[name], weight_decay=1e-4)
        for name, part in objective.parts().items()
    }
    examples = sorted(objective.examples(rows, Counter()), key=objective.size)

    def seconds_at(share: float, step: int) -> float:
        first, started = int(share * (len(examples) - BATCH_SIZE)), time.process_time()
        for update in objective.updates(examples[first : first + BATCH_SIZE], Progress(step, 0)):
            update.loss.backward()
            optimizers[update.part].step()
            objective.zero_grad()
        return time.process_time() - started

    seconds_at(0, 0)  # compiles
    count = options.batches
    return count * BATCH_SIZE / sum(seconds_at((n + 0.5) / count, n + 1) for n in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("hidden", 128), ("passes", 15), ("max-tokens", 130), ("batches", 8)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--output", type=Path, default=Path("benchmarks/results/tree_speed.json"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    rows = [
        printed_row("listops", name, 0, {"examples_a_second": examples_a_second(flag, options)})
        for name, flag in (("compiled", True), ("naive", False))
    ]
    settings = {name: value for name, value in vars(options).items() if name != "output"}
    origin = provenance("python -m benchmarks.tree_speed")
    write_results(options.output, {**origin, "settings": settings, "rows": rows})


if __name__ == "__main__":
    main()
