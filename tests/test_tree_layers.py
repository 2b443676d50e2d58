"""The compiled tree layers against worked examples and against plain torch."""

import copy
import math
import random

import numpy as np
import pytest
import torch
from torch import nn

from otherwords.learn.layers.trees import choices, kernels
from otherwords.learn.layers.trees.encoder import TreeEncoder
from otherwords.learn.layers.trees.graph import Graph, Rows
from otherwords.learn.layers.trees.leaves import Leaves
from otherwords.learn.layers.trees.levels import Weights, states_of
from otherwords.learn.layers.trees.naive import parent_of
from otherwords.learn.layers.trees.parsers import EasyFirst, Gumbel, ShiftReduce

WIDTH = 11  # no multiple of a vector's lanes
LEAVES = ["affine", "lstm", "bilstm"]


def encoders(kind, squashes=True):
    """A compiled encoder, and its copy in plain torch and double precision."""
    torch.manual_seed(0)
    fast = TreeEncoder(Leaves(kind, nn.Embedding(5, 7), WIDTH), WIDTH, squashes, compiled=True)
    for parameter in fast.parameters():
        if parameter.requires_grad:
            parameter.data += 0.3 * torch.randn_like(parameter)
    return fast, copy.deepcopy(fast).double()


def batch(lengths, seed=0):
    """Few distinct tokens, so that many subtrees are shared."""
    chance = random.Random(seed)
    texts = Rows.of([chance.choices(range(5), k=length) for length in lengths])
    merges = Rows.of(
        [[chance.randrange(n) for n in range(size - 1, 0, -1)] + [0] for size in lengths]
    )
    return texts, merges.items


def assert_alike(fast, plain, leaves):
    """Values, and the gradients of a random mix of them. `leaves` pairs up the parameters."""
    torch.testing.assert_close(fast.double(), plain, atol=2e-4, rtol=1e-3)
    mix = torch.randn_like(fast)
    for values in (fast, plain):
        (values * mix).sum().backward()
    for own, other in leaves:
        ours, theirs = (torch.zeros_like(p) if p.grad is None else p.grad for p in (own, other))
        torch.testing.assert_close(ours.double(), theirs, atol=5e-4, rtol=2e-3)


def test_the_fast_tanh_is_close_bounded_and_keeps_nan():
    points = np.linspace(-12, 12, 2001, dtype=np.float32)
    values = np.array([kernels.tanh(point) for point in points])
    assert np.abs(values - np.tanh(points)).max() < 1e-5
    assert np.abs(values).max() <= 1
    assert math.isnan(kernels.tanh(np.float32("nan")))


@pytest.mark.parametrize(("squashes", "memory"), [(False, 1.050493), (True, 0.781998)])
def test_the_cell_gives_the_worked_example(squashes, memory):
    both = torch.tensor([[2.0, 0], [0, 2], [1, 1], [1, -2], [-1, 0]])  # i, f_l, u, o, f_r
    cell = Weights(both[:, :1], both[:, 1:], torch.tensor([0.0, 1, 0, 0, 1]), squashes)
    h, c = torch.tensor([[0.5], [-0.25]]), torch.tensor([[0.8], [0.6]])
    parent = parent_of(cell, (h[0], c[0]), (h[1], c[1]))
    assert [float(part) for part in parent] == pytest.approx([0.571686, memory], abs=1e-6)
    graph = Graph.of(Rows.of([[0, 1]]), 2, np.zeros((1, 2), np.int64))
    assert float(states_of(graph, cell, (h, c), graph.noted)) == pytest.approx(0.571686, abs=1e-5)


def test_the_policy_gives_the_worked_example():
    scores = torch.tensor([1.0, 0, -1, 0.5, 0])
    found = choices.scored(scores, np.arange(5), np.array([4]), np.array([[1, 0, 0, 0]]))
    expected = [-1.881683, 0.856983, 0.832396 + 0.662847]
    assert [float(value) for value in found] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("lengths", [(9, 1, 2, 3, 14, 9, 5), (1,), (2, 1)])
@pytest.mark.parametrize("squashes", [True, False])
@pytest.mark.parametrize("kind", LEAVES)
def test_composing_by_level_matches_plain_torch(kind, squashes, lengths):
    fast, plain = encoders(kind, squashes)
    (texts, first), (_, second) = batch(lengths), batch(lengths, seed=1)
    merges = np.concatenate([first, second])
    pairs = zip(fast.parameters(), plain.parameters(), strict=True)
    assert_alike(fast.roots(texts, merges), plain.roots(texts, merges), pairs)


@pytest.mark.parametrize("lengths", [(9, 1, 2, 3, 14, 9, 5), (1,), (2, 1)])
@pytest.mark.parametrize("squashes", [True, False])
@pytest.mark.parametrize("kind", LEAVES)
def test_replay_by_level_matches_the_quadratic_parser(kind, squashes, lengths):
    fast, plain = encoders(kind, squashes)
    query = torch.randn(WIDTH)
    queries = query.clone().requires_grad_(), query.double().requires_grad_()
    texts, merges = batch(lengths)
    ours, theirs = (
        torch.stack(encoder.replay(texts, own, merges)())
        for encoder, own in zip((fast, plain), queries, strict=True)
    )
    assert_alike(ours, theirs, [queries, *zip(fast.parameters(), plain.parameters(), strict=True)])


@pytest.mark.parametrize("kind", LEAVES)
def test_the_linear_parser_samples_and_chooses_as_the_quadratic_one(kind):
    fast, plain = encoders(kind)
    texts, _ = batch((12, 1, 2, 3, 20, 7))
    draws = torch.cat([torch.rand(12, 20), -torch.ones(6, 20)]).double()
    query = 3 * torch.randn(WIDTH)
    merges = fast.parse(texts, query, draws)
    assert (merges == plain.parse(texts, query.double(), draws)).all()
    assert (merges[:6] != merges[12:]).any()


@pytest.mark.parametrize("make", [lambda: EasyFirst(WIDTH, None), lambda: ShiftReduce(WIDTH, 5)])
def test_a_parser_draws_each_sequence_as_often_as_its_replay_says(make):
    composer, _ = encoders("lstm")
    parser = make()
    for parameter in parser.parameters():
        parameter.data += torch.randn_like(parameter)
    drawn = parser.sample(Rows.of([[0, 1, 2, 3]] * 3000), composer, with_greedy=False)
    _, firsts, counts = np.unique(drawn.merges, axis=0, return_index=True, return_counts=True)
    chances = drawn.replay(firsts)().log_p.exp().tolist()
    assert len(counts) > 2
    assert counts / 3000 == pytest.approx(chances, abs=0.03)


def test_a_replay_follows_the_weights_and_two_passes_can_be_alive_at_once():
    fast, _ = encoders("lstm")
    query = torch.randn(WIDTH, requires_grad=True)
    texts, merges = batch((6, 8))
    replay = fast.replay(texts, query, merges)
    (alone,) = torch.autograd.grad(replay().log_p.sum(), query)
    first = replay().log_p
    fast.bias.data += 1
    assert not torch.allclose(replay().log_p, first)
    assert torch.equal(torch.autograd.grad(first.sum(), query)[0], alone)


def test_the_graph_is_linear_in_size_and_holds_like_subtrees_once():
    _, merges = batch((40,))
    distinct = Rows.of([range(40)])
    assert len(Graph.of(distinct, 40, merges, with_rivals=True).children) - 40 <= 3 * 40 - 5
    twice = Graph.of(distinct.repeated(2), 40, np.concatenate([merges, merges]))
    assert len(twice.children) - 40 == 39


def test_gumbel_composes_a_real_tree_and_its_query_gets_a_gradient():
    composer, _ = encoders("affine")
    parser, texts = Gumbel(WIDTH), Rows.of([[0, 1, 2], [3]])
    roots = parser.relaxed_roots(texts, composer)
    both = composer.roots(texts, np.array([[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0]]))
    assert any(torch.allclose(roots, own, atol=1e-4) for own in both.chunk(2))
    roots.sum().backward()
    assert parser.query.grad.abs().sum() > 0
    assert parser.log_temperature.grad != 0
