"""From the roots of a sentence, or of a pair, to the logits of its classes."""

import torch
from torch import Tensor, nn


class Head(nn.Module):
    def __init__(
        self, width: int, is_pair: bool, hidden: int, classes: int, dropout: float
    ) -> None:
        super().__init__()
        self.is_pair, self.layers = is_pair, nn.Sequential()
        inputs = width * (4 if is_pair else 1)
        for outputs in filter(None, (hidden, classes)):
            linear = nn.Linear(inputs, outputs)
            nn.init.xavier_uniform_(linear.weight)
            nn.init.zeros_(linear.bias)
            self.layers.extend([nn.ReLU()] if self.layers else [])
            self.layers.extend([nn.BatchNorm1d(inputs)] if is_pair else [])
            self.layers.extend([nn.Dropout(dropout), linear])
            inputs = outputs

    def forward(self, roots: Tensor) -> Tensor:
        """A pair's roots are [2 * pairs, width], with all the first texts' in front."""
        if self.is_pair:
            u, v = roots.chunk(2)
            roots = torch.cat([u, v, (u - v).abs(), u * v], 1)
            self.layers.train(self.training and len(roots) > 1)  # one row has no variance
        logits: Tensor = self.layers(roots)
        return logits
