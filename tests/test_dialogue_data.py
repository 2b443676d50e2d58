"""Reading dialogues, and the 13 metrics of replies."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from otherwords import InputError
from otherwords.formats.dialogues import is_dialogue_file, read_dialogues, read_examples
from otherwords.learn.data import without_pairs_of
from otherwords.metrics.replying import THIRTEEN, measure_replies, reply_bleu, scaled_sum
from otherwords.metrics.yardstick import Yardstick, cosines

NATIVE = Path(__file__).parents[2] / "shared/data/native"
TURNS = ["Hello .", "Hi , café ?", "Yes ."]
MESSAGES = [{"speaker": "AB"[n % 2], "text": turn} for n, turn in enumerate(TURNS)]
XML = "".join(f'<s id="{n}"><w>{turn}</w></s>' for n, turn in enumerate(TURNS))
FILES = {
    "daily.txt": "".join(f"{turn} __eou__ " for turn in TURNS) + "\n",
    "persona.txt": "1 your persona: i ski.\n2 __SILENCE__\t{}\t\ta|b\n3 {}\t{}\n".format(*TURNS),
    "film.xml": f'<?xml version="1.0"?>\n<document>{XML}</document>\n',
    "turns.jsonl": json.dumps({"id": 1, "turns": TURNS}) + "\n",
    "messages.json": json.dumps([{"Messages": MESSAGES}], indent=1),
}


def figures(contexts, outputs, references, yardstick):
    measures = measure_replies(contexts, outputs, references, yardstick)
    return {name: measure.value() for name, measure in measures.items()}


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize("name", FILES)
def test_each_format_reads_the_same_however_it_is_saved(name, tmp_path):
    text = FILES[name]
    savings = {
        name: text.encode(),
        f"windows-{name}": f"\n{text}\n".replace("\n", "\r\n").encode("utf-8-sig"),
        f"wide-{name}": text.encode("utf-16"),
        f"{name}.gz": gzip.compress(text.encode()),
    }
    for saved, content in savings.items():
        (tmp_path / saved).write_bytes(content)
        assert [dialogue.turns for dialogue in read_dialogues(tmp_path / saved)] == [TURNS]


def test_an_exchange_has_three_turns_of_context_and_the_turn_that_follows(tmp_path):
    found = read_examples(written(tmp_path, "a.txt", " __eou__ ".join("abcde")))
    assert [(e.source, e.wordings[0].text, e.following) for e in found] == [
        ("a", "b", "c"),
        ("a\nb", "c", "d"),
        ("a\nb\nc", "d", "e"),
        ("b\nc\nd", "e", None),
    ]
    others = read_examples(written(tmp_path, "b.txt", "A! __eou__ B. __eou__ x"))
    assert without_pairs_of(found, others) == found[1:]


def test_only_an_assistants_turns_are_learned(tmp_path):
    said = [("system", "Be kind."), ("user", "Hi."), ("user", [{"type": "text", "text": "Help?"}])]
    said += [("assistant", "Sure."), ("tool", "42"), ("user", "Thanks.")]
    row = {"messages": [{"role": role, "content": content} for role, content in said]}
    (only,) = read_examples(written(tmp_path, "log.jsonl", json.dumps(row)))
    assert (only.source, only.wordings[0].text, only.following) == ("Hi. Help?", "Sure.", "Thanks.")


def test_a_pause_ends_a_films_dialogue_and_windows_pair_up(tmp_path):
    lines = [
        f'<s><time id="T1S" value="00:00:{start:02},000"/><w>{word}</w></s>'
        for word, start in zip("abcd", (1, 3, 20, 22), strict=True)
    ]
    film = written(tmp_path, "film.xml", f"<document>{''.join(lines)}</document>")
    assert [d.turns for d in read_dialogues(film)] == [["a", "b"], ["c", "d"]]
    current = written(tmp_path, "subs.current.en", "c\nf\n")
    with pytest.raises(InputError, match="half of a pair"):
        read_dialogues(current)
    written(tmp_path, "subs.c2.context.en", "a\nb\nd\ne\n")
    assert [d.turns for d in read_dialogues(current)] == [list("abc"), list("def")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"turns": ["a", "b"]}\n{"turns": ["a", 3]}', "line 2, turn 2: 'text' must be text"),
        ('{"turns": ["a", "b"]}\n{"text": "a"}', "line 2: no list of turns"),
        ('{"turns": ["alone"]}', "no dialogue of two turns"),
        ("1 your persona: i ski.\nhello\tthere", "line 2: expected a number"),
        ("<document><s>", "not OpenSubtitles XML"),
        ("just some prose", "no file of dialogues"),
    ],
)
def test_a_bad_file_is_named_with_its_place(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_dialogues(written(tmp_path, "bad.txt", text))


@pytest.mark.parametrize(
    "text",
    [
        '{"source": "a", "target": "b", "turns": ["x", "y"]}',
        "source\ttarget\nwhat does __eou__ mean\tdefine __eou__",
        "1 egg\tone egg\n5 eggs\tfive eggs",
    ],
)
def test_pairs_are_not_taken_for_dialogues(text, tmp_path):
    assert not is_dialogue_file(written(tmp_path, "pairs.txt", text))


@pytest.mark.skipif(not NATIVE.is_dir(), reason="needs the corpora's samples in ../shared")
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("dailydialog/dialogues_train.txt", 30),
        ("opensubtitles/dialogs_valid.txt", 30),
        ("opensubtitles-windows/OpenSubs.current.src", 16),
        ("personachat/valid_self_original_no_cands.txt", 4),
    ],
)
def test_the_published_files_are_read(name, count):
    found = read_dialogues(NATIVE / name)
    assert len(found) == count
    assert not any("__" in turn or "persona:" in turn for d in found for turn in d.turns)


def test_the_counting_metrics_match_the_oracle():
    yardstick = Yardstick.of(["i like tea", "i like you", "i do not know", "no no no i do"])
    found = figures(["", ""], ["i like like tea", "i do"], ["", ""], yardstick)
    wanted = {"dist1": 66.6667, "dist2": 100, "intra1": 87.5, "intra3": 100}
    wanted |= {"ent1": 2.656891, "ent2": 2.216193}
    assert tuple(found) == THIRTEEN
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, rel=1e-6)
    reference = "i like green tea very much"
    assert reply_bleu("I like the green tea, too!", reference) == pytest.approx(0.547518, abs=1e-6)
    assert reply_bleu("no", reference) == 0
    best = dict.fromkeys(THIRTEEN, 100.0) | {"ent1": np.log2(15), "ent2": np.log2(11)}
    assert scaled_sum(best, yardstick) == pytest.approx(13)


def test_the_embedding_metrics_match_the_oracle():
    known = {"x": (1, 0), "y": (0, 2), "z": (-3, 1), "other": (0, 0)}
    texts = ["x"] * 9 + ["y"] + ["z"] * 4 + ["other"] * 986
    yardstick = Yardstick.of(texts, lambda words: (np.float32([known[w] for w in words]), "toy"))
    vectors = yardstick.sentence_vectors(["x y", "y other z"])
    assert vectors == pytest.approx(np.array([[0.05, 0.5], [-0.3, 0.6]]))
    wanted = {"avg": 84.5489, "ext": 12.4035, "gre": 57.9057, "coh": 84.5489}
    found = figures(["x\ny z"], ["x y"], ["y z"], yardstick)
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, abs=1e-4)

    # A reference without vectors is left out, but by Gre. An output without any scores 0.
    found = figures(["y z", "other", "x"], ["x y", "x", "other"], ["y z", "other", "x"], yardstick)
    shared = {name: value / (3 if name == "gre" else 2) for name, value in wanted.items()}
    assert {name: found[name] for name in wanted} == pytest.approx(shared, abs=1e-4)


def test_fitted_vectors_bring_words_of_one_topic_together():
    chance = np.random.default_rng(0)
    topics = [[f"{letter}{n}" for n in range(10)] for letter in "abcdefghijklmnopqrstuvwxyz"]
    yardstick = Yardstick.of(" ".join(chance.choice(topics[n % 26], 5)) for n in range(800))
    alike, unlike = cosines(*map(yardstick.sentence_vectors, (["a1", "a1"], ["a2", "b2"])))
    assert alike > unlike + 0.3
