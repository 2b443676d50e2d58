"""Beam search."""

import math
from collections import defaultdict
from typing import NamedTuple

import torch

from otherwords.learn.layers.decoding import Decoding


class Beam(NamedTuple):
    tokens: tuple[int, ...]
    log_probability: float

    @property
    def confidence(self) -> float:
        return self.log_probability / len(self.tokens)


@torch.no_grad()
def beam_search(decoding: Decoding, width: int) -> list[list[Beam]]:
    """Up to `width` outputs a prompt, by falling mean log-probability; those that ended first.

    The beam narrows by one for each output that ends. The unknown token is never written.
    """
    done: list[list[Beam]] = [[] for _ in decoding.limits]
    live = [(prompt, Beam((), 0.0)) for prompt in range(len(done))]
    while live:
        log_p = decoding.log_probabilities()
        if decoding.unknown is not None:
            log_p[:, decoding.unknown] = -math.inf
        gains, tokens = log_p.topk(min(width, log_p.shape[1]))
        offers: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for row, (own_gains, own) in enumerate(zip(gains.tolist(), tokens.tolist(), strict=True)):
            prompt, beam = live[row]
            offers[prompt] += [
                (beam.log_probability + gain, row, token)
                for gain, token in zip(own_gains, own, strict=True)
                if gain > -math.inf
            ]
        rows, going_on = [], []
        for prompt, offered in offers.items():
            for total, row, token in sorted(offered, reverse=True)[: width - len(done[prompt])]:
                beam = Beam((*live[row][1].tokens, token), total)
                if token == decoding.end or len(beam.tokens) >= decoding.limits[prompt]:
                    done[prompt].append(beam)
                else:
                    rows.append(row)
                    going_on.append((prompt, beam))
        if live := going_on:
            fed = [beam.tokens[-1] for _, beam in live]
            decoding.advance(tokens.new_tensor(rows), tokens.new_tensor(fed))
    return [
        sorted(beams, key=lambda beam: (beam.tokens[-1] != decoding.end, -beam.confidence))
        for beams in done
    ]
