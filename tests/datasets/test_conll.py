import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otherwords.errors import InputError
from otherwords.formats.datasets.conll import Conll, looks_like_conll
from otherwords.formats.datasets.conll_layout import MAX_SENTENCE_LINES
from otherwords.formats.datasets.conll_tags import Scheme, runs_of
from otherwords.formats.datasets.conll_tokens import joined
from otherwords.formats.datasets.interface import Reading, Slot, Utterance
from tests.datasets.tabular import POINTER_BYTES, bytes_kept_a_row

TRIP = "fly O\nto O\nNew B-city\nYork I-city\n"
XSID = (
    "# id = 41\n# text-en = Fog at 5pm?\n# text = Fog at 5pm?\n# intent = weather/find\n"
    "1\tFog\tweather/find\tO\n2\tat\tweather/find\tO\n3\t5\tweather/find\tB-time\n"
    "4\tpm\tweather/find\tI-time\n5\t?\tweather/find\tO\n\n"
)


def opened(folder, text, saved_as="utf-8", **reading):
    (folder / "set.conll").write_bytes(text.encode(saved_as))
    return Conll(folder / "set.conll", Reading(**reading))


def marked(written):
    """`to [York](city)` as an utterance."""
    text, slots = "", []
    for plain, words, entity in re.findall(r"([^\[]+)|\[(.*?)\]\((.*?)\)", written):
        slots += [Slot(len(text), len(text) + len(words), entity)] * bool(words)
        text += plain + words
    return Utterance(text, tuple(slots))


def grown(dataset, *wordings, new_only=False):
    source, added = next(dataset.examples()), [marked(wording) for wording in wordings]
    assert all(dataset.can_hold(source, new) for new in added)
    target = dataset.path.with_name("out.conll")
    dataset.write(target, iter([(source, added)]), new_only)
    return target


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TRIP, True),
        (XSID, True),
        ("word\ttag\nto\tO\nYork\tB-city", True),
        ("O\tto\nB-city\tYork", True),
        (TRIP * 5 + "broken\n", True),
        ("book a table\nplay some jazz\n\nI am type O", False),
        ("book a table\tbook\nplay jazz\tplay", False),
        ("hello\tgreet\nbye\tleave", False),
        ("write to Al\tE-mail\nwhat is this\tO", False),
        ("# a heading\n", False),
        ("", False),
    ],
)
def test_telling_a_token_file(text, expected):
    assert looks_like_conll(text.splitlines()) is expected


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("I do n't know , it 's $ 5 ( or 10 % ) .", "I don't know, it's $5 (or 10%)."),
        ('play " Let It Be " at 3 : 30 !', 'play "Let It Be" at 3:30!'),
        ("what ' s the kids ' menu ?", "what's the kids' menu?"),
        ("he says ' go ' now", "he says 'go' now"),
    ],
)
def test_tokens_join_into_natural_text(tokens, text):
    found, extents = joined(tokens.split())
    assert found == text
    assert [text[start:end] for start, end in extents] == tokens.split()


def test_comments_and_an_index_are_kept_up(tmp_path):
    dataset = opened(tmp_path, XSID)
    [source] = dataset.examples()
    assert (source.utterance, source.intent) == (marked("Fog at [5pm](time)?"), "weather/find")
    out = grown(dataset, "[5pm](time): fog?")
    assert out.read_text() == XSID + (
        "# id = 42\n# text = 5pm: fog?\n# intent = weather/find\n# paraphrase_of = 1\n"
        "1\t5\tweather/find\tB-time\n2\tpm\tweather/find\tI-time\n3\t:\tweather/find\tO\n"
        "4\tfog\tweather/find\tO\n5\t?\tweather/find\tO\n\n"
    )
    assert [e.is_addition for e in Conll(out, Reading()).examples()] == [False, True]


def test_other_columns_stay_with_a_slot(tmp_path):
    before = "-DOCSTART- -X- -X- O\n\nsee VB B-VP O\nSt. NNP B-NP I-LOC\nIves NNP I-NP I-LOC\n"
    out = grown(opened(tmp_path, before), "visit [St. Ives](LOC).", "see [Hull](LOC)")
    assert out.read_text() == before + (
        "\nvisit _ _ O\nSt. NNP B-NP I-LOC\nIves NNP I-NP I-LOC\n. _ _ O\n"
        "\nsee _ _ O\nHull _ _ I-LOC\n"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("B-c I-c O B-c", "B-c I-c B-c O"),
        ("I-c I-c O I-c", "I-c I-c B-c O"),
        ("B-c E-c O S-c", "B-c E-c S-c O"),
        ("B-c L-c O U-c", "B-c L-c U-c O"),
    ],
)
def test_additions_use_the_files_scheme(tmp_path, old, new):
    rows = zip(["New", "York", "or", "Hull"], old.split(), strict=True)
    dataset = opened(tmp_path, "\n".join(map("\t".join, rows)))
    assert next(dataset.examples()).utterance == marked("[New York](c) or [Hull](c)")
    out = grown(dataset, "[New York](c) [Hull](c) either", new_only=True)
    assert out.read_text().split()[1::2] == new.split()


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 3), st.sampled_from("ab"))))
def test_every_scheme_reads_back(steps):
    runs, end = [], 0
    for gap, size, entity in steps:
        runs.append((end + gap, end := end + gap + size, entity))
    for letters in ("BIB", "III", "BES", "BLU"):
        assert runs_of(Scheme(*letters).tags(runs, end)) == runs


@pytest.mark.parametrize(
    ("habit", "tokens"),
    [
        ("it 's late .", "Hi , I do n't know Hull 's zoo at 5 p.m. , Mr. Lee ."),
        ("it's late .", "Hi , I don't know Hull 's zoo at 5 p.m. , Mr. Lee ."),
        ("it ' s late .", "Hi , I don ' t know Hull ' s zoo at 5 p.m. , Mr. Lee ."),
        ("it's late.", "Hi, I don't know Hull 's zoo at 5 p.m., Mr. Lee."),
    ],
)
def test_additions_are_split_as_the_file_is(tmp_path, habit, tokens):
    dataset = opened(tmp_path, "Hull B-city\n\n" + "".join(f"{t} O\n" for t in habit.split()))
    out = grown(dataset, "Hi, I don't know [Hull](city)'s zoo at 5 p.m., Mr. Lee.", new_only=True)
    assert out.read_text().split()[::2] == tokens.split()


def test_a_hash_can_be_a_token(tmp_path):
    dataset = opened(tmp_path, "# O\n5 B-room\n#fun O\n")
    assert next(dataset.examples()).utterance == marked("#[5](room) #fun")
    assert grown(dataset, "#fun in #[5](room)", new_only=True).read_text() == (
        "#fun O\nin O\n# O\n5 B-room\n"
    )


def test_a_column_can_hold_the_intent_and_an_id_is_none(tmp_path):
    text = "s1 to go O\ns1 Hull go B-city\n\ns2 hi greet O\ns2 you greet O\n"
    assert [e.intent for e in opened(tmp_path, text).examples()] == ["go", "greet"]
    assert [e.intent for e in opened(tmp_path, text, label_column="1").examples()] == ["s1", "s2"]
    with pytest.raises(InputError, match="--text-column is the number of a column"):
        list(opened(tmp_path, text, text_column="word").examples())


def test_a_header_is_no_token(tmp_path):
    dataset = opened(tmp_path, "Word\tTag\nto\tO\nHull\tB-city\n")
    assert [e.utterance for e in dataset.examples()] == [marked("to [Hull](city)")]
    assert grown(dataset, "[Hull](city)", new_only=True).read_text() == "Word\tTag\nHull\tB-city\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_written_as_it_was_saved(tmp_path, encoding):
    before = "a O\r\ncafé B-place"
    out = grown(opened(tmp_path, before, encoding), "one [café](place)")
    assert out.read_bytes() == (before + "\r\n\r\none O\r\ncafé B-place").encode(encoding)


@pytest.mark.parametrize(
    "wording", ["[New York](city)ers", "Łódź or [New York](city)", "-DOCSTART- [New York](city)"]
)
def test_what_would_not_read_back_is_refused(tmp_path, wording):
    dataset = opened(tmp_path, TRIP, encoding="cp1252")
    assert not dataset.can_hold(next(dataset.examples()), marked(wording))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRIP + "now\n", "line 5: 1 columns"),
        (TRIP + "now time\n", "line 5: 'time' is not a tag"),
        ("just some prose\nand more\n", "line 1: no column holds tags"),
        ("a O\n" * (MAX_SENTENCE_LINES + 1), "line 1: a sentence of over"),
    ],
    ids=["width", "tag", "prose", "length"],
)
def test_a_broken_file_gets_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"set.conll, {message}"):
        list(opened(tmp_path, text).examples())


def test_sentences_stream_in_flat_memory(tmp_path):
    def dataset_of(count):
        return opened(tmp_path, "".join(f"{n:024} B-room\n\n" for n in range(count)))

    assert bytes_kept_a_row(dataset_of) < POINTER_BYTES


def test_an_empty_file_cannot_be_written(tmp_path):
    with pytest.raises(InputError, match="no column holds tags"):
        opened(tmp_path, "").write(tmp_path / "out.conll", [], False)
