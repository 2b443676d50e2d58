"""The five dialogue models, and the commands that use them."""

import json
import math
from unittest.mock import patch

import pytest
import torch
from typer.testing import CliRunner

from otherwords import InputError, ModelError, Paraphraser, RecipeError
from otherwords.cli.main import app
from otherwords.experiments.compare import compare
from otherwords.experiments.evaluate import evaluate
from otherwords.experiments.plan import Places, Plan
from otherwords.experiments.study import load_study
from otherwords.formats.pairs import Record, Wording
from otherwords.learn.chat import Chat
from otherwords.learn.data import Pair
from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.layers.beam import beam_search
from otherwords.learn.layers.latent import Gaussian
from otherwords.learn.objectives.cvae import kl_weight
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.objectives.wasserstein import gradient_penalty
from otherwords.learn.parts import build_objective
from otherwords.learn.recipe.file import load_recipe
from otherwords.learn.run import train
from otherwords.learn.validation import losses_of
from otherwords.metrics.replying import THIRTEEN
from tests import chats, toys

PAIRS = [Pair("open the door\ntoday?\nyes", "shut the gate"), Pair("fix box", "safe")]


@pytest.fixture(autouse=True, scope="module")
def without_plots():
    with patch("otherwords.learn.run_report.write_run_report"):
        yield


@pytest.fixture(scope="module")
def bot(tmp_path_factory, without_plots):
    folder = tmp_path_factory.mktemp("chats") / "bot"
    return chats.trained("dialogue-seq2seq", folder, "training.steps=150").folder


def untrained(kind, *settings):
    recipe = load_recipe(kind, ["data.train=none", *chats.tiny(kind), *settings])
    torch.manual_seed(0)
    return build_objective(recipe, [Record(p.source, [Wording(p.target)], "") for p in PAIRS])


def right_share(folder):
    contexts = ["\n".join(row["turns"][:2]) for row in chats.HELD_OUT]
    replies = zip(Chat(folder).replies(contexts), chats.HELD_OUT, strict=True)
    return sum(reply == row["turns"][2] for reply, row in replies) / len(contexts)


@pytest.mark.parametrize("kind", chats.KINDS)
def test_each_model_learns_to_answer_from_two_turns(kind, bot, tmp_path):
    is_trained = kind == "dialogue-seq2seq"
    folder = bot if is_trained else chats.trained(kind, tmp_path / "a", "training.steps=80").folder
    assert right_share(folder) > 0.8  # a guess is right one time in nine
    assert {f"dev_{name}" for name in ("perplexity", *THIRTEEN)} <= toys.logged(folder)[-1].keys()


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        *((kind, "model.layers=2") for kind in chats.KINDS[:3]),
        ("hred", "model.dropout=0.5"),
        ("dialogwae", "model.prior_components=3"),
    ],
)
def test_writing_step_by_step_agrees_with_scoring_whole_and_alone(kind, setting):
    model = untrained(kind, setting).generator.eval()
    with torch.no_grad():
        found = beam_search(model.begin([Prompt(pair.source, "free") for pair in PAIRS]), 2)
        for pair, beams in zip(PAIRS, found, strict=True):
            outputs = [[Tokens("free", beam.tokens) for beam in beams]]
            scored = model.token_log_probabilities([pair.source], outputs).sum(1).tolist()
            assert scored == pytest.approx([beam.log_probability for beam in beams], abs=1e-4)
        # Batches are sorted by length; each loss must come back to its own pair.
        alone = [losses_of(model, [pair])[0][0] for pair in PAIRS]
        assert losses_of(model, PAIRS)[0].tolist() == pytest.approx(alone, abs=1e-4)


def test_label_smoothing_is_torchs():
    model = untrained("transformer").generator
    logits, targets = torch.randn(3, 7), torch.tensor([[4, 5], [6, -1]])
    wanted = torch.nn.functional.cross_entropy(logits, targets[targets >= 0], label_smoothing=0.1)
    assert -model.scored(logits, targets, 0.1).sum() / 3 == pytest.approx(float(wanted))


def test_the_cvaes_loss_has_its_three_terms():
    first, second = (Gaussian(torch.randn(2, 3), torch.randn(2, 3)) for _ in range(2))
    normals = (torch.distributions.Normal(mean, (own / 2).exp()) for mean, own in (first, second))
    wanted = torch.distributions.kl_divergence(*normals)
    assert torch.allclose(first.divergence_from(second), wanted, atol=1e-5)
    assert kl_weight(4500, 3500, 1000) == pytest.approx((1 + math.tanh(1)) / 2)
    loss, parts, *_ = next(untrained("cvae").updates(PAIRS, Progress(0, 9)))
    kl_a_token = parts["kl"] * 2 / 6
    assert min(parts.values()) > 0
    assert loss.item() == pytest.approx(
        parts["cross_entropy"] + 0.5 * kl_a_token + 0.1 * parts["bag_loss"]
    )


def test_the_waes_phases_reach_only_what_they_should():
    slope, latents = torch.tensor([3.0, 4.0]), torch.randn(2, 5, 2)
    assert gradient_penalty(lambda z: z @ slope, *latents) == pytest.approx(16)
    objective, reached = untrained("dialogwae", "objective.critic_steps=5"), []
    for batch in (PAIRS, PAIRS[:1]):  # batch normalisation must bear a batch of one
        for loss, _, part, _ in objective.updates(batch, Progress(0, 9)):
            objective.zero_grad()
            loss.backward()
            moved = [n for n, p in objective.generator.named_parameters() if p.grad is not None]
            reached.append((part, {name.partition(".")[0] for name in moved}))
    whole = {"embedding", "turn_encoder", "context_encoder", "context_norm", "decoder", "to_words"}
    whole.add("posterior")
    phases = [("model", whole), ("latent", {"prior", "posterior"}), *[("critic", set())] * 5]
    assert reached == 2 * phases


def test_the_critic_learns_to_put_the_posterior_above_the_prior():
    objective = untrained(
        "dialogwae", "objective.critic_steps=40", "objective.gradient_penalty=0.0"
    )
    objective.generator.posterior.generator[-1].bias.data += 3
    optimizer, losses = torch.optim.Adam(objective.critic.parameters(), 0.02), []
    for loss, _, part, _ in objective.updates(PAIRS, Progress(0, 9)):
        if part == "critic":
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    gap = next(u.loss for u in objective.updates(PAIRS, Progress(0, 9)) if u.part == "latent")
    assert gap > 1 and losses[-1] < -1


def test_embeddings_start_from_a_file_and_go_on_learning(tmp_path):
    (tmp_path / "vectors.txt").write_text("door 1 2\ngate 3 4\n")
    model = untrained(
        "hred", f"model.vectors={tmp_path}/vectors.txt", "model.embedding=2"
    ).generator
    assert model.embedding.weight[model.vocabulary.ids["gate"]].tolist() == [3, 4]
    assert model.embedding.weight.requires_grad


def test_what_training_leaves_out_or_cuts_is_told(tmp_path):
    rows = [{"turns": ["hi", "no " * 9]}] * 2 + chats.HELD_OUT[:1]
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'own.jsonl', rows)}", "training.steps=1"]
    notes = []
    settings.append(f"data.excluded={tmp_path}/dev.jsonl")
    chats.trained("hred", tmp_path / "run", *settings, on_note=notes.append)
    for told in ("2 rows left out (in data.excluded)", "out: 1 (duplicates)", "cut: 1 (a turn"):
        assert told in "\n".join(notes)


def test_chat_keeps_the_context_until_a_blank_line(bot):
    conversation = Chat(bot)
    first = conversation.reply("open the  gate")
    assert conversation.turns == ["open the gate", first]
    conversation.turns = ["open the gate"]
    assert conversation.reply("tonight?") == "yes, gate tonight"
    with pytest.raises(InputError, match="nothing to reply to"):
        conversation.reply(" ")

    lines = ["open the gate", "today?", "", "open the gate", "door " * 9]
    with (
        patch("otherwords.cli.chat.read_lines", return_value=enumerate(lines, 1)),
        patch.object(Chat, "replies", autospec=True, side_effect=Chat.replies) as asked,
    ):
        done = CliRunner().invoke(app, ["chat", str(bot)])
    printed = done.stdout.splitlines()
    assert (len(printed), printed[0], printed[2:4]) == (5, first, ["", first])
    assert asked.call_args_list[1].args[1] == [f"open the gate\n{first}\ntoday?"]
    assert "Line 5 is longer" in done.stderr


def test_evaluate_scores_a_model_and_its_saved_replies_alike(bot, tmp_path):
    data, saved = bot.with_name("dev.jsonl"), tmp_path / "replies.jsonl"
    found = evaluate(data, model=bot, save_outputs=saved)
    assert tuple(found.metrics) == THIRTEEN
    assert found.metrics["avg"] > found.baseline["avg"]
    assert "dist1" not in found.intervals and "avg" in found.intervals
    logged = toys.logged(bot)[-1]["dev_perplexity"]
    assert found.diagnostics["perplexity"] == pytest.approx(logged, rel=1e-4)
    again = evaluate(data, outputs=saved, train=bot.with_name("train.jsonl"))
    assert (again.metrics, again.signatures) == (pytest.approx(found.metrics), found.signatures)

    (tmp_path / "vectors.txt").write_text("door 1 2\ngate 3 -4\n")
    flags = ["--model", str(bot), "--vectors", str(tmp_path / "vectors.txt")]
    printed = CliRunner().invoke(app, ["evaluate", str(data), *flags]).stdout
    for part in ("perplexity", "vectors:vectors.txt", "> {}\n{}".format(*found.samples[0])):
        assert part in printed


def test_a_model_is_refused_where_it_does_not_belong(bot, tmp_path):
    with pytest.raises(ModelError, match="otherwords chat"):
        Paraphraser(bot)
    with pytest.raises(ModelError, match="is a paraphraser"):
        Chat("paraphraser")
    with pytest.raises(InputError, match="no dialogue model"):
        evaluate(bot.with_name("dev.jsonl"), model="paraphraser")
    pairs = toys.write_jsonl(tmp_path / "pairs.jsonl", [{"source": "a", "target": "b"}])
    with pytest.raises(InputError, match="for scoring replies"):
        evaluate(pairs, copy=True, train=pairs)
    with pytest.raises(RecipeError, match=r"A dialogue-seq2seq needs .* = 'dialogue'"):
        train("further", tmp_path / "a", set=[f"data.train={pairs}", f"model.start_from={bot}"])
    with pytest.raises(RecipeError, match=r"a new cvae needs .* = 'cvae'"):
        load_recipe("hred", ["data.train=a", "model.kind=cvae"])


@pytest.mark.parametrize(("name", "count"), [("curricula", 32), ("curricula-paper", 38)])
def test_a_bundled_study_pairs_each_curriculum_with_a_plain_run(name, count, tmp_path):
    runs = Plan(*load_study(name), Places(tmp_path, tmp_path)).runs()
    assert len(runs) == count
    for run in runs:
        if run.recipe.sampler.kind == "curricula" and run.recipe.sampler.competence_steps != 1:
            (plain,) = (p for p in run.parents if str(p.folder) == run.recipe.sampler.plain)
            for section in ("model", "objective", "training", "seed"):
                assert getattr(run.recipe, section) == getattr(plain.recipe, section)


def test_a_study_reports_perplexity_and_replies_as_text(tmp_path):
    rows = [{"turns": ["<b>open | the door", "yes"]}, *chats.HELD_OUT]
    toys.write_jsonl(tmp_path / "chats.jsonl", rows)
    (tmp_path / "study.toml").write_text("""
        metrics = ["rouge1"]
        [data.toy]
        folder = "."
        dev = "{folder}/chats.jsonl"
        metrics = ["perplexity", "dist1"]
        set = { "data.train" = "{folder}/chats.jsonl", "training.log_every" = 1 }
        [variants.plain]
        recipe = "hred"
        [variants.adaptive]
        recipe = "hred"
        set = { "sampler.kind" = "curricula", "sampler.plain" = "{run:plain}" }
    """)
    with patch("otherwords.experiments.report.write_plots"):
        done = compare(
            tmp_path / "study.toml", data=tmp_path, output=tmp_path / "out", set=chats.tiny("hred")
        )
    assert [(row["variant"], row["steps"]) for row in done.rows] == [("plain", 3), ("adaptive", 3)]
    assert "| perplexity | dist1 |" in done.table and r"| \<b\>open \| the door |" in done.table
    assert json.loads((tmp_path / "out/results.json").read_text())["rows"] == done.rows
