import pytest

from otherwords import InputError
from otherwords.formats.datasets.interface import Reading, Slot, Utterance
from otherwords.formats.datasets.plain import PlainLines
from tests.datasets.tabular import POINTER_BYTES, bytes_kept_a_row, grow, pairs, prefixed


def lines(tmp_path, content, name="a.txt", **settings):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return PlainLines(path, Reading(**settings))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("last", ["", "\r\n"])
def test_additions_follow_the_file_as_it_was_saved(tmp_path, encoding, last):
    content = " pay £5 \r\n\r\nhello"
    dataset = lines(tmp_path, (content + last).encode(encoding))
    assert pairs(dataset) == [("pay £5", None), ("hello", None)]
    expected = f"{content}\r\nso pay £5\r\nso hello{last}"
    assert grow(dataset).read_bytes() == expected.encode(encoding)


def test_new_only_writes_the_additions(tmp_path):
    assert grow(lines(tmp_path, "a b\nc\n"), new_only=True).read_text() == "so a b\nso c\n"


@pytest.mark.parametrize(
    ("line", "text", "slots"),
    [
        ("six at [time : six]", "six at six", [Slot(7, 10, "time")]),
        ("[a : x][b  :  y z]!", "xy z!", [Slot(0, 1, "a"), Slot(1, 4, "b")]),
        ("to [Brum](city:Birmingham)", "to Brum", [Slot(3, 7, "city", value="Birmingham")]),
        ('to [Ely]{"role":"goal", "entity":"city"}', "to Ely", [Slot(3, 6, "city", "goal")]),
        ("see grid[1][2] at [10 : 30] [note: x]", "see grid[1][2] at [10 : 30] [note: x]", []),
    ],
)
def test_annotations_are_slots_and_keep_their_spelling(tmp_path, line, text, slots):
    dataset = lines(tmp_path, line + "\n")
    (example,) = dataset.examples()
    assert example.utterance == Utterance(text, tuple(slots))
    assert dataset.can_hold(example, prefixed(example.utterance))
    assert grow(dataset, new_only=True).read_text() == f"so {line}\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("[a : x] to [b : y]", "[b : y] from [a : x]"), ("[x](a) to [y](b)", "[y](b) from [x](a)")],
)
def test_slots_may_change_places(tmp_path, line, expected):
    dataset = lines(tmp_path, line)
    (example,) = dataset.examples()
    new = Utterance("y from x", (Slot(7, 8, "a"), Slot(0, 1, "b")))
    assert dataset.can_hold(example, new)
    dataset.write(tmp_path / "out.txt", [(example, [new])], new_only=True)
    assert (tmp_path / "out.txt").read_text() == expected + "\n"


@pytest.mark.parametrize("text", ["two\nlines", "to [Ely](city)", "[a : b]", "→", " padded", ""])
def test_a_text_that_would_read_back_otherwise_is_refused(tmp_path, text):
    dataset = lines(tmp_path, "pay £5".encode("cp1252"))
    assert not dataset.can_hold(next(dataset.examples()), Utterance(text))


def test_a_broken_annotation_gets_its_line(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt, line 2"):
        pairs(lines(tmp_path, 'hi\nto [Ely]{"entity": }\n'))


def test_columns_are_refused(tmp_path):
    with pytest.raises(InputError, match="no columns"):
        lines(tmp_path, "hi\n", label_column="intent")


def test_memory_does_not_grow_with_the_file(tmp_path):
    def dataset_of(count):
        return lines(tmp_path, "wake me at [time : six] tomorrow\n" * count)

    assert bytes_kept_a_row(dataset_of) < POINTER_BYTES
