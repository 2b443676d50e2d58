import json
import math
import random
import shutil
from collections import Counter
from itertools import product

import pytest
import torch

from otherwords import ModelError, Paraphraser
from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.generators.pointer import mixture
from otherwords.learn.generators.seq2seq import Step
from otherwords.learn.layers.beam import beam_search
from otherwords.learn.layers.decoding import drawn, sample
from otherwords.learn.models import build_generator, open_generator
from otherwords.learn.recipe.models import RecurrentModel
from otherwords.learn.run import train
from otherwords.learn.vocabulary import END, UNK
from otherwords.learn.writing import best_outputs
from tests import toys

KINDS = ["seq2seq", "residual-lstm", "pointer"]
SOURCES = ["learn zig learn", "how", "study how to zag and zig"]


def untrained(kind, **more):
    torch.manual_seed(0)
    sizes = {"embedding": 6, "hidden": 8, "encoder_hidden": 5, "layers": 2, "max_tokens": 5}
    settings = RecurrentModel(kind=kind, **sizes | more)
    return build_generator(settings, ["how how how learn learn study"]).eval()


@pytest.fixture(params=[*KINDS, "pretrained"])
def prompted(request):
    if request.param in KINDS:
        return untrained(request.param), [Prompt(source, "free") for source in SOURCES]
    prompts = [Prompt("open the door today", "words"), Prompt("never fix the", "order")]
    return open_generator(request.getfixturevalue("toy_generator")).eval(), prompts


def test_the_mixture_adds_up_repeated_and_unknown_source_words():
    words, attention = torch.tensor([[0.1, 0.2, 0.3, 0.4]]), torch.tensor([[0.2, 0.5, 0.3]])
    mixed = mixture(words, torch.tensor([0.6]), attention, torch.tensor([[2, 4, 2]]))
    assert mixed[0].tolist() == pytest.approx([0.06, 0.12, 0.38, 0.24, 0.2, 0, 0], abs=1e-6)


def test_the_loss_for_a_copied_word_is_the_mixtures(monkeypatch):
    pointer = untrained("pointer")
    words = torch.tensor([[0, 0.1, 0, 0, 0.2, 0.3, 0.4]])
    monkeypatch.setattr(pointer, "word_logits", lambda step: words.log().clamp(min=-1e9))
    monkeypatch.setattr(pointer, "_gate", lambda step: torch.tensor([0.6]))
    step = Step(None, None, None, torch.tensor([[0.2, 0.5, 0.3]]))
    source_ids = torch.tensor([pointer.encode(SOURCES[0], SOURCES[0])[:-1]])
    for word, loss in [("zig", 1.609438), ("learn", -math.log(0.38)), ("zag", -math.log(0.06))]:
        target = torch.tensor(pointer.encode(SOURCES[0], word)[:1])
        log_p = pointer.target_log_probabilities(step, source_ids, target)
        assert -log_p.item() == pytest.approx(loss, abs=1e-6)


@torch.no_grad()
def test_a_search_scores_its_outputs_as_training_does(prompted):
    generator, prompts = prompted
    found = beam_search(generator.begin(prompts), 3)
    outputs = [
        [Tokens(p.move, b.tokens) for b in own] for p, own in zip(prompts, found, strict=True)
    ]
    log_p = generator.token_log_probabilities([prompt.source for prompt in prompts], outputs)
    searched = [beam.log_probability for own in found for beam in own]
    assert len(searched) == 3 * len(prompts)
    assert log_p.sum(1).tolist() == pytest.approx(searched, abs=1e-3)


def test_a_result_does_not_depend_on_its_neighbours(prompted):
    generator, prompts = prompted
    together = [[h.text for h in own] for own in generator.search(prompts, 2)]
    assert together == [[h.text for h in generator.search([p], 2)[0]] for p in prompts]


def test_each_prefix_has_its_rollouts_and_each_stops(prompted):
    generator, prompts = prompted
    torch.manual_seed(1)
    with torch.no_grad():
        decoding = generator.begin(prompts * 4)
    for drawing, limit in zip(sample(decoding, rollouts=2), decoding.limits, strict=True):
        assert [len(forks) for forks in drawing.rollouts] == [2] * (len(drawing.tokens) - 1)
        for length, forks in enumerate([*drawing.rollouts, [drawing.tokens]], 1):
            for tokens in forks:
                assert tokens[:length] == drawing.tokens[:length]
                assert decoding.end not in tokens[:-1]
                assert tokens[-1] == decoding.end or len(tokens) == limit


@torch.no_grad()
def test_rollouts_and_gated_draws_follow_the_models_distribution():
    pointer, source = untrained("pointer", max_tokens=2), "zig how"
    samples = sample(pointer.begin([Prompt(source, "free")] * 6000), rollouts=1)
    second_words = Counter(tuple(s.rollouts[0][0][:2]) for s in samples if s.rollouts)
    pairs = [pair for pair in product(range(8), repeat=2) if pair[0] != END]
    log_p = pointer.token_log_probabilities([source], [[Tokens("free", pair) for pair in pairs]])
    shares = [second_words[pair] / len(samples) for pair in pairs]
    assert shares == pytest.approx(log_p.sum(1).exp().tolist(), abs=0.012)
    assert max(shares) > 0.05


def test_what_has_no_weight_is_never_drawn():
    counts = Counter(drawn(torch.tensor([[0, 1.0, 0, 3.0, 0]]).expand(4000, -1)).tolist())
    assert counts.keys() == {1, 3}
    assert counts[3] / 4000 == pytest.approx(0.75, abs=0.03)


@torch.no_grad()
def test_a_wide_beam_finds_the_best_of_all_outputs():
    model, source = untrained("seq2seq", max_tokens=2), "how"
    words = [token for token in range(7) if token not in (UNK, END)]
    every = [(*begun, END) for size in range(3) for begun in product(words, repeat=size)]
    log_p = model.token_log_probabilities([source], [[Tokens("free", ids) for ids in every]])
    best = max(zip(every, log_p.sum(1), strict=True), key=lambda both: both[1] / len(both[0]))[0]
    assert beam_search(model.begin([Prompt(source, "free")]), 200)[0][0].tokens == best


def test_only_the_residual_lstm_passes_a_layer_by():
    states = {}
    for kind in ("seq2seq", "residual-lstm"):
        model = untrained(kind)
        for parameter in model.encoder.layers[1].parameters():
            parameter.data.zero_()
        states[kind] = model.read(["how"])[1].states.abs().sum().item()
    assert states["seq2seq"] == 0 < states["residual-lstm"]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """Each model, on sentences in which the thing is a word that is seen only once."""
    folder, chance = tmp_path_factory.mktemp("recurrent"), random.Random(0)
    rows = []
    for number in range(400):
        verb, time = chance.choice(list(toys.VERBS)), chance.choice(toys.TIMES)
        thing = f"x{number}" if number % 2 else chance.choice(toys.THINGS[:2])
        source, target = f"{verb} the {thing} {time}", f"{time} {toys.VERBS[verb]} the {thing}"
        rows.append({"source": source, "target": target})
    settings = [f"data.train={toys.write_jsonl(folder / 'pairs.jsonl', rows)}", "training.epochs=9"]
    settings += ["sampler.batch_size=25", "training.learning_rate=0.02", "model.vocabulary=14"]
    return {
        kind: train(kind, folder / kind, set=settings + toys.tiny(kind), device="cpu").folder
        for kind in KINDS
    }


@pytest.mark.parametrize("kind", KINDS)
def test_each_model_learns_and_only_the_pointer_copies_a_new_word(learned, kind):
    sources = ["Fix the gate today", "open the Zamboni tonight"]
    known, new = (found.text for found in best_outputs(open_generator(learned[kind]), sources, 4))
    assert known == "Today repair the gate"
    assert (new == "tonight unlock the Zamboni") == (kind == "pointer")


def test_the_paraphraser_runs_a_whole_model(learned, toy_judge):
    paraphraser = Paraphraser(learned["pointer"], judge=toy_judge)
    result = paraphraser.paraphrase("close the door today", n=1, min_meaning=0)
    assert [paraphrase.text for paraphrase in result.paraphrases] == ["today shut the door"]
    assert paraphraser.paraphrase("close the door " * 4).shortfall == "too_long"
    with pytest.raises(ModelError, match="not trained to change words"):
        paraphraser.paraphrase("close the door", change="words")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("weights.safetensors", b"cut", "weights.safetensors is missing or damaged"),
        ("vocabulary.json", b'["one"]', "does not fit"),
        ("vocabulary.json", b"{}", "not a list of words"),
        ("otherwords.json", {"kind": "oracle"}, "Upgrade otherwords"),
        ("otherwords.json", {"architecture": {"hidden": 0}}, "otherwords.json is missing or dam"),
    ],
)
def test_a_damaged_folder_is_named(learned, tmp_path, file, content, message):
    folder = shutil.copytree(learned["seq2seq"], tmp_path / "model")
    if isinstance(content, dict):
        content = json.dumps(json.loads((folder / file).read_bytes()) | content).encode()
    (folder / file).write_bytes(content)
    with pytest.raises(ModelError, match=message):
        open_generator(folder)


def test_cut_pairs_are_counted(tmp_path):
    rows = [{"source": "a b c d", "target": "a b"}, {"source": "a b", "target": "b a"}]
    settings, notes = [f"data.train={toys.write_jsonl(tmp_path / 'a.jsonl', rows)}"], []
    settings += [*toys.tiny("pointer", max_tokens=3), "training.steps=1"]
    train("pointer", tmp_path / "run", set=settings, on_note=notes.append)
    assert notes[1:] == ["  pairs cut: 1 (over model.max_tokens)"]
