"""How far ahead of its best rival a model puts the correct word."""

from torch import Tensor


def margins(logits: Tensor, targets: Tensor, log_p: Tensor | None = None) -> Tensor:
    """[tokens]: P(target) - the highest P of any other word, from `logits` [tokens, words].

    `log_p` holds the targets' log-probabilities, unless the logits are such themselves.
    """
    own, rival = logits.gather(1, targets[:, None]).squeeze(1), logits.amax(1)
    leads = own == rival  # only these rows need a second look
    rival[leads] = logits[leads].scatter_(1, targets[leads, None], -float("inf")).amax(1)
    rival = rival if log_p is None else log_p + rival - own
    return (own if log_p is None else log_p).exp() - rival.exp()
