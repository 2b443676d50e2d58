"""Each metric equals its library's own corpus score, and its interval is a bootstrap's."""

import random
from itertools import zip_longest
from statistics import mean

import nltk
import numpy as np
import pytest
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU, TER

from otherwords.errors import MissingExtraError
from otherwords.metrics import wordnet
from otherwords.metrics.bleu import corpus_bleu, measure_bleu, sentence_bleu
from otherwords.metrics.bootstrap import mean_percent
from otherwords.metrics.copying import is_copy
from otherwords.metrics.judging import measure_verdicts
from otherwords.metrics.meteor import measure_meteor
from otherwords.metrics.paraphrasing import measure_paraphrases
from otherwords.metrics.rouge import KINDS, measure_rouge, rouge
from otherwords.metrics.ter import measure_ter

WORDS = "How do I learn study Python fast quick car auto , ?".split()


def corpus(seed, size=25):
    """Outputs, some of them blank or short, with one to three references each."""
    chance = random.Random(seed)

    def sentence(shortest):
        return " ".join(chance.choices(WORDS, k=chance.randint(shortest, 8)))

    outputs = [sentence(0) for _ in range(size)]
    return outputs, [[sentence(2) for _ in range(chance.randint(1, 3))] for _ in outputs]


def streams(references):
    return [list(stream) for stream in zip_longest(*references)]


@pytest.fixture
def installed_wordnet():
    try:
        return wordnet.find_wordnet()
    except MissingExtraError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [2, 4])
def test_bleu_and_its_signature_are_sacrebleus(seed, order):
    outputs, references = corpus(seed)
    library = BLEU(lowercase=True, max_ngram_order=order)
    expected = library.corpus_score(outputs, streams(references)).score
    assert corpus_bleu(outputs, references, order) == pytest.approx(expected)
    assert str(library.get_signature()) in measure_bleu(outputs, references, order).signature


def test_bleu_by_hand():
    # 3 of 4 words and 2 of 3 bigrams match.
    assert corpus_bleu(["a b c d"], [["A b c e"]], 2) == pytest.approx(100 * 0.5**0.5)
    assert sentence_bleu("Why not?", "why not ?") == pytest.approx(100)
    assert sentence_bleu("", "why not") == corpus_bleu([], [], 4) == 0


@pytest.mark.parametrize("seed", range(3))
def test_ter_and_its_signature_are_sacrebleus(seed):
    outputs, references = corpus(seed)
    library, measure = TER(normalized=True), measure_ter(outputs, references)
    expected = library.corpus_score(outputs, streams(references)).score
    assert measure.value() == pytest.approx(expected)
    assert str(library.get_signature()) in measure.signature


@pytest.mark.parametrize(
    ("kind", "f1"), [("rouge1", 8 / 11), ("rouge2", 4 / 9), ("rougeL", 8 / 11)]
)
def test_rouge_by_hand(kind, f1):
    assert rouge(kind, "how do i learn python", "How can I learn Python fast?") == pytest.approx(f1)
    assert rouge(kind, "running dogs", "run dog") == rouge(kind, "", "run dog") == 0


@pytest.mark.parametrize("kind", KINDS)
def test_rouge_takes_the_best_reference_as_its_library_does(kind):
    outputs, references = corpus(0)
    scores = map(RougeScorer([kind]).score_multi, references, outputs)
    expected = 100 * mean(score[kind].fmeasure for score in scores)
    assert measure_rouge(kind, outputs, references).value() == pytest.approx(expected)


def test_meteor_is_nltks(installed_wordnet):
    outputs, references = corpus(0)
    expected = mean(
        meteor_score([r.split() for r in own], output.split(), wordnet=installed_wordnet.reader)
        for output, own in zip(outputs, references, strict=True)
    )
    measure = measure_meteor(outputs, references, installed_wordnet)
    assert measure.value() == pytest.approx(100 * expected)
    assert f"wordnet:{installed_wordnet.variant}" in measure.signature


def test_meteor_matches_stems_and_synonyms(installed_wordnet):
    measure = measure_meteor(["The car stopped."], [["the auto stops ."]], installed_wordnet)
    assert measure.value() == pytest.approx(100 * (1 - 0.5 * (1 / 4) ** 3))  # 4 matches, 1 chunk


@pytest.mark.parametrize("files", [[], ["data.noun"]], ids=["absent", "damaged"])
def test_without_wordnet_meteor_is_left_out_with_the_mend(files, tmp_path, monkeypatch):
    for name in files:
        (tmp_path / name).touch()
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    measures, (note,) = measure_paraphrases(["a b"], ["a c"], [["a c"]])
    assert "meteor" not in measures and measures["rouge1"].value() == 100
    assert "METEOR is left out" in note and "wordnet-base" in note and str(tmp_path) in note


def test_nltks_own_wordnet_comes_first(tmp_path, monkeypatch):
    folder = tmp_path / "corpora/wordnet"
    folder.mkdir(parents=True)
    for part in ("adj", "adv", "noun", "verb"):
        for name in (f"index.{part}", f"data.{part}", f"{part}.exc"):
            (folder / name).touch()
    (folder / "data.adj").write_text("  1 WordNet 3.1 Copyright\n")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert wordnet.find_wordnet().variant == "3.1-nltk_data"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("why don ' t you use c++", True),
        ("  WHY DONT YOU USE C++ !", True),
        ("Why don’t you use C?", False),
        ("Why you don’t use C++?", False),
        ("", False),
    ],
)
def test_a_copy_differs_only_in_case_spacing_and_punctuation(output, expected):
    assert is_copy("Why don’t you use C++?", output) is expected


def test_a_resample_scores_as_the_corpus_that_it_stands_for():
    outputs, references = corpus(1)
    drawn = random.Random(0).choices(range(len(outputs)), k=len(outputs))
    counts = np.bincount(drawn, minlength=len(outputs))
    again = [outputs[i] for i in drawn], streams([references[i] for i in drawn])
    assert measure_bleu(outputs, references, 4).figure(counts) == pytest.approx(
        BLEU(lowercase=True).corpus_score(*again).score
    )
    assert measure_ter(outputs, references).figure(counts) == pytest.approx(
        TER(normalized=True).corpus_score(*again).score
    )


def test_the_interval_of_a_share_is_the_binomial_one_and_is_seeded():
    measure, sources = mean_percent([0, 1] * 200, ""), list(map(str, range(400)))
    assert measure.interval(sources) == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.7)
    assert measure.interval(sources) == measure.interval(sources)


def test_repeating_a_source_does_not_narrow_the_interval():
    shares, sources = [0, 1] * 20, list(map(str, range(40)))
    once = mean_percent(shares, "").interval(sources)
    assert mean_percent(shares * 5, "").interval(sources * 5) == pytest.approx(once)


def test_a_judges_measures_by_hand():
    measures, notes = measure_verdicts([0.9, 0.4, 0.5, 0.4], [True, True, False, False])
    assert (measures["accuracy"].value(), measures["auc"].value(), notes) == (50, 62.5, [])
    assert measures["auc"].figure(np.array([2, 1, 1, 0])) == pytest.approx(200 / 3)
    assert measures["auc"].interval(list("abcd")) == (0, 100)  # some resamples have one label


def test_auc_needs_both_labels():
    measures, (note,) = measure_verdicts([0.9, 0.1], [True, True])
    assert list(measures) == ["accuracy"] and "AUC is left out" in note
