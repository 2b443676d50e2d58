"""Draw how a ReDecode model's last decoder attends to the draft before it."""

import argparse
from pathlib import Path

import torch
from matplotlib.figure import Figure

from otherwords.learn.generators.redecode import Redecode
from otherwords.learn.models import open_generator


@torch.no_grad()
def last_attention(model: Redecode, source: str) -> tuple[list[str], list[str], torch.Tensor]:
    """The last decoder's tokens, the draft's, and the weights [written, draft]."""
    source_ids = model.eval().source_ids([source])
    last = model.chain(source_ids, model.at_test(source_ids).mean)[-1]
    written, draft = model.written(last, source_ids, 1)[0][0].tokens, last.earlier[-1][0].tokens
    _, taught = model.taught(last, torch.tensor([written]))
    words = model.vocabulary.tokens
    return [words[i] for i in written], [words[i] for i in draft], taught.attention[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("source")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .png or .svg file")
    arguments = parser.parse_args()
    model = open_generator(arguments.model)
    if not (isinstance(model, Redecode) and model.decoder_count > 1):
        parser.error(f"{arguments.model} has no draft. Give a model with several decoders.")

    written, draft, weights = last_attention(model, arguments.source)
    figure = Figure(figsize=(5.5, 4.8), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(weights.numpy(), cmap="Blues", vmin=0, vmax=1), shrink=0.8)
    axes.set_xticks(range(len(draft)), draft, rotation=60, ha="right", parse_math=False)
    axes.set_yticks(range(len(written)), written, parse_math=False)
    axes.set_xlabel(f"decoder {model.decoder_count - 1}'s draft")
    axes.set_ylabel(f"decoder {model.decoder_count} writes")
    axes.set_title(arguments.source, fontsize="medium", parse_math=False)
    figure.savefig(arguments.output, dpi=110)


if __name__ == "__main__":
    main()
