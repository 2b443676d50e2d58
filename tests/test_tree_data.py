"""Trees as text: ListOps, the labelled formats, the measures and the drawings."""

import gzip
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean, median
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords import InputError
from otherwords.formats.brackets import read_tree
from otherwords.formats.labelled import read_labelled
from otherwords.formats.tree_drawing import as_lines, as_svg
from otherwords.learn.expressions import expressions
from otherwords.learn.recipe.data import Data
from otherwords.learn.recipe.trees import TreeObjective
from otherwords.learn.tree_data import load_labelled
from otherwords.metrics.trees import accuracy_by_length, measure_trees
from otherwords.text import trees
from otherwords.text.listops import listops_tokens, solve
from otherwords.text.trees import Tree
from tests.toys import write_jsonl

SHARED = Path(__file__).parents[2] / "shared/data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the corpora are not at ../shared")

RATED = "(1 (2 (2 The) (2 soup)) (1 (2 was) (0 cold)))"


def saved(tmp_path, name, text, encoding="utf-8"):
    content = text.encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return tmp_path / name


@pytest.mark.parametrize(
    ("text", "value"),
    [("[MED 1 2 5 8 ]", 3), ("[SM 7 [MED 3 4 ] 9 ]", 9), ("[max 2 9[min 4 7]0]", 9), ("4", 4)],
)
def test_an_expression_has_its_value(text, value):
    assert solve(listops_tokens(text))[0] == value


def test_the_reference_tree_folds_each_list_from_the_left():
    tokens = "[MAX 2 9 [MIN 4 7 ] 0 ]".split()
    merges = solve(tokens)[1]
    assert merges == [0, 0, 1, 1, 1, 0, 0, 0]
    assert str(Tree(tokens, merges)) == "( ( ( ( ( [MAX 2 ) 9 ) ( ( ( [MIN 4 ) 7 ) ] ) ) 0 ) ] )"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[MAX 1", "missing"),
        ("[MAX ]", "empty"),
        ("]", "no list"),
        ("1 2", "goes on"),
        ("12", "'12'"),
    ],
)
def test_a_malformed_expression_is_told_why(text, message):
    with pytest.raises(InputError, match=message):
        solve(listops_tokens(text))


def test_generated_expressions_are_seeded_distinct_and_within_bounds():
    first = expressions(300, "a", 12, 6)
    texts = {row.texts[0] for row in first}
    assert first == expressions(300, "a", 12, 6) != expressions(300, "b", 12, 6)
    assert len(texts) == 300
    assert {len(text.split()) for text in texts} == set(range(6, 13))
    assert not texts & {row.texts[0] for row in expressions(300, "a", 12, 6, exclude=texts)}
    with pytest.raises(InputError, match="too few"):
        expressions(401, "a", 4)  # 4 operators, and 100 pairs of digits


def test_generated_expressions_have_the_published_lengths():
    rows = expressions(20_000, "lengths", 1000)
    lengths = [row.texts[0].count(" ") + 1 for row in rows]
    # The published set is 100,000 strong, so it has lost more short ones as repeats.
    assert 12 <= median(lengths) <= 16
    assert fmean(length <= 130 for length in lengths) == pytest.approx(0.92, abs=0.02)
    assert Counter(row.label for row in rows).most_common(1)[0][1] < 0.13 * len(rows)


def test_generated_data_repeats_no_dev_or_test_expression(tmp_path):
    test = [{"text": row.texts[0], "label": row.label} for row in expressions(150, "test", 4)]
    listops = {"train": 200, "dev": 50, "max_dev_tokens": 4}
    listops["exclude"] = write_jsonl(tmp_path / "test.jsonl", test)
    settings = TreeObjective(kind="trees", max_tokens=4, listops=listops)
    files = load_labelled(Data(train="listops:train", dev="listops:dev"), settings, 0)
    texts = {row.texts[0] for ((_, rows),) in files for row in rows}
    assert len(texts | {row["text"] for row in test}) == 400


def test_phrases_and_the_length_cap_touch_only_the_training_rows(tmp_path, caplog):
    path = str(saved(tmp_path, "rated.txt", RATED))
    settings = TreeObjective(kind="trees", phrases=True, max_tokens=2)
    ((_, train),), ((_, dev),) = load_labelled(Data(train=path, dev=path), settings, 0)
    assert (len(train), len(dev)) == (6, 1)
    assert (("was cold",), "1") in [row[:2] for row in train]
    assert "1 row of over 2 tokens" in caplog.text


@given(st.integers(1, 40), st.integers())
def test_any_tree_is_read_back_from_its_brackets(length, seed):
    tree = Tree(["(", *map(str, range(length - 1))], trees.at_random(length, random.Random(seed)))
    again, _ = read_tree(str(tree), "here")
    assert (again.tokens, trees.spans(again.merges)) == (tree.tokens, trees.spans(tree.merges))


def test_shapes_have_their_depths_however_deep():
    assert [trees.depth(trees.balanced(length)) for length in (1, 2, 8, 9)] == [0, 1, 3, 4]
    deep = Tree(["a"] * 1500, trees.left_branching(1500))
    assert trees.depth(read_tree(str(deep), "here")[0].merges) == 1499


def test_raw_text_is_split_as_a_treebank_is():
    expected = ["I", "ca", "n't", "pay", "(", "Ann", "'s", ")", "3.50", "half-price", "..."]
    assert trees.treebank_tokens("I can’t pay (Ann's) 3.50 half-price...") == expected
    assert trees.treebank_tokens(" ".join(expected).replace("(", "-LRB-")) == expected


@pytest.mark.parametrize(
    ("name", "text", "texts", "label", "tree_count"),
    [
        ("ops.tsv", "\n3\t( ( ( [SM 1 ) 2 ) ] )\r\n", ("[SM 1 2 ]",), "3", 1),
        ("rated.txt.gz", RATED + "\n\n", ("The soup was cold",), "1", 1),
        ("own.csv", 'Sentence;Sentiment\r\n"Fine; thanks";good\r\n', ("Fine; thanks",), "good", 0),
        ("own.csv", "text,label\nHello,cafe\u0301\n", ("Hello",), "caf\u00e9", 0),
        ("own.csv", "id,text,target\n1,Hello,0\n", ("Hello",), "0", 0),
        ("own.jsonl", '{"source": "a", "target": "b", "label": true}', ("a", "b"), "true", 0),
        ("own.jsonl", '{"premise": "a", "hypothesis": "b", "label": "no"}', ("a", "b"), "no", 0),
        ("own.csv", "text,labels\nHello,2.0\n", ("Hello",), "2", 0),
        ("quora.csv", "question1,question2,is_duplicate\na,b,1\n,c,0\n", ("a", "b"), "1", 0),
        (
            "nli.txt",
            "gold_label\tsentence1_binary_parse\tsentence2_binary_parse\tsentence1\tsentence2\tlabel1\n"
            "-\t( a b )\tc\ta b\tc\tneutral\n"
            'entailment\t( `` Go )\t( Leave now )\t"Go\tLeave now\tneutral\n',
            ('"Go', "Leave now"),
            "entailment",
            2,
        ),
    ],
)  # fmt: skip
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_format_is_read(tmp_path, encoding, name, text, texts, label, tree_count):
    (row,) = read_labelled(saved(tmp_path, name, text, encoding))
    assert (row.texts, row.label, len(row.trees)) == (texts, label, tree_count)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "no labelled rows"),
        ("a.xlsx", "PK", "Save as CSV"),
        ("a.csv", "text,label\na,good\nb,GOOD\n", "line 3: .*'GOOD' is written 'good' in .*line 2"),
        ("a.csv", "x,y\n1,2\n", "no header row"),
        ("a.csv", "text,label\nhello,\n", "line 2: .*blank"),
        ("a.jsonl", '{"text": "a"}', "line 1: cannot tell"),
        ("a.jsonl", '{"text": "a", "label": [1]}', "neither text nor a number"),
        ("a.jsonl", '{"text": "a b c", "label": 1, "tree": "( a b c )"}', "not binary"),
        ("a.txt", RATED + "\n(2 (2 a) (2 b)", "line 2: .*brackets"),
        ("a.txt", RATED + "\nplain words", "line 2: .*no labelled tree"),
    ],
)
def test_a_faulty_file_is_told_where(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(saved(tmp_path, name, text))


@needs_shared
def test_the_published_listops_agrees_with_our_values_and_trees():
    with gzip.open(SHARED / "trees/listops/test.jsonl.gz") as file:
        for row in map(json.loads, file):
            tokens = listops_tokens(row["text"])
            value, merges = solve(tokens)
            assert (value, str(Tree(tokens, merges))) == (row["label"], row["tree"])


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "texts", "tree_count"),
    [
        ("native/listops/test_d20s.tsv", 30, 1, 1),
        ("native/sst/dev.txt", 30, 1, 1),
        ("native/snli/snli_1.0_dev.txt", 10, 2, 2),
        ("native/snli/snli_1.0_dev.jsonl", None, 2, 2),
        ("native/multinli/mnli_val.tsv", 30, 2, 0),
        ("trees/sst/train.jsonl.gz", 8544, 1, 1),
        ("trees/snli/dev.jsonl.gz", 9842, 2, 2),
        ("trees/multinli/dev-mismatched.jsonl.gz", 1000, 2, 0),
    ],
)
def test_the_published_corpora_are_read(name, count, texts, tree_count):
    rows = read_labelled(SHARED / name)
    assert len(rows) == count or count is None
    assert {(len(row.texts), len(row.trees)) for row in rows} == {(texts, tree_count)}
    assert "-" not in {row.label for row in rows}


def test_trees_are_measured_by_their_spans_not_by_the_order_of_merges():
    rows = [[([0, 1, 0], [2, 0, 0])], [([0, 0, 0], [0, 1, 0])], [([0], None)]]
    found = {name: measure.value() for name, measure in measure_trees(rows).items()}
    assert found == {"span_f1": 75, "left_branching": 50, "depth": 2}
    assert "span_f1" not in measure_trees([[([0, 0], None)]])
    assert accuracy_by_length([950, 10, 3, 1001], [True, True, False, False]) == {
        "accuracy_1_to_10": 50,
        "accuracy_901_to_1000": 100,
        "accuracy_1001_to_any": 0,
    }


def test_a_tree_is_drawn_in_lines():
    assert as_lines(Tree(["we", "saw", "猫", "!"], [1, 0, 0])) == [
        "we ────┐",
        "saw ─┐ │",
        "猫 ──┴─┴─┐",
        "! ───────┴─",
    ]


def test_text_stays_text_in_an_svg():
    tokens = ["<script>", "&amp;", "\x1b"]
    picture = ElementTree.fromstring(as_svg([Tree(tokens, [0, 0])], '"><a>'))
    written = [node.text for node in picture if node.tag.endswith("text")]
    assert written == ['"><a>', "<script>", "&amp;", "\ufffd"]
