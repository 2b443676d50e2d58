"""Batch normalisation that bears a batch of one."""

from torch import Tensor, nn


class BatchNorm(nn.BatchNorm1d):
    """An epoch's last batch may have one row, and so no variance. It uses the running one."""

    def forward(self, input: Tensor) -> Tensor:
        if len(input) > 1:
            return super().forward(input)
        running = self.running_mean, self.running_var
        return nn.functional.batch_norm(input, *running, self.weight, self.bias, eps=self.eps)
