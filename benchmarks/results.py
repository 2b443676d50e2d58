"""Rows of results, printed as they are measured."""

import json

from otherwords.experiments.results import Row, row


def printed_row(data: str, variant: str, seed: int, metrics: dict[str, float]) -> Row:
    made = row(data, variant, seed, metrics)
    print(f"{data:14} {variant:13} {json.dumps(made['metrics'])}", flush=True)
    return made
