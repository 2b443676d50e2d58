import gzip

import numpy as np
import pytest

from otherwords.errors import InputError
from otherwords.formats import vectors
from otherwords.formats.vectors import read_vectors

WORDS = ["the", "café", "1990", ","]
VALUES = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
VALUES[1, :2] = np.frombuffer(b"  \n \n\n \n", "<f4")  # bytes that look like separators
GLOVE = "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(WORDS, VALUES, strict=True))


def binary(end):
    rows = zip(WORDS, VALUES.astype("<f4"), strict=True)
    return b"4 3\n" + b"".join(w.encode() + b" " + v.tobytes() + end for w, v in rows)


def saved(folder, content, name="vectors"):
    data = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder / name


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        GLOVE.replace(" ", "\t").encode("utf-16"),
        "\ufeff4 3\r\n" + GLOVE.replace("\n", " \r\n") + "\r\n",
        binary(b"\n"),
        binary(b""),
    ],
    ids=["glove", "tabs", "word2vec", "binary", "binary-unbroken"],
)
def test_every_format_gives_the_same_vectors(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(vectors, "_CHUNK_BYTES", 7)
    path = saved(tmp_path, content, name)
    words, found = read_vectors(path)
    assert (words, found.tolist(), found.dtype) == (WORDS, VALUES.tolist(), np.float32)
    words, found = read_vectors(path, {",", "café", "absent"})
    assert (words, found.tolist()) == (["café", ","], VALUES[[1, 3]].tolist())
    assert read_vectors(path, set())[1].shape == (0, 3)


def test_odd_words_are_kept_and_the_first_of_two_wins(tmp_path):
    words, found = read_vectors(saved(tmp_path, "a 1 2\n. . . 3 4\n\x85 5 6\na 7 8\n"))
    assert (words, found.tolist()) == (["a", ". . .", "\x85"], [[1, 2], [3, 4], [5, 6]])


def test_numbers_are_parsed_only_for_wanted_words(tmp_path):
    assert read_vectors(saved(tmp_path, "a 1 2\nb x y\n"), {"a"})[1].tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "does not start like word vectors"),
        ("Some notes on vectors\n", "does not start like word vectors"),
        ("a 0.5 0.5\nb 0.5\n", "line 2: expected a word and 2"),
        ("a 0.5 0.5\nb 0.5 0.5 0.5\n", "line 2: expected a word and 2"),
        ("a 0,5 0,5\n", "line 1: expected"),
        ("a 0.5 0.5\nb nan 1e99\n", "line 2: expected"),
        ("5 3\n" + GLOVE, "has 4 words, but its first line says 5"),
        (binary(b"\n")[:-3], "word 4: cut short"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(saved(tmp_path, content))
