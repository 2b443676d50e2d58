"""The CPU engine's own decoding, against transformers, CTranslate2 and worked examples."""

import shutil

import numpy as np
import pytest
import torch
from transformers.models.t5.modeling_t5 import T5Attention

from otherwords import ModelError, Paraphraser
from otherwords.engine.cache import built_model
from otherwords.engine.generator import Request
from otherwords.engine.manifest import Manifest
from otherwords.engine.t5.cuda import CudaT5
from otherwords.engine.t5.family import Task, position_buckets
from otherwords.engine.t5.steps import Choices
from otherwords.engine.t5.writers import Detours
from tests.agreement import NoJudge

END = 1
REQUESTS = [
    Request("open the door today", "words"),
    Request("fix the box tonight", "order"),
    Request("shut the gate today", "order", "today"),
]


def engine_of(model):
    return Paraphraser(model, judge=NoJudge(), device="cpu").load()[0]


@pytest.mark.parametrize("both_ways", [True, False])
def test_position_buckets_are_those_of_transformers(both_ways):
    ahead = np.arange(-400, 400 if both_ways else 1)
    expected = T5Attention._relative_position_bucket(torch.from_numpy(ahead), both_ways)
    assert position_buckets({}, ahead, both_ways).tolist() == expected.tolist()


def detoured(follows, count):
    """`follows` gives each token's next ones, best first. Returns the outputs and the rows run."""
    writer, rows = Detours(Task((), (10,), limit=9, outputs=count), END), 0
    for _ in range(2):
        while writer.live:
            rows += len(writer.live)
            options = [follows[own.ids[-1]] if own.ids else {} for own in writer.live]
            writer.advance([Choices(0, list(own), list(own.values()), 0) for own in options])
        if len(writer.ended) == 1:
            writer.branch_off()
    return writer.written, rows


SENTENCE = {10: {11: -0.5}, 11: {12: -0.25}, 12: {13: 0}, 13: {14: 0}, 14: {15: -1}, 15: {END: 0}}


def test_a_detour_takes_the_greedy_ending_once_it_rejoins():
    follows = SENTENCE | {10: {11: -0.5, 20: -1, 30: -3}, 20: {21: -0.5}, 21: {12: -1}}
    (greedy, detour), rows = detoured(follows, count=2)
    assert greedy == ((10, 11, 12, 13, 14, 15, END), -1.75 / 7)
    assert detour == ((10, 20, 21, 12, 13, 14, 15, END), -3.5 / 8)
    assert rows == 7 + 3


def test_a_detour_that_jumps_far_ahead_is_decoded_to_its_end():
    follows = SENTENCE | {10: {11: -0.5, 14: -1}}
    (_, detour), rows = detoured(follows, count=2)
    assert (detour.ids, rows) == ((10, 14, 15, END), 7 + 2)


def test_a_detour_that_never_ends_stops_at_the_limit():
    follows = SENTENCE | {12: {13: 0, 20: -2}, 20: {20: 0}}
    assert detoured(follows, count=3)[0][1].ids == (10, 11, 12, *[20] * 6)


def test_a_detour_does_not_rejoin_an_output_that_never_ended():
    follows = {token: {token + 1: 0} for token in range(10, 30)} | {10: {11: 0, 12: -1}}
    assert detoured(follows, count=2)[0][1].ids == (10, *range(12, 20))
    assert detoured(follows, count=2)[1] == 9 + 7


def test_a_move_that_is_no_token_is_named(toy_generator, tmp_path):
    copy = shutil.copytree(toy_generator, tmp_path / "generator")
    manifest = copy / "otherwords.json"
    manifest.write_text(manifest.read_text().replace("<extra_id_20>", "<absent>"))
    with pytest.raises(ModelError, match="<absent>, which is no token"):
        engine_of(copy)


def test_drafts_are_distinct_and_no_neighbour_moves_them(toy_generator):
    engine = engine_of(toy_generator)
    long = Request("open the box " * 20, "words")
    together = engine.draft([long, *REQUESTS, REQUESTS[0]._replace(most=2)], 4)
    assert together[1:4] == [engine_of(toy_generator).draft([own], 4)[0] for own in REQUESTS]
    assert [len(set(drafts)) for drafts in together[1:]] == [4, 4, 4, 2]
    assert all(draft.text.startswith("today") for draft in together[3])


def test_outputs_that_share_a_cache_score_as_they_do_alone(toy_generator):
    generator = engine_of(toy_generator)
    engine, task = generator._engine, generator._task(Request("the the safe never", "words"))
    [samples] = engine.sample([task], 32, seed=0)
    assert len(set(samples)) > 1
    assert engine.sample([task], 32, seed=0) == [samples] != engine.sample([task], 32, seed=1)
    alone = engine.score([Task(task.source, ids, len(ids)) for ids, _ in samples])
    expected = [sum(log_p[1:]) / len(log_p) for log_p in alone]
    assert [sample.confidence for sample in samples] == pytest.approx(expected, abs=0.03)


def test_a_source_is_encoded_once_for_all_moves_and_rounds(toy_generator, monkeypatch):
    generator, encoded = engine_of(toy_generator), []
    run = generator._engine._encoder.run

    def counted(outputs, inputs):
        encoded.append(len(inputs["words"]))
        return run(outputs, inputs)

    monkeypatch.setattr(generator._engine._encoder, "run", counted)
    for beams in (1, 3):
        generator.draft([Request("fix the box", move) for move in ("words", "order")], beams)
    assert encoded == [1]


def test_the_engine_for_cuda_agrees_with_the_engine_for_a_cpu(toy_generator):
    ours, theirs = engine_of(toy_generator), engine_of(toy_generator)
    built = built_model(toy_generator, Manifest.read(toy_generator), "cuda")
    theirs._engine = CudaT5(built, theirs._tokenizer, device="cpu")
    for [own], [other] in zip(ours.draft(REQUESTS, 1), theirs.draft(REQUESTS, 1), strict=True):
        assert (own.text, own.finished) == (other.text, other.finished)
    scored = [("open the door today", "words", "unlock the door today")]
    [expected] = theirs.log_probabilities(scored)
    assert ours.log_probabilities(scored) == [pytest.approx(expected, rel=0.1, abs=0.1)]
    assert list(map(len, theirs.draft([REQUESTS[0]._replace(most=2), REQUESTS[1]], 3))) == [2, 3]
    assert (theirs.draft([], 1), len(theirs.sample(REQUESTS, 4, seed=0)[0])) == ([], 4)
