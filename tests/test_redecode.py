import math
import random
from unittest.mock import patch

import pytest
import torch

from benchmarks.draft_attention import last_attention
from otherwords import InputError, Paraphraser, RecipeError
from otherwords.engine.generator import Hypothesis
from otherwords.experiments.compare import compare
from otherwords.experiments.evaluate import evaluate
from otherwords.learn.diagnostics import pass_figures, reference_figures
from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.layers.attention import ProjectedAttention
from otherwords.learn.layers.beam import beam_search
from otherwords.learn.layers.latent import Gaussian, likeness
from otherwords.learn.models import build_generator, open_generator
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.objectives.rewordings import Rewordings
from otherwords.learn.objectives.variational import VariationalLikelihood, variational_loss
from otherwords.learn.recipe.file import load_recipe
from otherwords.learn.run import train
from otherwords.learn.writing import best_outputs
from tests import toys

TRAIN, HELD_OUT = toys.sets()
SOURCES = ["open the door today", "fix box"]
PROMPTS = [Prompt(source, "free") for source in SOURCES]
TINY = ["model.embedding=16", "model.hidden=32", "model.latent=4", "model.max_tokens=5"]
TINY += ["model.dropout=0.0", "sampler.batch_size=26", "training.learning_rate=0.02"]
RECIPES = "vae-s vae-ref vae-var iterdec2 itervar iterdec3 vae-svg vae-svg-eq".split()


def close(values):
    return pytest.approx(values, abs=1e-6)


def untrained(name, *settings):
    recipe = load_recipe(name, ["data.train=none", *TINY, *settings])
    torch.manual_seed(0)
    return VariationalLikelihood(build_generator(recipe.model, toys.WORDS), recipe.objective)


def step(objective, targets=("shut the gate", "safe"), epochs=9):
    batch = [Rewordings.of(*pair) for pair in zip(PROMPTS, targets, strict=True)]
    torch.manual_seed(1)
    return next(objective.updates(batch, Progress(epochs, 10)))


def pairs(rows):
    return [{"source": row["source"], "target": row["order"]} for row in rows]


def test_the_divergence_the_sample_and_the_loss_match_the_oracles():
    posterior = Gaussian(torch.tensor([[0.5, -1]]), torch.tensor([[1, 0.25]]).log())
    divergence = posterior.divergence()[0]
    assert divergence.tolist() == close([0.125, 0.818147])
    assert posterior.sample(torch.tensor([[1.0, -2]]))[0].tolist() == close([1.5, -2])
    assert Gaussian(torch.zeros(1), torch.zeros(1)).divergence() == 0
    entropies = -torch.tensor([[0.5, 0.25], [0.8, 0.5]]).log().sum(1)
    assert variational_loss(entropies, divergence, 1, 0).item() == close(2.441013)
    assert variational_loss(entropies, divergence, 1, 0.2).item() == close(2.441013 + 0.075)


def test_attention_over_a_draft_matches_the_oracle():
    attention = ProjectedAttention(3, 3, 1)
    attention.both.data = torch.eye(3).repeat(1, 2)
    draft = torch.tensor([[[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [1, 0, 0]]])
    is_padding, query = torch.tensor([[False, False, True]]), torch.tensor([[[1.0, 0, -1]]])
    for memory in (
        attention.memorize(draft, is_padding),
        attention.memorize_sparse(*draft.topk(3), is_padding),
    ):
        context, weights = attention(query, memory)
        assert weights[0, 0].tolist() == close([0.785835, 0.214165, 0])
        assert context[0, 0].tolist() == close([0.571501, 0.178583, 0.249916])


def test_the_diversity_term_matches_the_oracle():
    assert likeness(torch.tensor([[[1.0, 0]], [[1, 1]], [[0, 2]]])).item() == close(1.414214)
    assert likeness(torch.ones(3, 1, 2)).item() == close(3)


def test_the_loss_is_made_of_its_logged_parts():
    objective = untrained("itervar", "objective.free_bits=0.0", "objective.diversity=0.5")
    for epochs, decoders, beta in [(0, 1, 0), (1, 2, 0.5), (5, 2, 1)]:
        loss, figures, *_ = step(objective, epochs=epochs)
        entropies = [value for name, value in figures.items() if name.startswith("loss_of")]
        assert len(entropies) == decoders
        expected = sum(entropies) / decoders + beta * figures["kl"] + 0.5 * figures["likeness"]
        assert loss.item() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "variant",
    [
        *([name] for name in RECIPES),
        ["iterdec2", "model.memory=states", "objective.draft=teacher"],
        ["iterdec2", "model.memory=tokens"],
        ["iterdec2", "model.memory=tokens", "model.tied_draft=false"],
        ["iterdec2", "model.draft_words=0", "model.tied_draft=false", "objective.draft=teacher"],
        ["itervar", "model.tied_draft=false", "objective.scores_every_draw=false"],
        ["iterdec3", "model.draft_words=0", "model.attends_to_source=true"],
        ["vae-svg", "model.encoder_layers=2", "model.decoder_layers=3"],
    ],
    ids=" ".join,
)
def test_every_weight_learns_and_search_agrees_with_scoring(variant):
    objective = untrained(*variant)
    step(objective).loss.backward()
    assert [name for name, p in objective.named_parameters() if p.grad is None] == []
    model = objective.generator.eval()
    with torch.no_grad():
        found = beam_search(model.begin(PROMPTS), 2)
        outputs = [[Tokens("free", beam.tokens) for beam in own] for own in found]
        log_p = model.token_log_probabilities(SOURCES, outputs).sum(1).tolist()
    assert log_p == pytest.approx([b.log_probability for own in found for b in own], abs=1e-3)
    together = [[h.text for h in own] for own in model.alternatives(PROMPTS, 3)]
    assert together[1:] == [[h.text for h in model.alternatives(PROMPTS[1:], 3)[0]]]


def test_scoring_one_draw_leaves_the_diversity_term_as_it_is():
    every, one = (
        step(untrained("itervar", f"objective.scores_every_draw={flag}")).figures
        for flag in ("true", "false")
    )
    assert one["likeness"] == pytest.approx(every["likeness"], abs=1e-5)
    assert one["loss_of_decoder_1"] != every["loss_of_decoder_1"]


@pytest.mark.parametrize(
    ("setting", "epochs", "is_copied"),
    [("true", 0, False), ("true", 1, True), ("true", 2, False), ("false", 1, False)],
)
def test_later_decoders_start_from_the_first_as_they_join_it(setting, epochs, is_copied):
    objective = untrained("iterdec3", f"objective.warm_start={setting}")
    step(objective, epochs=epochs)
    first, _, last = objective.generator.decoders
    assert torch.equal(first.word_vectors, last.word_vectors) == is_copied
    assert first.word_vectors.data_ptr() != last.word_vectors.data_ptr()


def test_a_short_run_still_trains_its_last_decoder():
    objective = untrained("iterdec2", "objective.first_decoder_epochs=99")
    assert ["loss_of_decoder_2" in step(objective, epochs=n).figures for n in (4, 5)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("iterdec2", "model.reads_reference=true", "would leak it"),
        ("vae-s", "model.memory=states", "`memory` does nothing with one decoder"),
    ],
)
def test_keys_that_do_not_fit_the_chain_are_refused(name, setting, message):
    with pytest.raises(RecipeError, match=message):
        untrained(name, setting)


def test_the_papers_size_can_be_built():
    sizes = ["model.embedding=300", "model.hidden=600", "model.latent=1100"]
    model = untrained("vae-s", *sizes, "model.decoder_layers=2").generator
    assert round(sum(map(torch.numel, model.decoders[0].reader.parameters())) / 1e5) == 77


@pytest.mark.parametrize("draft", ["free", "teacher"])
def test_only_a_taught_draft_depends_on_the_reference(draft):
    objective, seen = untrained("iterdec2", f"objective.draft={draft}"), []
    attention = objective.generator.decoders[1].attentions[0]
    attention.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[1]))
    step(objective, ("shut the gate", "safe"))
    step(objective, ("never", "find the window tonight"))
    assert all(map(torch.equal, *seen)) == (draft == "free")


@pytest.fixture(scope="module")
def lottery(tmp_path_factory):
    """Each target repeats a random word, of which its source says nothing."""
    folder, chance, words = tmp_path_factory.mktemp("lottery"), random.Random(0), list("abcd")
    for name, count in [("train", 3000), ("dev", 200)]:
        rows = [
            {"source": "go", "target": " ".join([chance.choice(words)] * 3)} for _ in range(count)
        ]
        toys.write_jsonl(folder / f"{name}.jsonl", rows)
    (folder / "study.toml").write_text(
        """metrics = ["ter"]
        beams = 1
        [data.lottery]
        folder = "."
        dev = "{folder}/dev.jsonl"
        set = { "data.train" = "{folder}/train.jsonl" }
        [variants]
        free = { recipe = "iterdec2", set = { "objective.first_decoder_epochs" = 0 } }
        teacher = { recipe = "iterdec2", set = { "objective.draft" = "teacher" } }
        leak = { leak = "teacher" }"""
    )
    settings = [*TINY, "training.steps=80"]
    with patch("otherwords.experiments.report.write_plots"):
        study = compare(folder / "study.toml", data=folder, output=folder / "out", set=settings)
    return folder, {row["variant"]: row["metrics"] for row in study.rows}


def test_random_targets_stay_at_chance_unless_the_reference_leaks(lottery):
    folder, metrics = lottery
    losses = {
        mode: toys.logged(folder / f"out/lottery/{mode}/seed-0")[-1]["loss_of_decoder_2"]
        for mode in ("free", "teacher")
    }
    assert losses["free"] == pytest.approx(math.log(4), abs=0.1)
    assert losses["teacher"] < 0.3
    assert min(metrics["free"]["ter"], metrics["teacher"]["ter"]) > 55
    assert metrics["leak"]["ter"] < 5
    assert "| leak (LEAKED) |" in (folder / "out/results.md").read_text("utf-8")


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redecode")
    settings = [f"data.train={toys.write_jsonl(folder / 'a.jsonl', pairs(TRAIN))}", *TINY]
    settings += [
        "training.steps=200",
        "objective.first_decoder_epochs=25",
        "objective.annealing_epochs=5",
    ]
    return {
        name: train(name, folder / name, set=settings).folder for name in ("iterdec2", "vae-svg-eq")
    }


def test_further_training_keeps_the_later_decoders(learned, tmp_path):
    before = learned["iterdec2"]
    settings = [f"data.train={before.parent / 'a.jsonl'}", f"model.start_from={before}"]
    settings += ["objective.kind=variational", "training.steps=2", "training.learning_rate=1e-6"]
    after = train("further", tmp_path / "more", set=settings).folder
    vectors = [open_generator(own).decoders[1].word_vectors for own in (before, after)]
    torch.testing.assert_close(*vectors, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["iterdec2", "vae-svg-eq"])
def test_it_learns_and_its_outputs_do_not_depend_on_the_references(learned, tmp_path, name):
    right = toys.write_jsonl(tmp_path / "right.jsonl", pairs(TRAIN[:10]))
    wrong = toys.write_jsonl(
        tmp_path / "wrong.jsonl", [p | {"target": "box"} for p in pairs(TRAIN[:10])]
    )
    scored = evaluate(right, model=learned[name], beams=2, save_outputs=tmp_path / "out.jsonl")
    assert scored.metrics["rouge2"] > scored.baseline["rouge2"] + 10
    assert {"kl", "active_dimensions", "distinct_in_10"} <= scored.diagnostics.keys()
    evaluate(wrong, model=learned[name], beams=2, save_outputs=tmp_path / "again.jsonl")
    first, second = (
        [line.partition('"references"')[0] for line in (tmp_path / file).read_text().splitlines()]
        for file in ("out.jsonl", "again.jsonl")
    )
    assert first == second


def test_unknown_words_are_counted_and_a_draw_of_z_is_scored(learned):
    model, sources = open_generator(learned["iterdec2"]).eval(), [r["source"] for r in TRAIN[:4]]
    right = reference_figures(model, sources, [[row["order"]] for row in TRAIN[:4]])
    wrong = reference_figures(model, sources, [["box zebra"]] * 4)
    assert (right["unknown_words"], wrong["unknown_words"]) == (0, 50)
    assert right["drawn_bleu4"] > 50 > wrong["drawn_bleu4"]


def test_the_attention_picture_has_a_row_a_word_and_a_column_a_draft_word(learned):
    row = TRAIN[0]
    written, draft, weights = last_attention(open_generator(learned["iterdec2"]), row["source"])
    assert written[:-1] == draft[:-1] == row["order"].split()
    assert weights.sum(1).tolist() == pytest.approx([1] * len(written), abs=1e-5)
    assert weights.shape[1] == len(draft)


def test_explain_shows_each_decoders_sentence(learned, toy_judge):
    paraphraser, row = Paraphraser(learned["iterdec2"], judge=toy_judge), TRAIN[0]
    draft = paraphraser.paraphrase(row["source"], 1, explain=True).to_dict()["drafts"][0]
    assert (draft["text"], draft["earlier"]) == (row["order"], [row["order"]])


def test_draws_of_z_give_several_outputs():
    model = untrained("vae-s", "model.draws_from_prior=true").generator.eval()
    model.decoders[0].reader.lstm.weight_ih_l0.data[:, -4:] *= 30
    (drawn,) = model.alternatives(PROMPTS[:1], 8)
    assert len({hypothesis.text for hypothesis in drawn}) > 3
    assert drawn[0].text == best_outputs(model, SOURCES[:1], 1)[0].text


def test_reinforcement_takes_it_like_any_generator(learned, tmp_path):
    rows = [{"source": row["source"], "target": row["order"]} for row in TRAIN]
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'a.jsonl', rows)}", "training.steps=2"]
    settings += [f"model.start_from={learned['iterdec2']}", "sampler.batch_size=8"]
    folder = train("rl-rouge", tmp_path / "run", set=settings).folder
    assert toys.logged(folder)[-1]["reward"] > 0.8
    before, after = (
        open_generator(f).decoders[1].own.weight for f in (learned["iterdec2"], folder)
    )
    assert not torch.equal(before, after)


def test_each_pass_is_held_against_the_one_before():
    drafts = [
        ("a b c x", "a b c d"),
        ("a b c d", "a b x x"),
        ("a b", "a b"),
        ("a b c x", "a b c y"),
    ]
    outputs = [Hypothesis(last, 0, earlier=(first,)) for first, last in drafts]
    figures = pass_figures(outputs, [["a b c d"]] * 4)
    assert [figures[f"pass2_{name}"] for name in ("changed", "improved", "worsened")] == [
        75,
        25,
        25,
    ]


def test_frozen_vectors_stay_and_must_fit(tmp_path):
    (tmp_path / "glove.txt").write_text("door 3 4\n")
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'a.jsonl', pairs(TRAIN))}", *TINY]
    settings += [f"model.vectors={tmp_path / 'glove.txt'}", "training.steps=2"]
    with pytest.raises(RecipeError, match="has 2 dimensions"):
        train("vae-s", tmp_path / "run", set=settings)
    model = open_generator(
        train("vae-s", tmp_path / "run", set=[*settings, "model.embedding=2"]).folder
    )
    assert model.embedding.weight[model.vocabulary.ids["door"]].tolist() == [3, 4]


def test_what_cannot_work_is_refused(learned, tmp_path):
    data = toys.write_jsonl(tmp_path / "a.jsonl", pairs(HELD_OUT))
    with pytest.raises(InputError, match="has one decoder"):
        evaluate(data, model=learned["vae-svg-eq"], leak=True)
    with pytest.raises(InputError, match="--leak is for"):
        evaluate(data, copy=True, leak=True)
    with pytest.raises(RecipeError, match=r"needs objective\.kind = 'variational'"):
        load_recipe("vae-s", [f"data.train={data}", "objective={kind='likelihood'}"])
    with pytest.raises(RecipeError, match="Only a redecode or a vae-svg"):
        train("vae-s", tmp_path / "run", set=[f"data.train={data}", "model={kind='pointer'}"])
