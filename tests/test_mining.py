import random

import pytest

from otherwords.text.distance import is_near_copy, words
from otherwords.text.mining import MAX_OVERLAP, mined_negatives

COMMON = "the a of to in is and on for with".split()


def overlap(first, second):
    first, second = set(words(first)), set(words(second))
    return len(first & second) / len(first | second)


def corpus(seed=0):
    """Forty stories, each with words of its own that start with its number."""
    rng = random.Random(seed)

    def text(story):
        own = [f"{story}w{word}" for word in rng.sample(range(5), 3)]
        return " ".join(own + rng.sample(COMMON, 5))

    sources = [text(story) for story in range(40)]
    return [(source, text(story)) for story, source in enumerate(sources) for _ in range(4)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [50, 400])
def test_negatives_are_distinct_and_join_a_source_to_another_storys_target(seed, count):
    pairs = corpus(seed)
    negatives = mined_negatives(pairs, count, seed)
    assert len(set(negatives)) == len(negatives) == count
    sources, targets = map(set, zip(*pairs, strict=True))
    for source, other in negatives:
        assert source in sources and other in targets
        assert source.split("w")[0] != other.split("w")[0]
        assert 0 < overlap(source, other) <= MAX_OVERLAP


def test_the_seed_alone_decides():
    first, again, other = (mined_negatives(corpus(), 60, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_negatives_overlap_as_much_as_paraphrases_do_where_they_can():
    pairs = [pair for pair in corpus() if overlap(*pair) <= 1 / 3]
    negatives = mined_negatives(pairs, len(pairs), 0)
    good, bad = (sum(overlap(*pair) for pair in found) / len(pairs) for found in (pairs, negatives))
    assert bad == pytest.approx(good, abs=0.02)


def offered_to(source, pairs):
    return {other for text, other in mined_negatives(pairs, 200 * len(pairs), 0) if text == source}


def test_a_chain_of_paraphrases_is_followed_whatever_its_case():
    pairs = [("the ship sank", "boat lost"), ("Boat lost!", "gone in the storm"), *corpus()[::8]]
    offered = offered_to("the ship sank", pairs)
    assert offered and "gone in the storm" not in offered


def test_another_component_of_the_same_story_is_passed_over():
    source = "quake hits the coast of italy"
    story = [("italy quake", "strong quake hits italy"), ("italy quake", "tremors in the south")]
    offered = offered_to(source, [(source, "italy shaken by quake"), *story, *corpus()[::8]])
    assert offered and not offered & {target for _, target in story}


def test_a_near_copy_of_a_paraphrase_is_no_negative():
    source, paraphrase, copy = "zebras yawn in xanadu", "it is in", "can you tell me it's in"
    assert is_near_copy(paraphrase, copy)
    pairs = [(source, paraphrase), ("elsewhere", copy), *corpus()[::8]]
    offered = offered_to(source, pairs)
    assert offered and copy not in offered


@pytest.mark.parametrize("pairs", [[], [("a b", "a c")], [("?", "!")], [("a", "b"), ("?", "d")]])
def test_a_corpus_with_nothing_to_offer_gives_nothing(pairs):
    assert mined_negatives(pairs, 5, 0) == []
