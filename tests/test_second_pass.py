"""The second pass: its rules with a scripted reviser, and its training on the toy language."""

import json

import pytest

from otherwords import ModelError, Paraphraser, RecipeError
from otherwords.engine.generator import Hypothesis, Request
from otherwords.engine.manifest import Manifest
from otherwords.formats.pairs import Wording
from otherwords.learn.objectives.revising import revisions_of
from otherwords.text.revisions import ALLOWED, REVISIONS, with_source
from tests import toys
from tests.scripted import Scripted

SOURCE = "Close my account when you get home."
REORDERED = "When you get home, close my account."
FURTHER = "Once you are back, shut my account."
NAMES = {move: name for name, move in REVISIONS.items()}


class ScriptedReviser:
    def __init__(self, answers):
        self.answers, self.asked, self.is_loaded = answers, [], False

    def revisions(self, change):
        return ALLOWED[change]

    def load(self):
        self.is_loaded = True
        return self

    def can_read(self, text):
        return True

    def draft(self, requests, beams):
        self.asked += [(NAMES[request.move], request.text) for request in requests]
        answers = [self.answers.get(NAMES[request.move]) for request in requests]
        return [[Hypothesis(text, 0)] if text else [] for text in answers]


def revising(first_pass, **answers):
    paraphraser = Scripted(lambda text, move: first_pass.get(move, []))
    paraphraser.reviser = ScriptedReviser(answers)
    return paraphraser


def test_a_reordered_draft_is_reworded_and_judged_against_the_source():
    paraphraser = revising({"order": [REORDERED]}, reword=FURTHER)
    result = paraphraser.paraphrase(SOURCE, 2, explain=True)
    assert {draft.move: draft.text for draft in result.drafts if draft.kept} == {
        "order": REORDERED,
        "order+reword": FURTHER,
    }
    assert paraphraser.reviser.asked == [("reword", with_source(REORDERED, SOURCE))]
    assert (SOURCE, FURTHER) in paraphraser.judged


def test_a_draft_that_the_judge_rejected_is_mended():
    wrong = "Once you are back, never shut my account."
    paraphraser = revising({"both": [wrong]}, mend=FURTHER)
    assert [p.text for p in paraphraser.paraphrase(SOURCE, 1).paraphrases] == [FURTHER]
    assert paraphraser.reviser.asked == [("mend", with_source(wrong, SOURCE))]


def test_a_sentence_with_enough_never_loads_the_reviser():
    paraphraser = revising({"order": [REORDERED]}, reword=FURTHER)
    assert paraphraser.paraphrase(SOURCE, 1).shortfall is None
    assert not paraphraser.reviser.is_loaded


@pytest.mark.parametrize(
    ("revision", "reason"),
    [
        ("Once you are back, never shut my account.", "meaning is below"),
        ("Once you are back at 5, shut my account.", "changed the number 5"),
        ("Please close my account when you get home.", "too close to the source"),
    ],
)
def test_a_revision_passes_the_same_checks(revision, reason):
    result = revising({"order": [REORDERED]}, reword=revision).paraphrase(SOURCE, explain=True)
    assert [p.text for p in result.paraphrases] == [REORDERED]
    assert reason in next(draft.reason for draft in result.drafts if draft.text == revision)


@pytest.mark.parametrize(("change", "asked"), [("order", "reorder"), ("words", "reword")])
def test_the_second_pass_changes_only_what_may_change(change, asked):
    paraphraser = revising({"order": [REORDERED], "words": ["Shut my account once you are home."]})
    paraphraser.paraphrase(SOURCE, change=change)
    assert {name for name, _ in paraphraser.reviser.asked} == {asked}


def test_the_reviser_sees_stand_ins_in_both_texts():
    paraphraser = Scripted(
        lambda text, move: [f"Now {text[0].lower()}{text[1:]}"] * (move == "order")
    )
    paraphraser.reviser = ScriptedReviser({})
    paraphraser.paraphrase("Write to {email} about it.")
    assert paraphraser.reviser.asked
    assert not any("{email}" in shown for _, shown in paraphraser.reviser.asked)


def test_targets_follow_from_the_draft():
    reworded = "Shut my profile when you arrive home."
    both = "When you arrive home, shut my profile."
    good = [REORDERED, reworded, both]
    assert dict(revisions_of(SOURCE, Wording(REORDERED), good)) == {"reword": both}
    assert dict(revisions_of(SOURCE, Wording(reworded), good)) == {"reorder": both}
    wrong = Wording("Shut my profile when you leave home.", usable=False)
    assert dict(revisions_of(SOURCE, wrong, good)) == {"mend": reworded}
    assert not dict(revisions_of(SOURCE, Wording("Hello there.", usable=False), good))


@pytest.fixture(scope="module")
def toy_reviser(workshop, toy_generator):
    rows = [row | {"both": reworded(row["order"])} for row in toys.sets()[0]]
    data = toys.write_jsonl(workshop.folder / "revisions.jsonl", rows)
    keys = [f"model.start_from={toy_generator}", f"data.train={data}", "training.epochs=30"]
    return workshop.train("reviser", "reviser", *keys, "training.learning_rate=6e-3")


def reworded(text):
    return " ".join(toys.VERBS.get(word, word) for word in text.split())


def test_a_reviser_learns_to_reword_a_draft_in_its_new_order(toy_generator, toy_reviser):
    engine = Paraphraser(toy_generator, reviser=toy_reviser).reviser.load()
    rows = toys.sets()[1]
    asked = [Request(with_source(row["order"], row["source"]), REVISIONS["reword"]) for row in rows]
    written = [draft.text for [draft] in engine.draft(asked, 1)]
    assert sum(text == reworded(row["order"]) for text, row in zip(written, rows, strict=True)) >= 6


@pytest.mark.shipped
def test_the_command_runs_the_shipped_reviser(command):
    texts = ["Where is my parcel?", "What do people think of jazz music?"]
    done = command("paraphrase", *texts, "-n", 10, "--second-pass", "--explain", "--json")
    drafts = [draft for line in done.stdout.splitlines() for draft in json.loads(line)["drafts"]]
    assert any(draft["kept"] for draft in drafts if set(draft["move"].split("+")) & set(REVISIONS))


def test_a_reviser_and_a_generator_are_not_mistaken(workshop, toy_generator, toy_reviser):
    assert Manifest.read(toy_reviser).drafting.revises
    with pytest.raises(ModelError, match="Give it as --reviser"):
        Paraphraser(toy_reviser)
    with pytest.raises(ModelError, match="is no reviser"):
        Paraphraser(toy_generator, reviser=toy_generator)
    data = f"data.train={workshop.folder / 'revisions.jsonl'}"
    with pytest.raises(RecipeError, match="'revising'"):
        workshop.train("generator", "misused", f"model.start_from={toy_reviser}", data)


def test_a_job_with_a_second_pass_is_another_job(toy_generator, toy_reviser):
    plain = Paraphraser(toy_generator)
    assert plain.identity != Paraphraser(toy_generator, reviser=toy_reviser).identity
